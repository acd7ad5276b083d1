"""Times our kernels beside the roofline and their peers, taking turns, and models weak scaling."""

import argparse
import json
import math
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from turns import HERE, hardware, median_ratio, reported, run, solver_speed, take_turns, threads

SIZE, STEPS, WAVE_STEPS = 384, 120, 40

# For each of our kernels: the bytes that one step must move for a cell, and its peer.
OURS = {
    "`cartwright-heat`, `cooling_cube.yaml`": (16, "Devito, heat"),
    "the README's lambda": (16, "Devito, heat"),
    "`cartwright-heat` in single steps": (16, "Devito, heat"),
    "8th-order wave, float": (16, "Devito, wave"),
    "Gray-Scott, 6000² cells": (32, None),
    "`cartwright-lbm`, D3Q19, 160³ cells": (304, None),
}


def programs(build: Path, cores: int) -> dict[str, Callable[[], float]]:
    mpirun = partial(run, "mpirun", "-n", cores)
    threaded = threads(cores)
    heat = partial(solver_speed, cores, build / "bin/cartwright-heat", "cooling_cube.yaml")
    squares = []

    def wave() -> float:
        words = mpirun(build / "bin/example-wave", SIZE, WAVE_STEPS).split()
        squares.append(float(words[-3]))
        return float(words[-1])

    def devito(*arguments: object) -> float:
        report = json.loads(run(sys.executable, HERE / "devito_peer.py", *arguments, **threaded))
        if "squares" in report and not math.isclose(report["squares"], squares[-1], rel_tol=1e-4):
            raise SystemExit("Devito's wave differs from ours")
        return float(report["mlups"])

    ours: list[Callable[[], float]] = [
        heat,
        lambda: reported(mpirun(build / "tests/bin/heat_lambda", SIZE, STEPS)),
        partial(heat, "time.steps_per_pass=1"),
        wave,
        lambda: float(mpirun(build / "bin/example-gray_scott", 6000, STEPS).split()[-1]),
        partial(solver_speed, cores, build / "bin/cartwright-lbm", "periodic_vortex.yaml"),
    ]
    return dict(zip(OURS, ours, strict=True)) | {
        "Devito, heat": partial(devito, "heat", SIZE, STEPS),
        "Devito, wave": partial(devito, "wave", SIZE, WAVE_STEPS),
        "a plain OpenMP loop, heat": lambda: reported(
            run(build / "tests/bin/heat_plain", SIZE, STEPS, **threaded)
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--ranks-per-node", type=int, default=64, help="in the model")
    args = parser.parse_args()

    def bandwidth() -> float:
        output = run(args.build / "tests/bin/bandwidth", **threads(args.cores))
        return max(reported(output, "copy_gbs"), reported(output, "update_gbs"))

    speeds = take_turns(programs(args.build, args.cores) | {"memory": bandwidth}, args.rounds)
    memory = speeds.pop("memory")
    print(f"{hardware(args.build, args.cores)}; {statistics.median(memory):.0f} GB/s of memory\n")
    print("| program | MLUP/s | range | over the roofline | over Devito |")
    print("| --- | --- | --- | --- | --- |")
    for name, values in speeds.items():
        moved, peer = OURS.get(name, (16, None))
        print(
            f"| {name} | {statistics.median(values):.0f} | {min(values):.0f} to {max(values):.0f} "
            f"| {median_ratio(values, memory) * moved / 1000:.2f} "
            f"| {f'{median_ratio(values, speeds[peer]):.2f}' if peer else ''} |"
        )

    print(f"\nA MODEL of weak scaling, not measured, with {args.ranks_per_node} ranks a node\n")
    print("| stencil | ranks | MB a step from the busiest node | efficiency | without placement |")
    print("| --- | --- | --- | --- | --- |")
    heat, *_, flow = (statistics.median(speeds[name]) / args.cores for name in OURS)
    for stencil, sent, side, speed in [("D3Q7", 8, 256, heat), ("D3Q19", 40, 128, flow)]:
        model = args.build / "tests/bin/weak_scaling"
        print(run(model, stencil, sent, side, args.ranks_per_node, speed), end="")


if __name__ == "__main__":
    main()
