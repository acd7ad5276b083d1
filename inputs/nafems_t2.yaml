# NAFEMS T2: a bar with one end at 1000 K, whose other end radiates. Reference: 927.0 K at B.
domain: {size: [0.1], cells: [50]}
temperature_unit: kelvin
materials:
  - {name: bar, conductivity: 55.6}
boundaries:
  x_min: {temperature: 1000}
  x_max: {radiation: {emissivity: 0.98, ambient: 300}}
time: {steady: 1.0e-10}
probes:
  B: [0.1]
