# Water in four bores cools an aluminium plate under a chip. It leaves 10 W / (rho c Q) = 4.0 K warmer.
domain: {size: [0.030, 0.013, 0.005], cells: [120, 52, 20]}
fluid: {density: 998, viscosity: 1.0e-6}
reference: {velocity: 0.05, length: 0.002}
boundaries:
  x_min: {flow_rate: 0.6e-6}
  x_max: {pressure: 0}
thermal: {diffusivity: 1.43e-7, heat_capacity: 4180, initial: 20}
obstacles:
  chip:
    shape: {box: {min: [0.010, 0.0025, 0.004], max: [0.020, 0.0105, 0.005]}}
    conductivity: 130
    power: 10
  air:
    shape: {box: {min: [0, 0, 0.004], max: [0.030, 0.013, 0.005]}}
  plate:
    conductivity: 170
    shape:
      outside:
        union:
          - cylinder: {center: [0, 0.002, 0.002], axis: [1, 0, 0], radius: 0.001}
          - cylinder: {center: [0, 0.005, 0.002], axis: [1, 0, 0], radius: 0.001}
          - cylinder: {center: [0, 0.008, 0.002], axis: [1, 0, 0], radius: 0.001}
          - cylinder: {center: [0, 0.011, 0.002], axis: [1, 0, 0], radius: 0.001}
contacts:
  - {between: [chip, plate], resistance: 2.0e-5}
time: {steady: 1.0e-3}
output: {picture: {field: temperature, normal: y, at: 0.005}}
