# A mixture separates into two phases, c = -1 and c = 1, in a closed box. The mean of c stays.
domain: {size: [160, 160], cells: [160, 160]}
parameters: {kappa: 1}
fields:
  c: {initial: "0.1*random_normal()"}
  mu: {}
updates:
  - mu: "c^3 - c - kappa*laplace(c)"
  - c: "c + dt*laplace(mu)"
time: {end: 300, step: 0.02}
output: {every: 60, history_steps: 500, picture: c}
