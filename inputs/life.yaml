# Conway's Game of Life, from a random soup.
domain: {size: [120, 120], cells: [120, 120], periodic: [x, y]}
fields:
  alive: {initial: "random() < 0.3"}
stencil: moore
updates:
  alive: "around(alive) == 3 or (alive and around(alive) == 2)"
time: {steps: 200}
output: {every_steps: 50, history_steps: 1, picture: true}
