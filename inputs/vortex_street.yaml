# Schäfer and Turek (1996), case 2D-2: a cylinder sheds vortices at Re 100.
# Reference: peak drag coefficient 3.227, peak lift coefficient 0.987, Strouhal number 0.302.
domain: {size: [2.2, 0.41], cells: [880, 164]}
lattice: {stencil: D2Q9, velocity: 0.02}
fluid: {density: 1, viscosity: 1.0e-3}
reference: {velocity: 1, length: 0.1}
boundaries:
  x_min: {velocity: ["4*1.5*y*(0.41-y)/0.41^2", 0]}
  x_max: {pressure: 0}
obstacles:
  cylinder: {shape: {sphere: {center: [0.2, 0.2], radius: 0.05}}}
time: {end: 10}
probes:
  front: [0.15, 0.2]
  back: [0.25, 0.2]
output: {every: 0.5, picture: vorticity, history_steps: 40}
