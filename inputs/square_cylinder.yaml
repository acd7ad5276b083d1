# A square cylinder at Re 22,000. Lyn et al. (1995) report a mean drag coefficient of 2.1 and a
# Strouhal number of 0.132. With fewer cells the shear layers roll up too late.
domain: {size: [11, 10, 1.5], cells: [308, 280, 42], origin: [-4.5, -5, 0], periodic: [z]}
lattice: {stencil: D3Q27, collision: cumulant, precision: float, velocity: 0.1}
fluid: {density: 1, viscosity: 4.545e-5}
reference: {velocity: 1, length: 1, area: 1.5}
initial: # a kick behind the body starts the shedding, and makes it 3-D
  velocity: [1, "0.3*exp(-(x-1.5)^2-y^2)*(1 + 0.5*sin(4*pi*z/3) + 0.3*sin(4*pi*z + 1))", 0]
boundaries: {x_min: {velocity: [1, 0, 0]}, x_max: {pressure: 0}, default: slip}
obstacles:
  square: {shape: {box: {min: [-0.5, -0.5, 0], max: [0.5, 0.5, 1.5]}}}
time: {end: 70}
output: {average: {from: 20}, picture: vorticity, fields: [average_velocity, rms_velocity]}
