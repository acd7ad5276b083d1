# A pipe of diameter 1 with a mean velocity of 1, off the grid's lines.
domain: {size: [3, 1.1, 1.1], cells: [60, 22, 22], origin: [0, -0.537, -0.561]}
fluid: {density: 1, viscosity: 0.05}
reference: {velocity: 1, length: 1}
boundaries: {x_min: {flow_rate: pi / 4}, x_max: {pressure: 0}}
obstacles:
  pipe: {shape: {outside: {cylinder: {center: [0, 0, 0], axis: x, radius: 0.5}}}}
time: {steady: 1.0e-5}
output: {fields: []}
