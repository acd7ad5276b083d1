# The 2-D Taylor-Green vortex. Exactly, it keeps its shape and decays as exp(-8 pi^2 nu t).
domain: {size: [1, 1], cells: [64, 64], periodic: [x, y]}
lattice: {stencil: D2Q9, tau: 0.53}
fluid: {density: 1, viscosity: 0.01}
initial:
  velocity: ["sin(2*pi*x)*cos(2*pi*y)", "-cos(2*pi*x)*sin(2*pi*y)"]
  pressure: "(cos(4*pi*x) + cos(4*pi*y))/4"
time: {end: 1}
output: {picture: vorticity}
