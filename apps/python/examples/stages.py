"""Steps of two stages, and steps with two time levels."""

import numpy as np

import cartwright as cw

grid = cw.Grid(cells=[64, 64], periodic=True)
c, mu = cw.Field("c", grid), cw.Field("mu", grid)
cw.fill(c, lambda: 0.1 * cw.normal())

potential = cw.stage(mu, lambda c: c**3 - c - cw.laplace(c), c)
diffusion = cw.stage(c, lambda c, mu: c + c.dt * cw.laplace(mu), c, mu)
cw.iterate(2400, potential, diffusion, dt=0.0125)

now = cw.Field("pressure", grid)
before = now.like("before")
for field in (now, before):
    cw.fill(field, lambda x, y: np.exp(-((x - 32) ** 2 + (y - 32) ** 2) / 16))

leapfrog = cw.stage(now, lambda p, old: 2 * p - old + p.dt**2 * cw.laplace(p), now, before)
cw.iterate(40, leapfrog.keeping(before), dt=0.5)

phases, crest = (c.min(), c.max()), now.max()
if grid.rank == 0:
    print(f"phases {phases[0]:.6f} and {phases[1]:.6f}, crest {crest:.6f}")
