# Burgers' equation: a front between u = 1 and u = 0 keeps its shape, and moves at the speed 1/2.
# The closed form is u = 1/(1 + exp((x - t/2)/(2*nu))), which is 1/2 at the probe in the end.
domain: {size: 2, cells: 200, origin: -0.5}
parameters: {nu: 0.02}
fields:
  u:
    initial: "1/(1 + exp(x/(2*nu)))"
    boundaries:
      x_min: {value: "1/(1 + exp((x - t/2)/(2*nu)))"}
      x_max: {gradient: 0}
rates:
  u: "nu*laplace(u) - d_dx(u^2/2)"
order: 4
time: {end: 2, step: 0.001, scheme: rk4}
probes:
  front: 1
lines:
  profile: {from: -0.5, to: 1.5, points: 201}
output: {every: 0.5, picture: true}
