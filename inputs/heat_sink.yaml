# A chip on a circuit board, under a layer of paste and a finned heat sink, in a stream of air.
parameters:
  watts: 15
  paste: 1.0e-4  # its thickness, m
  chip_top: 0.0026
  base: chip_top + paste
domain: {origin: [-0.03, -0.03, 0], size: [0.06, 0.06, 0.032], cells: [120, 120, 64]}
temperature_unit: celsius
materials:
  - name: air
    void: {convection: {coefficient: 50, ambient: 25}}
  - name: board
    conductivity: [20, 20, 0.3]  # its copper runs in the plane
    shape: {box: {min: [-0.03, -0.03, 0], max: [0.03, 0.03, 0.0016]}}
  - name: chip
    conductivity: 130
    power: watts
    shape: {box: {min: [-0.006, -0.006, 0.0016], max: [0.006, 0.006, chip_top]}}
  - name: paste
    conductivity: 3
    shape: {box: {min: [-0.006, -0.006, chip_top], max: [0.006, 0.006, base]}}
  - name: sink
    conductivity: 200
    shape:
      intersection:
        - box: {min: [-0.02, -0.02, base], max: [0.02, 0.02, 0.03]}
        - where: z < base + 0.004 or mod(x + 0.02, 0.0055) < 0.0015
contacts:
  - {between: [chip, board], resistance: 2.0e-4}
boundaries:
  z_min: {convection: {coefficient: 10, ambient: 25}}
time: {steady: 1.0e-8}
probes:
  chip: [0, 0, 0.0021]
  fin_tip: [0.0027, 0, 0.03]
lines:
  upward: {from: [0.0027, 0, 0], to: [0.0027, 0, 0.03], points: 301}
output: {picture: {normal: y}}
