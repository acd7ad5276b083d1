"""diffusion.yaml from Python. Usage: diffusion.py N STEPS"""

import json
import sys
import time

import numpy as np

import cartwright as cw

n, steps = map(int, sys.argv[1:])
grid = cw.Grid(cells=[n] * 3, stencil="D3Q7")
u = cw.Field("u", grid)
u.set_boundary(value=0)
cw.fill(u, lambda x, y, z: np.sin(np.pi * x / n) * np.sin(np.pi * y / n) * np.sin(np.pi * z / n))
u.mean()  # so that the ranks start together
begin = time.perf_counter()
cw.iterate(u, steps, lambda near: near + 0.1 * cw.laplace(near))
seconds = time.perf_counter() - begin
mean = u.mean()
if grid.rank == 0:
    print(json.dumps({"mlups": n**3 * steps / seconds / 1e6, "mean": mean}))
