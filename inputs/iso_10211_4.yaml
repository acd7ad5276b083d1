# ISO 10211, case 4: an iron bar through a layer of insulation.
# Reference: 0.54 W, to 1%, and 0.805 at the warmest point of the cold side, to 0.005 K.
domain: {origin: [0, -0.025, 0], size: [1, 0.65, 1], cells: [160, 104, 160]}
temperature_unit: celsius
materials:
  - name: inside
    void: {convection: {coefficient: 1/0.1, ambient: 1}}
  - name: outside
    void: {convection: {coefficient: 1/0.1, ambient: 0}}
    shape: {box: {min: [0, -0.025, 0], max: [1, 0, 1]}}
  - {name: insulation, conductivity: 0.1, shape: {box: {min: [0, 0, 0], max: [1, 0.2, 1]}}}
  - {name: bar, conductivity: 50, shape: {box: {min: [0.45, 0, 0.475], max: [0.55, 0.6, 0.525]}}}
time: {steady: 1.0e-6}
output: {picture: true}
