# A population spreads from a colony, along a river bank where it dies out.
domain: {size: [100, 50], cells: [200, 100]}
diffusivity: 1
growth: 0.5
initial: "if((x - 20)^2 + (y - 20)^2 < 25, 1, 0)"
boundaries:
  y_min: {density: 0}
time: {end: 40}
probes:
  village: [60, 25]
output: {every: 10, picture: true}
checkpoint: {every_steps: 200}
