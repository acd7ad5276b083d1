domain: {size: [1.0, 0.6], cells: [10, 6]}
fluid: {density: 1, viscosity: 0.1}
reference: {velocity: 1}
boundaries: {x_min: {velocity: [1, 0]}, x_max: {pressure: 0}}
obstacles: {post: {shape: {sphere: {center: [0.45, 0.27], radius: 0.12}}}}
thermal: {diffusivity: 0.1, initial: "x*y"}
time: {steps: 5, steady: 1.0e-9, ramp: 0}
checkpoint: {}
