"""inputs/gray_scott.yaml in py-pde, compiled by Numba with threads, from a start without noise.

Usage: pde_peer.py euler|rk4 N STEPS, as a `peer` of turns.py.
"""

import json
import sys
import time

import numpy as np
import pde

scheme, n, steps = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
pde.config["backend.numba.multithreading"] = "always"
grid = pde.CartesianGrid([[0, n / 100]] * 2, [n, n], periodic=True)
x, y = np.moveaxis(grid.cell_coords, -1, 0)
speck = 0.5 * np.exp(-((x - 0.3) ** 2 + (y - 0.3) ** 2) / 0.01)
start = pde.FieldCollection([pde.ScalarField(grid, 1), pde.ScalarField(grid, speck)])
equations = pde.PDE(
    {
        "u": "2e-5 * laplace(u) - u * v**2 + 0.037 * (1 - u)",
        "v": "1e-5 * laplace(v) + u * v**2 - (0.037 + 0.06) * v",
    }
)
solver = {"euler": pde.EulerSolver, "rk4": pde.RungeKuttaSolver}[scheme]
advance = solver(equations, backend="numba", adaptive=False).make_stepper(start, dt=1.0)

for _ in sys.stdin:  # the first run compiles, and is not counted
    state = start.copy()
    begin = time.perf_counter()
    advance(state, 0.0, float(steps))
    seconds = time.perf_counter() - begin
    report = {"mlups": n**2 * steps / seconds / 1e6, "mean": float(state[1].average)}
    print(json.dumps(report), flush=True)
