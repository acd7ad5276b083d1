# A rotor, a roller, a flow rate, a solid that conducts and averages.
domain: {size: [3, 1.6, 1.4], cells: [30, 16, 14]}
fluid: {density: 2, viscosity: 0.02}
reference: {velocity: 1, length: 0.5}
boundaries: {x_min: {flow_rate: 0.5}, x_max: {pressure: 1}}
thermal: {diffusivity: 0.01, heat_capacity: 3, expansion: 0.1, gravity: [0, -1, 0], initial: y}
obstacles:
  rotor:
    shape: {box: {min: [1.1, 0.74, 0.5], max: [1.9, 0.86, 0.9]}}
    motion: {rotation: {center: [1.5, 0.8, 0.7], axis: [0.2, 0.1, 1], rate: 3}}
  roller:
    shape: {cylinder: {center: [2.5, 0.8, 0], axis: z, radius: 0.23}}
    motion: {rotation: {center: [2.5, 0.8, 0], rate: -4}}
    temperature: 2
  pipe:
    shape: {outside: {cylinder: {center: [0, 0.81, 0.69], axis: x, radius: 0.66}}}
    conductivity: 20
    density: 1
    heat_capacity: 1
    power: 1 + sin(t)
time: {steps: 245, ramp: 0.2}
output:
  every_steps: 35
  history_steps: 7
  average: {from: 0.3}
  fields: [velocity, pressure, solid, temperature, vorticity, average_pressure, rms_velocity]
checkpoint: {}
