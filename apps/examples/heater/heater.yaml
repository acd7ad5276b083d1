# A steel sleeve with two lugs in a block of resin. Its bore is heated by a recorded load.
parameters:
  P: 40  # W for each meter of depth, at full load
  bore: 0.004
  wall: bore/2
tables:
  load: {file: load.csv}
  fan: {rows: [[0, 10], [60, 80]], interpolation: step}
domain: {size: [10*bore, 6*bore], cells: [80, 48], origin: [-5*bore, -3*bore]}
materials:
  - {conductivity: 1.5, density: 1800, heat_capacity: 1000}
  - conductivity: 15
    density: 7900
    heat_capacity: 500
    shape:
      intersection:
        - union:
            - sphere: {center: [0, 0], radius: bore + wall}
            - box: {min: [-4*bore, -wall/2], max: [4*bore, wall/2]}
        - outside: {sphere: {center: [0, 0], radius: bore}}
initial: {temperature: 20}
source: "P*load(t)*(x^2 + y^2 < bore^2)/(pi*bore^2)"
boundaries:
  default: {convection: {coefficient: fan(t), ambient: 20}}
time: {end: 120, scheme: implicit}
probes:
  middle: [0, 0]
lines:
  along_lugs: {from: [0, 0], to: [5*bore, 0], points: 41}
output: {picture: true}
