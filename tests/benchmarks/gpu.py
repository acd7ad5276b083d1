"""Times the kernels on one GPU beside its roofline. Usage: gpu.py BUILD, such as build/cuda."""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from turns import ROOT, median_ratio, of_rounds, repeated, run, table, take_turns

ROUNDS = 3


def measure(build: Path) -> str:
    def reported(key: str, program: str, *arguments: object) -> Any:
        return json.loads(run("mpirun", "-n", 1, build / "tests/bin" / program, *arguments))[key]

    def example(name: str, side: int) -> float:
        return float(run("mpirun", "-n", 1, build / f"bin/example-{name}", side, 200).split()[-1])

    def solver(name: str, case: str, side: int, *settings: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            command = ["mpirun", "-n", 1, build / f"bin/cartwright-{name}", ROOT / "inputs" / case]
            assignments = [f"domain.cells={[side] * 3}", "time.steps=400", *settings]
            run(*command, "--quiet", "--output", folder, *repeated("--set", assignments))
            return float(json.loads(Path(folder, "summary.json").read_text())["mlups"])

    heat = partial(solver, "heat", "cooling_cube.yaml", 512)
    flow = partial(solver, "lbm", "periodic_vortex.yaml", 256)
    # The program, and the bytes that one step must move for a cell.
    kernels: dict[str, tuple[Callable[[], float], int]] = {
        "`cartwright-heat`, 512³ cells": (heat, 16),
        "the README's lambda, 512³": (partial(reported, "mlups", "heat_lambda", 512, 400), 16),
        "8th-order wave, float, 512³": (partial(example, "wave", 512), 16),
        "Maxwell, 384³": (partial(example, "maxwell", 384), 144),
        "`cartwright-lbm`, D3Q19, 256³": (flow, 304),
        "an exact sum, 512³": (lambda: 125 * reported("sum_gbs", "device_bandwidth", 512), 8),
    }
    programs = {name: program for name, (program, _) in kernels.items()}
    memory = partial(reported, "copy_gbs", "device_bandwidth", 512)
    speeds = take_turns(programs | {"memory": memory}, ROUNDS)
    rows = [
        [
            name,
            median(speeds[name]) / 1000,
            median_ratio(speeds[name], speeds["memory"]) * moved / 1000,
        ]
        for name, (_, moved) in kernels.items()
    ]
    caption = (
        f"The memory copies {median(speeds['memory']):.0f} GB/s. {of_rounds(ROUNDS)} The elliptic "
        f"solver takes {reported('solve', 'elliptic', 256, 3):.2f} s for 256³ cells."
    )
    return table(caption, ["program", "10⁹ updates a second", "over the roofline"], rows)


if __name__ == "__main__":
    print(measure(Path(sys.argv[1]).resolve()))
