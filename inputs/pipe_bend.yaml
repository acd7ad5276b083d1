# Water at Re 200 through a bend of 10 mm bore. The STL file is the pipe's inside, in mm.
domain: {size: [0.046, 0.056, 0.012], cells: [92, 112, 24], origin: [0, -0.006, -0.006]}
fluid: {density: 998, viscosity: 1.0e-6}
reference: {velocity: 0.02, length: 0.01}
boundaries:
  x_min: {flow_rate: 1.57e-6}
  y_max: {pressure: 0}
obstacles:
  pipe: {shape: {outside: {stl: {file: pipe_bend.stl, scale: 0.001}}}}
time: {steady: 1.0e-3}
output: {picture: true}
