"""Compares threads with ranks, and ten times the cells with a size that is out of cache already."""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path

from turns import hardware, median_ratio, solve, take_turns

# The program, its case, the side for threads, and the smaller side for growth.
CASES = {
    "heat": ("cartwright-heat", ["cooling_cube.yaml"], 384, 256),
    "D3Q19": ("cartwright-lbm", ["periodic_vortex.yaml", "time.steps=40"], 160, 130),
    "steady heat": (
        "cartwright-heat",
        ["cooling_cube.yaml", "time={steady: 1e-8}", "source=1e6", "initial=null"],
        200,
        170,
    ),
}


def measure(launcher: list[object], program: Path, case: list[str], side: int) -> tuple[float, int]:
    """The seconds, and the largest rank's peak memory in kB."""
    with tempfile.NamedTemporaryFile("r") as peaks:
        command = [*launcher, "/usr/bin/time", "-a", "-o", peaks.name, "-f", "%M", program]
        summary = solve(command, *case, f"domain.cells={[side] * 3}")
        return summary["seconds"]["solve"], max(map(int, peaks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="with OpenMP")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    ranks = ["mpirun", "-n", args.cores, "-x", "OMP_NUM_THREADS=1"]
    threaded = ["mpirun", "-n", 1, "--map-by", f"slot:PE={args.cores}", "-x", "OMP_PROC_BIND=true"]
    threaded += ["-x", f"OMP_NUM_THREADS={args.cores}"]

    print(f"{hardware(args.build, args.cores)}\n")
    print("| case | threads over ranks, speed | 10 times the cells: time | memory |")
    print("| --- | --- | --- | --- |")
    for name, (program, case, side, small) in CASES.items():
        large = round(small * 10 ** (1 / 3))
        runs = {"ranks": (ranks, side), "threads": (threaded, side)}
        runs |= {"small": (ranks, small), "large": (ranks, large)}
        binary = args.build / "bin" / program
        results = take_turns(
            {key: partial(measure, how, binary, case, n) for key, (how, n) in runs.items()},
            args.rounds,
        )
        seconds = {key: [each[0] for each in values] for key, values in results.items()}
        peak = {key: statistics.median(kb for _, kb in values) for key, values in results.items()}
        print(
            f"| {name} | {median_ratio(seconds['ranks'], seconds['threads']):.2f} "
            f"| {median_ratio(seconds['large'], seconds['small']):.1f} "
            f"| {peak['large'] / peak['small']:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
