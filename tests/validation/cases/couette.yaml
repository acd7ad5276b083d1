# Between a cylinder that turns and one at rest, neither centered on a cell.
domain: {size: [2.2, 2.2], cells: [88, 88], origin: [-1.093, -1.111]}
lattice: {tau: 0.8}
fluid: {density: 1, viscosity: 1}
obstacles:
  inner:
    shape: {sphere: {center: [0, 0], radius: 0.25}}
    motion: {rotation: {center: [0, 0], rate: 1}}
  outer: {shape: {outside: {sphere: {center: [0, 0], radius: 1}}}}
time: {steady: 1.0e-4}
probes: {middle: [0.5, 0], wall: [0, 0.25]}
output: {fields: []}
