# A channel on a wall that conducts 137 times as well, heated from below. The fluid's temperature is
# 3x / (4 Pe) - (5 - y^2)(1 - y^2) / 16 - y / 2.
parameters: {peclet: 357, k: 136.618}
domain: {size: [20, 3], cells: [320, 48], origin: [0, -2]}
fluid: {density: 1, viscosity: 0.1}
reference: {velocity: 1, length: 2}
boundaries: {x_min: {velocity: ["max(0, 1 - y^2)", 0]}, x_max: {pressure: 0}}
thermal:
  diffusivity: 1 / peclet
  heat_capacity: peclet
  boundaries:
    x_min: {temperature: "-(5 - y^2)*(1 - y^2)/16 - y/2"}
    y_min: {flux: 1}
obstacles:
  # In that solution the wall also conducts along itself, in at one end and out at the other.
  near_end: {shape: {box: {min: [0, -2], max: [0.125, -1]}}, conductivity: k, power: -0.75*k/peclet}
  far_end: {shape: {box: {min: [19.875, -2], max: [20, -1]}}, conductivity: k, power: 0.75*k/peclet}
  wall: {shape: {box: {min: [0, -2], max: [20, -1]}}, conductivity: k}
time: {steady: 1.0e-4}
probes: {interface: [10, -1]}
output: {fields: []}
