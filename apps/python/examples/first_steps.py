"""Heat spreads from a warm wall into a strip."""

import numpy as np

import cartwright as cw

grid = cw.Grid(cells=[120, 80], stencil="D2Q5", periodic=[True, False], size=[3, 2])
u = cw.Field("u", grid)
u.set_boundary("y_min", value=lambda x: 1 + np.sin(2 * np.pi * x / 3))
u.set_boundary("y_max", value=0)

cw.iterate(u, 2000, lambda n: 0.25 * (n(1, 0) + n(-1, 0) + n(0, 1) + n(0, -1)))

mean, middle = u.mean(), u.sample([1.5, 1.0])  # all ranks take part
if grid.rank == 0:
    print(f"mean {mean:.6f}, in the middle {middle:.6f}")
u.save("u.png")

v = u.like("v")
x, y = grid.coordinates()
v.values[...] = np.exp(-(x**2) - y**2)  # this rank's cells, not a copy
whole = v.gather()  # a copy of all cells, of the shape (80, 120)
v.set(whole[::-1])  # upside down
cw.fill(v, lambda x, y: np.exp(-(x**2) - y**2))  # the first values again

conductivity = cw.Field("k", grid)
cw.fill(conductivity, lambda x, y: cw.where((x > 1) & (x < 2), 0.1, 1))
cw.iterate(u, 500, lambda n, k: n + n.dt * cw.div_grad(k, n), conductivity, dt=1e-4)

cw.sweep(v, lambda n: np.hypot(cw.d_dx(n), cw.d_dy(n)), u)
energy = cw.reduce("sum", lambda k, slope: k * slope**2 * k.dx * k.dy, conductivity, v)
if grid.rank == 0:
    print(f"energy {energy:.6f}")
