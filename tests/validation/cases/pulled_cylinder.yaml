# With `frame` at 0 the cylinder is pulled through a channel. At 1 it rests and the walls move.
parameters: {frame: 0}
domain: {size: [12, 4], cells: [240, 80], periodic: [x]}
fluid: {density: 1, viscosity: 0.05}
reference: {velocity: 1, length: 1}
initial: {velocity: [frame, 0]}
boundaries: {default: {wall: {velocity: [frame, 0]}}}
obstacles:
  cylinder:
    shape: {sphere: {center: [3.013, 2.017], radius: 0.5}}
    motion: {velocity: [frame - 1, 0]}
time: {end: 60}
output: {fields: [], history_steps: 3}
