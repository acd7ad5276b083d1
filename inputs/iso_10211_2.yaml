# ISO 10211, case 2: a roof with an aluminum profile through its insulation.
# Reference, to 0.1: 9.5 W/m, and at A to I 7.1, 0.8, 7.9, 6.3, 0.8, 16.4, 16.3, 16.8 and 18.3.
domain: {size: [0.5, 0.0475], cells: [1000, 95]}
temperature_unit: celsius
materials:
  - {name: insulation, conductivity: 0.029}
  - {name: concrete, conductivity: 1.15, shape: {box: {min: [0, 0.0415], max: [0.5, 0.0475]}}}
  - {name: wood, conductivity: 0.12, shape: {box: {min: [0, 0.0365], max: [0.015, 0.0415]}}}
  - name: aluminum
    conductivity: 230
    shape:
      union:
        - box: {min: [0, 0], max: [0.5, 0.0015]}
        - box: {min: [0, 0], max: [0.0015, 0.0365]}
        - box: {min: [0, 0.035], max: [0.015, 0.0365]}
boundaries:
  y_min: {convection: {coefficient: 1/0.11, ambient: 20}}
  y_max: {convection: {coefficient: 1/0.06, ambient: 0}}
time: {steady: 1.0e-8}
probes:
  A: [0, 0.0475]
  B: [0.5, 0.0475]
  C: [0, 0.0415]
  D: [0.015, 0.0415]
  E: [0.5, 0.0415]
  F: [0, 0.0365]
  G: [0.015, 0.0365]
  H: [0, 0]
  I: [0.5, 0]
output: {picture: true}
