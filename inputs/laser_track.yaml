# A laser melts a track into a plate of stainless steel. The plane y = 0 is a mirror, so the domain
# holds half of the plate and takes half of the power. The properties are round values for 316L.
# The melt neither flows nor evaporates.
parameters:
  absorbed: 36   # W
  speed: 0.5     # m/s
  radius: 8.0e-5 # m, at which the beam has fallen to 1/e^2
  start: 2.0e-4  # m
tables:
  k_steel: {rows: [[300, 14], [1650, 33], [1700, 29], [3000, 35]]}
  c_steel: {rows: [[300, 500], [1650, 690], [1700, 790]]}
domain: {size: [1.6e-3, 3.2e-4, 2.4e-4], cells: [200, 40, 30]}
temperature_unit: kelvin
materials:
  - name: steel
    conductivity: k_steel(T)
    density: 7900
    heat_capacity: c_steel(T)
    melting: {from: 1650, to: 1700, latent_heat: 2.7e5}
initial: {temperature: 300}
boundaries:
  z_max:
    flux: 2*absorbed/(pi*radius^2) * exp(-2*((x - start - speed*t)^2 + y^2)/radius^2)
    convection: {coefficient: 20, ambient: 300}
    radiation: {emissivity: 0.4, ambient: 300}
time: {end: 2.4e-3}
probes:
  under_track: [8.0e-4, 0, 2.0e-4]
lines:
  track: {from: [0, 0, 2.4e-4], to: [1.6e-3, 0, 2.4e-4], points: 201}
output: {picture: {normal: y, at: 0}}
