"""Compares threads with ranks, and ten times the cells with a size that is out of cache already."""

from functools import partial
from statistics import median
from typing import Any

from turns import Setup, Tables, median_ratio, of_rounds, solve, table, take_turns

STEADY = ["time={steady: 1e-8}", "source=1e6", "initial=null"]
# The cells along a side, the program and its case.
CASES: dict[str, tuple[int, str, list[str]]] = {
    "heat": (256, "cartwright-heat", ["cooling_cube.yaml", "time.steps=48"]),
    "D3Q19": (130, "cartwright-lbm", ["periodic_vortex.yaml", "time.steps=30"]),
    "steady heat": (170, "cartwright-heat", ["cooling_cube.yaml", *STEADY]),
}


def measure(setup: Setup) -> Tables:
    rounds = setup.rounds_or(3)
    ranks = ["mpirun", "-n", setup.cores, "-x", "OMP_NUM_THREADS=1"]
    threads = ["mpirun", "-n", 1, "--map-by", f"slot:PE={setup.cores}", "-x", "OMP_PROC_BIND=true"]
    threads += ["-x", f"OMP_NUM_THREADS={setup.cores}"]

    def row(name: str, side: int, program: str, case: list[str]) -> list[object]:
        def summary(launcher: list[object], cells: int) -> Any:
            binary = setup.threaded_build / "bin" / program
            return solve(launcher, binary, *case, f"domain.cells={[cells] * 3}")

        side = setup.size(side, 16)
        ways = {"threads": partial(summary, threads, side), "ranks": partial(summary, ranks, side)}
        small = take_turns(ways, rounds)
        large = summary(ranks, round(side * 10 ** (1 / 3)))
        seconds = {way: [each["seconds"]["solve"] for each in small[way]] for way in ways}
        return [
            f"{name}, {side}³ cells",
            median_ratio(seconds["ranks"], seconds["threads"]),
            large["seconds"]["solve"] / median(seconds["ranks"]),
            large["peak_mb"] / small["ranks"][0]["peak_mb"],
        ]

    head = ["", f"speed of 1 rank with {setup.cores} threads over {setup.cores} ranks"]
    head += ["ten times the cells: time", "memory"]
    rows = [row(name, *case) for name, case in CASES.items()]
    yield "scaling", table(f"{of_rounds(rounds)} The larger size runs once.", head, rows)
