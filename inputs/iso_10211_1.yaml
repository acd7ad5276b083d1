# ISO 10211, case 1: half of a square column, with its top at 20 and its other sides at 0.
# Reference: the Fourier series, to 0.1 K; 9.658 at the first point of row_7.
domain: {size: [0.5, 1], cells: [100, 200]}
temperature_unit: celsius
materials:
  - {name: column, conductivity: 1}
boundaries:
  x_min: {temperature: 0}
  y_min: {temperature: 0}
  y_max: {temperature: 20}
time: {steady: 1.0e-8}
lines:
  row_1: {from: [0.125, 0.125], to: [0.5, 0.125], points: 4}
  row_2: {from: [0.125, 0.25], to: [0.5, 0.25], points: 4}
  row_3: {from: [0.125, 0.375], to: [0.5, 0.375], points: 4}
  row_4: {from: [0.125, 0.5], to: [0.5, 0.5], points: 4}
  row_5: {from: [0.125, 0.625], to: [0.5, 0.625], points: 4}
  row_6: {from: [0.125, 0.75], to: [0.5, 0.75], points: 4}
  row_7: {from: [0.125, 0.875], to: [0.5, 0.875], points: 4}
output: {picture: true}
