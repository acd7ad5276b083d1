"""Times Cartwright's communication beside plain MPI, with cartwright-bench."""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Times = dict[int, dict[str, float]]  # microseconds by bytes and variant


@dataclass(frozen=True)
class Table:
    """The runs of one benchmark, each named by its options."""

    benchmark: str
    runs: list[str]
    ratios: list[tuple[str, str]]
    size_name: str = "bytes"
    size_of: Callable[[int], int] = lambda size: size


def doubles(size: int) -> int:
    return size // 8


def cells_a_side(size: int) -> int:
    return round(float(doubles(size) ** (1 / 3)))


COLLECTIVES = ["bcast", "reduce", "allreduce", "scan", "scatter", "gather", "allgather", "alltoall"]
SPARSE = ["personalized", "non-blocking", "locality-personalized", "locality-non-blocking"]
TABLES = [
    Table(
        "pingpong",
        [f"--dimension {n}{layout}" for layout in ("", " --strided") for n in (1, 2, 3)],
        [("auto", "mpi")],
        "doubles",
        doubles,
    ),
    *(Table(name, ["--variant auto --variant mpi"], [("auto", "mpi")]) for name in COLLECTIVES),
    Table("sparse", ["", "--partners 32"], [("auto", name) for name in (*SPARSE, "mpi")]),
    Table("group", [""], [("auto", "mpi")]),
    Table("heat", [""], [("auto", "mpi")], "cells a side", cells_a_side),
    Table(
        "neighbor-alltoall",
        ["--dimension 3", "--dimension 5", "--dimension 5 --stencil moore:2"],
        [("mpi", name) for name in ("auto", "persistent", "direct", "combining")],
    ),
    Table(
        "halo",
        ["--stencil D3Q27"],
        [("packed", "auto")]
        + [("mpi", name) for name in ("auto", "messages", "direct", "combining")],
        "cells a side",
        cells_a_side,
    ),
]


def output_of(*command: str) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return result.stdout


def measure(command: list[str]) -> Times:
    times: Times = defaultdict(dict)
    for entry in json.loads(output_of(*command, "--json")):
        times[entry["bytes"]][entry["variant"]] = entry["microseconds"]
    return times


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_table(table: Table, launch: list[str], rounds: int) -> None:
    head = ["options", table.size_name, "auto, µs", "mpi, µs"]
    head += [f"{above} / {below}" for above, below in table.ratios]
    print(f"\n## {table.benchmark}\n")
    print_row(*head)
    print_row(*["---"] * len(head))
    for options in table.runs:
        jobs = [measure([*launch, table.benchmark, *options.split()]) for _ in range(rounds)]
        for size in jobs[0]:
            times = [job[size] for job in jobs]
            medians = [statistics.median(each[name] for each in times) for name in ("auto", "mpi")]
            # A job's variants took turns, so its ratios are steadier than its times.
            ratios = [
                statistics.median(each[above] / each[below] for each in times)
                for above, below in table.ratios
            ]
            figures = [f"{value:.2f}" for value in medians + ratios]
            print_row(f"`{options}`" if options else "", table.size_of(size), *figures)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()


def main() -> None:
    names = [table.benchmark for table in TABLES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", action="append", choices=names, help="may be repeated")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3, help="jobs for each figure")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds takes 1 or more")
    program = str(args.build.resolve() / "bin/cartwright-bench")
    launch = [os.environ.get("MPIEXEC", "mpirun"), "-n", str(args.ranks), program]

    print(f"{args.ranks} ranks on {os.cpu_count()} cores of {processor()}.")
    print("; ".join(output_of(program, "--version").splitlines()) + ".")
    print(f"Medians of {args.rounds} jobs; a / b is the time of variant a over that of b.")
    for table in TABLES:
        if table.benchmark in (args.only or names):
            print_table(table, launch, args.rounds)


if __name__ == "__main__":
    main()
