domain: {size: [1, 0.6], cells: [10, 6]}
fields:
  k: {initial: "1 + x"}
  u: {initial: "x*y", boundaries: {x_min: {value: "100*t"}}}
rates: {u: "div_grad(k, u) + 100*t"}
time: {steps: 5, step: 0.001}
checkpoint: {}
