# The heat problem of devito_peer.py, from the lowest sine mode. Set the parameter n.
parameters: {n: 384}
domain: {size: [n, n, n], cells: [n, n, n]}
fields:
  u:
    initial: "sin(pi*x/n)*sin(pi*y/n)*sin(pi*z/n)"
    boundaries: {default: {value: 0}}
rates:
  u: "0.1*laplace(u)"
time: {steps: 96, step: 1, scheme: euler}
output: {fields: []}
