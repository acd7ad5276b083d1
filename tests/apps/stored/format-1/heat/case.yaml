domain: {size: [0.6, 0.4], cells: [6, 4]}
materials: [{conductivity: 2, density: 3, heat_capacity: 4}]
initial: {temperature: "x*y"}
boundaries: {x_min: {temperature: "1 + t"}}
time: {steps: 5}
checkpoint: {}
