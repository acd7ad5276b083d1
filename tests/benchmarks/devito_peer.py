"""Our heat and wave problems in Devito 4.8: OpenMP, loop blocking, aggressive autotuning.

Usage: devito_peer.py heat|wave N STEPS, as a `peer` of turns.py.
"""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any

os.environ.setdefault("DEVITO_LANGUAGE", "openmp")
os.environ.setdefault("DEVITO_FIRST_TOUCH", "1")
os.environ.setdefault("DEVITO_LOGGING", "WARNING")

import devito
import numpy as np

ALPHA = 0.1
Report = dict[str, Any]


def tuned(grid: Any, update: Any) -> tuple[Any, dict[str, int]]:
    """Compiles the operator and finds the block shape on a slab. It spoils the data."""
    operator = devito.Operator(update, subs=grid.spacing_map, opt="advanced")
    found = operator.arguments(
        time_M=10, x_M=min(grid.shape[0], 64) - 1, autotune=("aggressive", "destructive")
    )
    return operator, {k: int(v) for k, v in found.items() if "blk" in k and "size" in k}


def timed(operator: Any, blocks: dict[str, int], n: int, first: int, steps: int) -> Report:
    summary = operator.apply(time_m=first, time_M=first + steps - 1, **blocks)
    seconds = sum(section.time for section in summary.values())
    return {"mlups": n**3 * steps / seconds / 1e6}


def heat(n: int, steps: int) -> Iterator[Report]:
    grid = devito.Grid(shape=(n, n, n), extent=(n - 1.0,) * 3, dtype=np.float64)
    u = devito.TimeFunction(name="u", grid=grid, space_order=2)
    operator, blocks = tuned(grid, devito.Eq(u.forward, u + ALPHA * u.laplace))
    yield blocks

    # The lowest sine mode decays by a known factor each step, which checks the result.
    h = np.pi / (n + 1)
    mode = np.sin(h * np.arange(1, n + 1))
    c = n // 2
    expected = mode[c] ** 3 * (1 - 6 * ALPHA * (1 - np.cos(h))) ** steps
    while True:
        u.data[0] = np.multiply.outer(np.outer(mode, mode), mode)
        report = timed(operator, blocks, n, 0, steps)
        if abs(u.data[steps % 2, c, c, c] - expected) > 1e-10:
            raise SystemExit("Devito's heat kernel gave a wrong result")
        yield report


def wave(n: int, steps: int) -> Iterator[Report]:
    """apps/examples/wave. The caller compares the sums of squares."""
    grid = devito.Grid(shape=(n, n, n), extent=(n - 1.0,) * 3, dtype=np.float32)
    p = devito.TimeFunction(name="p", grid=grid, space_order=8, time_order=2)
    courant = devito.Function(name="courant", grid=grid)
    update = devito.Eq(p.forward, 2 * p - p.backward + courant * p.laplace)
    operator, blocks = tuned(grid, update)
    yield blocks

    line = (np.arange(n) - n // 2) ** 2.0
    courant.data[:] = 0.04
    courant.data[: n // 3] = 0.16
    while True:
        p.data[0] = p.data[1] = 256 / (16 + np.add.outer(np.add.outer(line, line), line)) ** 2
        report = timed(operator, blocks, n, 1, steps)
        yield report | {"squares": float(np.square(p.data[(steps + 1) % 3]).sum(dtype=np.float64))}


if __name__ == "__main__":
    reports = {"heat": heat, "wave": wave}[sys.argv[1]](*map(int, sys.argv[2:]))
    for _ in sys.stdin:
        print(json.dumps(next(reports)), flush=True)
