# A sphere at Re 100 in a flow that is uniform at first. Its wake is steady.
domain: {size: [12, 6, 6], cells: [144, 72, 72], origin: [-3.5, -3, -3]}
lattice: {precision: float, velocity: 0.08}
fluid: {density: 1, viscosity: 0.01}
reference: {velocity: 1, length: 1, area: pi / 4}
initial: {velocity: [1, 0, 0]}
boundaries: {x_min: {velocity: [1, 0, 0]}, x_max: {pressure: 0}, default: slip}
obstacles:
  ball: {shape: {sphere: {center: [0, 0, 0], radius: 0.5}}}
time: {end: 25}
output: {history_steps: 10, fields: []}
