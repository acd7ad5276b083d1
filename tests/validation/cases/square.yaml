# A square in 2-D at Re 10,000, where a cell's Reynolds number is 625.
domain: {size: [20, 12], cells: [320, 192], origin: [-6, -6]}
lattice: {precision: float}
fluid: {density: 1, viscosity: 1e-4}
reference: {velocity: 1, length: 1}
initial: {velocity: [1, "0.3*exp(-(x-1.5)^2-y^2)"]}
boundaries: {x_min: {velocity: [1, 0]}, x_max: {pressure: 0}, default: slip}
obstacles:
  square: {shape: {box: {min: [-0.5, -0.5], max: [0.5, 0.5]}}}
time: {end: 200}
output: {history_steps: 20, fields: [velocity]}
