# A wing from an STL file, standing on a plane of symmetry at 12 degrees to the flow, at Re 500.
domain: {size: [1.2, 0.6, 0.5], cells: [192, 96, 80], origin: [-0.3, -0.3, 0]}
lattice: {stencil: D3Q27, collision: cumulant, precision: float, velocity: 0.08}
fluid: {density: 1.2, viscosity: 4.0e-4}
reference: {velocity: 1, length: 0.2, area: 0.048}
initial: {velocity: [1, 0, 0]}
boundaries:
  x_min: {velocity: [1, 0, 0]}
  x_max: {pressure: 0}
  default: slip
obstacles:
  wing: {shape: {stl: {file: wing.stl}}}
time: {end: 2, ramp: 0}
output: {picture: {field: vorticity, normal: z, at: 0.1}}
