"""Poisson's equation on the unit square, beside its exact solution."""

import numpy as np

import cartwright as cw

grid = cw.Grid(cells=[64, 64], size=[1, 1])
u, f = cw.Field("u", grid), cw.Field("f", grid)
u.set_boundary(value=0)
cw.fill(f, lambda x, y: 2 * np.pi**2 * np.sin(np.pi * x) * np.sin(np.pi * y))

solver = cw.EllipticSolver(u)
iterations = solver.solve(f).iterations
error = cw.reduce("max", lambda n: abs(n - np.sin(np.pi * n.x) * np.sin(np.pi * n.y)), u)

if grid.rank == 0:
    print(f"error {error:.2e} after {iterations} iterations")
