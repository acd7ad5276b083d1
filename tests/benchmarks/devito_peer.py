"""Our heat, wave and Maxwell problems in Devito 4.8: OpenMP, loop blocking, aggressive autotuning.

Usage: devito_peer.py heat|wave|maxwell N STEPS, as a `peer` of turns.py.
"""

import itertools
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


def tuned(grid: Any, update: Any, **options: bool) -> tuple[Any, dict[str, int]]:
    """Compiles the operator and finds the block shape on a slab. It spoils the data."""
    operator = devito.Operator(update, subs=grid.spacing_map, opt=("advanced", options))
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


def maxwell(n: int, steps: int) -> Iterator[Report]:
    """apps/examples/maxwell, in place too. The ghosts and the lower walls stay at zero."""
    grid = devito.Grid(shape=(n, n, n), extent=(n - 1.0,) * 3, dtype=np.float64)
    axes = grid.dimensions
    e, h = (
        [
            devito.TimeFunction(name=name + axis.name, grid=grid, space_order=1, time_order=0)
            for axis in axes
        ]
        for name in "eh"
    )

    def curl(v: list[Any], c: int, side: int) -> Any:
        a, b = (c + 1) % 3, (c + 2) % 3
        rises = (
            v[i].subs(axes[j], axes[j] + side * axes[j].spacing) - v[i] for i, j in [(b, a), (a, b)]
        )
        return side * (next(rises) - next(rises))

    updates = [devito.Eq(h[c], h[c] - 0.5 * curl(e, c, 1)) for c in range(3)]
    updates += [devito.Eq(e[c], e[c] + 0.5 * curl(h, c, -1)) for c in range(3)]
    time = grid.stepping_dim
    for c, a in itertools.permutations(range(3), 2):
        wall = e[c][(time, *(0 if i == a else axis for i, axis in enumerate(axes)))]
        updates.append(devito.Eq(wall, 0))
    operator, blocks = tuned(grid, updates, blockrelax=True)  # or it would not block these loops
    yield blocks

    # The mode swings at a known frequency, which checks the result.
    along, across = np.cos(np.pi * (np.arange(n) + 0.5) / n), np.sin(np.pi * np.arange(n) / n)
    turn = 2 * np.arcsin(0.5 * np.sqrt(3) * np.sin(np.pi / 2 / n))
    at = (0, n // 3, n // 2, n // 2)
    while True:
        for c, amplitude in enumerate([1, 1, -2]):
            x, y, z = (along if a == c else across for a in range(3))
            e[c].data[0] = amplitude * np.multiply.outer(np.outer(x, y), z)
            h[c].data[0] = 0
        expected = e[0].data[at] * np.cos(turn * (steps + 0.5)) / np.cos(turn / 2)
        report = timed(operator, blocks, n, 0, steps)
        if abs(e[0].data[at] - expected) > 1e-10:
            raise SystemExit("Devito's Maxwell kernel gave a wrong result")
        yield report


if __name__ == "__main__":
    reports = {"heat": heat, "wave": wave, "maxwell": maxwell}[sys.argv[1]](*map(int, sys.argv[2:]))
    for _ in sys.stdin:
        print(json.dumps(next(reports)), flush=True)
