# A cut through a 40 W chip under a copper spreader and an aluminum heat sink, at steady state.
# The chip is 12 mm wide and 50 mm deep. The coolant stands in for a flow: it only conducts, and
# its conductivity is an effective one.
domain: {size: [0.064, 0.032], cells: [384, 192]}
materials:
  - {conductivity: 4}  # coolant
  - conductivity: 200  # base and fins
    shape:
      where: >
        abs(x - 0.032) < 0.027 and y > 0.006 and
        (y < 0.009 or (y < 0.028 and mod(x - 0.005, 0.0065) < 0.002))
  - conductivity: 400  # spreader
    shape: {box: {min: [0.020, 0.004], max: [0.044, 0.006]}}
  - conductivity: 0.3  # circuit board
    shape: {box: {min: [0, 0], max: [0.064, 0.002]}}
  - conductivity: 150  # chip
    shape: {box: {min: [0.026, 0.002], max: [0.038, 0.004]}}
source: "(abs(x - 0.032) < 0.006 and abs(y - 0.003) < 0.001) * 40 / (0.012 * 0.002 * 0.05)"
boundaries:
  default: {convection: {coefficient: 3000, ambient: 25}}
  y_min: {flux: 0}
time: {steady: 1.0e-8}
probes:
  chip: [0.032, 0.003]
  fin_tip: [0.032, 0.028]
output: {picture: true}
