"""Times the reading of large inputs, and of ones ten times as large."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from turns import Setup, Tables, of_rounds, solve, table

CASE = """\
domain: {size: [1, 1, 1], cells: [32, 32, 32]}
time: {steps: 0}
materials:
  - {conductivity: 1, density: 1, heat_capacity: 1}
"""


def probes(_: Path, count: int) -> str:
    return "probes:\n" + "".join(f"  p{i}: [0.5, 0.5, {i / count:.5f}]\n" for i in range(count))


def expression(_: Path, characters: int) -> str:
    return f"source: {'sin(x)+y*' * (characters // 9)}1\n"


def torus(folder: Path, triangles: int) -> str:
    side = round((triangles / 2) ** 0.5)
    u, v = np.meshgrid(*[np.arange(side) * 2 * np.pi / side] * 2, indexing="ij")
    radius = 0.3 + 0.1 * np.cos(v)
    a = 0.5 + np.stack([radius * np.cos(u), radius * np.sin(u), 0.1 * np.sin(v)], axis=-1)
    b, c, d = (np.roll(a, shift, axis=(0, 1)) for shift in [(-1, 0), (-1, -1), (0, -1)])
    records = np.zeros(2 * side**2, [("normal", "3<f4"), ("corners", "9<f4"), ("unused", "<u2")])
    records["corners"] = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 9)
    path = folder / f"{triangles}.stl"
    path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
    shape = f"{{stl: {{file: {path.name}}}}}"
    return f"  - {{conductivity: 2, density: 1, heat_capacity: 1, shape: {shape}}}\n"


INPUTS: dict[str, tuple[Callable[[Path, int], str], int]] = {
    "probes": (probes, 1900),
    "characters in an expression": (expression, 990),
    "triangles": (torus, 500_000),
}


def measure(setup: Setup) -> Tables:
    rounds = setup.rounds_or(1)
    with tempfile.TemporaryDirectory() as scratch:
        case = Path(scratch, "case.yaml")

        def seconds_and_peak(addition: str) -> list[float]:
            case.write_text(CASE + addition)
            times = []
            for _ in range(rounds):
                start = time.perf_counter()
                peak = solve([], setup.build / "bin/cartwright-heat", case)["peak_mb"]
                times.append(time.perf_counter() - start)
            return [median(times), peak]

        rows = [["a small case", *seconds_and_peak(""), "", ""]]
        for name, (make, full) in INPUTS.items():
            size = setup.size(full, 50)
            small, large = (seconds_and_peak(make(case.parent, n)) for n in (size, 10 * size))
            rows.append([f"{size:,} {name}", *small, *large])
    head = ["input", "seconds", "peak MB", "ten times as many: seconds", "peak MB"]
    yield "inputs", table(of_rounds(rounds), head, rows)
