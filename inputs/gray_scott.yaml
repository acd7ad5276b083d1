# Gray and Scott's reaction: v feeds on u, both diffuse, and a pattern grows from a speck.
domain: {size: [2, 2], cells: [200, 200], periodic: [x, y]}
parameters: {feed: 0.037, kill: 0.06}
fields:
  u: {initial: 1}
  v: {initial: "0.5*random()*((x - 1)^2 + (y - 1)^2 < 0.1^2)"}
rates:
  u: "2e-5*laplace(u) - u*v^2 + feed*(1 - u)"
  v: "1e-5*laplace(v) + u*v^2 - (feed + kill)*v"
time: {end: 8000, step: 1}
output: {every: 2000, picture: v}
