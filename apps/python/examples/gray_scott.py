"""Two chemicals react and diffuse, and stripes grow from noise."""

import cartwright as cw

grid = cw.Grid(cells=[96, 96], periodic=True, size=[1, 1])
u, v = cw.Field("u", grid), cw.Field("v", grid)
cw.fill(u, 1)
cw.fill(v, lambda x, y: cw.random() * ((x - 0.5) ** 2 + (y - 0.5) ** 2 < 0.01))
feed, kill = 0.035, 0.06


def rates(u, v):
    reaction = u * v**2
    return [
        2e-5 * cw.laplace(u) - reaction + feed * (1 - u),
        1e-5 * cw.laplace(v) + reaction - (feed + kill) * v,
    ]


step = cw.runge_kutta(cw.rate_of([u, v], rates, u, v), scheme="rk3")
cw.iterate(3000, step, dt=1)
v.save_picture("pattern.png", title=f"v at t = {v.time:g}")

cw.write_checkpoint("state.h5", u, v)
cw.read_checkpoint("state.h5", u, v)  # on any number of ranks, with the step and the time

greatest = v.max()
if grid.rank == 0:
    print(f"v is at most {greatest:.6f}")
