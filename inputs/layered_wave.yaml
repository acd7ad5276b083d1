# A sound pulse in water above two layers of rock. It echoes from each, and from the surface.
domain: {size: [2000, 1200], cells: [400, 240], origin: [0, -1200]}
parameters: {frequency: 20, delay: 1.2/frequency}
fields:
  p:
    boundaries:
      y_max: {value: 0}
  before: {}
  speed: {initial: "if(y > -400, 1500, if(y > -650 - 0.1*x, 2300, 3200))"}
  gun: {initial: "exp(-((x - 1000)^2 + (y + 200)^2)/10^2)"}
order: 8
updates:
  - p: "2*p - before + dt^2*(speed^2*laplace(p)
        + 1e6*gun*(t - delay)*exp(-(pi*frequency*(t - delay))^2))"
    before: p
time: {end: 0.48, step: 0.0005}
probes:
  hydrophone: [1300, -50]
output: {every: 0.12, history_steps: 4, picture: p, fields: [p, speed]}
