# A square cylinder at Re 22,000, in the water channel of Lyn et al. (1995). They report a mean drag
# coefficient of 2.1 and a Strouhal number of 0.132.
domain: {size: [18, 14, 3], cells: [288, 224, 48], origin: [-6, -7, 0], periodic: [z]}
lattice: {precision: float, velocity: 0.08}
fluid: {density: 1, viscosity: 4.545e-5}
reference: {velocity: 1, length: 1, area: 3}
initial: # a kick behind the body starts the shedding, and makes it 3-D
  velocity: [1, "0.3*exp(-(x-1.5)^2-y^2)*(1 + 0.5*sin(2*pi*z/3) + 0.3*sin(2*pi*z + 1))", 0]
boundaries: {x_min: {velocity: [1, 0, 0]}, x_max: {pressure: 0}, default: slip}
obstacles:
  square: {shape: {box: {min: [-0.5, -0.5, 0], max: [0.5, 0.5, 3]}}}
time: {end: 150}
output: {average: {from: 40}, picture: vorticity, fields: [average_velocity, rms_velocity]}
