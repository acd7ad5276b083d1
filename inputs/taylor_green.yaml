# The Taylor-Green vortex at Re 1600 breaks down into turbulence.
# Reference (van Rees et al. 2011): the mean of |u|^2/2 falls fastest, by 0.01286 a second, at t = 8.97.
domain:
  size: [6.283185307179586, 6.283185307179586, 6.283185307179586]
  cells: [256, 256, 256]
  periodic: [x, y, z]
lattice: {stencil: D3Q27, collision: cumulant, precision: float, velocity: 0.1}
fluid: {density: 1, viscosity: 6.25e-4}
reference: {velocity: 1, length: 1}
initial:
  velocity: ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]
  pressure: "(cos(2*x) + cos(2*y))*(cos(2*z) + 2)/16"
time: {end: 10}
output: {every: 2, fields: [], picture: {field: vorticity, normal: x}, history_steps: 50}
