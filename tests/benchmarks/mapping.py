"""Compares `best` with the published methods and Scotch: J_sum, then time and memory.

The cases are those of tests/mapping/baselines.csv, with the figures there, and random ones, for
which Scotch and our implementations of the published methods run here.
"""

import argparse
import csv
import itertools
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BASELINES = Path(__file__).resolve().parents[1] / "mapping/baselines.csv"
PUBLISHED = ["blocked", "nodecart", "hyperplane", "kdtree", "strips"]


@dataclass
class Case:
    dims: str
    periodic: str
    stencil: str
    nodes: str

    def extents(self) -> list[int]:
        return [int(extent) for extent in self.dims.split("x")]

    def node_sizes(self) -> list[int]:
        runs = [run.split("x") for run in self.nodes.split("+")]
        return [int(size) for count, size in runs for _ in range(int(count))]

    def offsets(self) -> list[tuple[int, ...]]:
        dimension = len(self.extents())
        box = [o for o in itertools.product((-1, 0, 1), repeat=dimension) if any(o)]
        nearest = [o for o in box if sum(map(abs, o)) == 1]
        return {
            "nn": nearest,
            "box": box,
            "hops": nearest + [(hop, *[0] * (dimension - 1)) for hop in (-3, -2, 2, 3)],
            "component": [o for o in nearest if o[0]],
            "diagonal": [o for o in box if all(o)],
        }[self.stencil]

    def neighbors(self) -> list[list[int]]:
        extents = self.extents()
        count = math.prod(extents)
        columns = []
        for offset in self.offsets():
            targets = [0]
            for step, extent in zip(offset, extents, strict=True):
                line = [i + step for i in range(extent)]
                line = [
                    i % extent if self.periodic == "all" or 0 <= i < extent else -count
                    for i in line
                ]
                targets = [t * extent + i if t >= 0 else -1 for t in targets for i in line]
            columns.append(targets)
        return [[t for t in row if t >= 0] for row in zip(*columns, strict=True)]


@dataclass
class Result:
    j_sum: int
    seconds: float
    megabytes: float


def timed(command: list[str]) -> tuple[str, float, float]:
    """The output, the seconds and the peak megabytes."""
    start = time.perf_counter()
    result = subprocess.run(
        ["time", "-f", "%M", *command],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | {"SCOTCH_PTHREAD_NUMBER": "1"},
    )
    return result.stdout, time.perf_counter() - start, int(result.stderr.split()[-1]) / 1000


def ours(build: Path, case: Case, method: str = "best") -> Result:
    offsets = ";".join(",".join(map(str, offset)) for offset in case.offsets())
    command = [
        str(build / "bin/cartwright-map"),
        "--json",
        "--method",
        method,
        f"--offsets={offsets}",
    ]
    command += ["--dims", case.dims, "--periodic", case.periodic, "--nodes", case.nodes]
    output, seconds, megabytes = timed(command)
    return Result(json.loads(output)["j_sum"], seconds, megabytes)


def scotch(case: Case) -> Result:
    neighbors = case.neighbors()
    sizes = case.node_sizes()
    target = f"cmplt {len(sizes)}"
    if len(set(sizes)) > 1:
        target = f"cmpltw {len(sizes)} {' '.join(map(str, sizes))}"
    with tempfile.TemporaryDirectory() as folder:
        header = f"0\n{len(neighbors)} {sum(map(len, neighbors))}\n0 000\n"
        rows = "".join(f"{len(row)} {' '.join(map(str, row))}\n" for row in neighbors)
        Path(folder, "graph").write_text(header + rows)
        Path(folder, "target").write_text(target)
        output, seconds, megabytes = timed(
            ["scotch_gmap", "-b0", "-cbq", "-Cd", f"{folder}/graph", f"{folder}/target"]
        )
    node = {int(vertex): part for vertex, part in map(str.split, output.splitlines()[1:])}
    cut = sum(node[vertex] != node[other] for vertex, row in enumerate(neighbors) for other in row)
    return Result(cut, seconds, megabytes)


def random_case(rng: random.Random) -> Case:
    while True:
        dimension = rng.choice([2, 2, 3])
        extents = [rng.randint(*{2: (12, 90), 3: (7, 26)}[dimension]) for _ in range(dimension)]
        ranks = math.prod(extents)
        size = rng.choice([24, 32, 36, 40, 48, 56, 64, 96, 112, 128])
        if not 4 * size <= ranks <= 7000 or (ranks % size and rng.random() < 0.95):
            continue
        nodes = f"{ranks // size}x{size}" + (f"+1x{ranks % size}" if ranks % size else "")
        stencils = ["nn", "nn", "box", "hops"] + ["component", "diagonal"] * (dimension == 2)
        periodic = rng.choice(["none", "none", "all"])
        return Case("x".join(map(str, extents)), periodic, rng.choice(stencils), nodes)


def compare(build: Path, title: str, cases: list[tuple[Case, int, int]]) -> None:
    """Each case comes with the least J_sum of the published methods, and Scotch's."""
    print(f"\n{title}\n\n| grid | periodic | stencil | nodes | published | Scotch | best | ratio |")
    print("| --- " * 8 + "|")
    ratios = []
    for case, published, by_scotch in cases:
        best = ours(build, case).j_sum
        ratios.append(best / min(published, by_scotch) if min(published, by_scotch) else 1 + best)
        cells = [*vars(case).values(), published, by_scotch, best, f"{ratios[-1]:.3f}"]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    mean = statistics.geometric_mean(ratio for ratio in ratios if ratio > 0)
    print(f"\ngeometric mean {mean:.3f}, worst {max(ratios):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--random", type=int, default=60, help="how many random cases")
    args = parser.parse_args()

    known = []
    for row in csv.DictReader(BASELINES.read_text().splitlines()):
        sums = {key: int(value) for key, value in row.items() if key.endswith("_sum") and value}
        by_scotch = sums.pop("scotch_sum")
        known.append((Case(*list(row.values())[:4]), min(sums.values()), by_scotch))
    compare(args.build, "The baselines", known)

    rng = random.Random(args.seed)
    fresh = []
    for case in (random_case(rng) for _ in range(args.random)):
        methods = [m for m in PUBLISHED if m != "nodecart" or "+" not in case.nodes]
        published = min(ours(args.build, case, method).j_sum for method in methods)
        fresh.append((case, published, scotch(case).j_sum))
    compare(args.build, "Random cases", fresh)

    print("\n| grid | stencil | nodes | best: J_sum | s | MB | Scotch: J_sum | s | MB |")
    print("| --- " * 9 + "|")
    for case in [
        Case("100x50", "none", "nn", "125x40"),
        Case("25x20x10", "none", "box", "125x40"),
        Case("1000x1000", "none", "nn", "25000x40"),
        Case("100x100x100", "none", "nn", "15625x64"),
        Case("100x100x100", "none", "box", "10416x96+1x64"),
    ]:
        results = [ours(args.build, case), scotch(case)]
        figures = " | ".join(f"{r.j_sum} | {r.seconds:.2f} | {r.megabytes:.0f}" for r in results)
        print(f"| {case.dims} | {case.stencil} | {case.nodes} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
