# ISO 10211, case 3: the corner of a building, with two rooms and a balcony.
# Reference: 46.09 W from the lower room, 13.89 W from the upper one and 59.98 W to the outside, to
# 1%; 11.32 at Y and 11.11 at V, to 0.1 K.
domain: {origin: [-0.15, -0.75, 0], size: [1.35, 1.95, 2.15], cells: [108, 156, 172]}
temperature_unit: celsius
materials:
  - name: outside
    void: {convection: {coefficient: 1/0.05, ambient: 0}}
  - {name: outer_wall, conductivity: 1.0, shape: {box: {min: [-0.1, -0.1, 0], max: [1.2, 1.2, 2.15]}}}
  - {name: insulation, conductivity: 0.04, shape: {box: {min: [0, 0, 0], max: [1.2, 1.2, 2.15]}}}
  - {name: inner_wall, conductivity: 0.7, shape: {box: {min: [0.05, 0.05, 0], max: [1.2, 1.2, 2.15]}}}
  - {name: slab, conductivity: 2.5, shape: {box: {min: [0.05, -0.7, 1], max: [1.2, 1.2, 1.15]}}}
  - {name: floor, conductivity: 1.0, shape: {box: {min: [0.2, 0.2, 1.15], max: [1.2, 1.2, 1.2]}}}
  - name: lower_room
    void: {convection: {coefficient: 1/0.2, ambient: 20}}
    shape: {box: {min: [0.2, 0.2, 0], max: [1.2, 1.2, 1]}}
  - name: upper_room
    void: {convection: {coefficient: 1/0.2, ambient: 15}}
    shape: {box: {min: [0.2, 0.2, 1.2], max: [1.2, 1.2, 2.15]}}
time: {steady: 1.0e-6}
probes:
  Y: [0.2, 0.2, 1.0]
  V: [0.2, 0.2, 1.2]
output: {picture: {normal: x, at: 0.7}}
