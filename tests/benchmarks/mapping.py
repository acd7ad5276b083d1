"""Compares `best` with the published methods and Scotch: J_sum, then time and memory.

The cases are those of tests/mapping/baselines.csv, with the figures there, and random ones, for
which Scotch and our implementations of the published methods run here.
"""

import csv
import itertools
import json
import math
import random
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from partitioners import run_scotch, timed
from turns import ROOT, Setup, Tables, table

BASELINES = ROOT / "tests/mapping/baselines.csv"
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


TIMED = [
    Case("100x50", "none", "nn", "125x40"),
    Case("25x20x10", "none", "box", "125x40"),
    Case("1000x1000", "none", "nn", "25000x40"),
    Case("100x100x100", "none", "nn", "15625x64"),
    Case("100x100x100", "none", "box", "10416x96+1x64"),
]


@dataclass
class Result:
    j_sum: int
    seconds: float
    megabytes: float


def ours(build: Path, case: Case, method: str = "best") -> Result:
    offsets = ";".join(",".join(map(str, offset)) for offset in case.offsets())
    command = [str(build / "bin/cartwright-map"), "--json", "--method", method]
    command += [f"--offsets={offsets}", "--objective", "sum"]
    command += ["--dims", case.dims, "--periodic", case.periodic, "--nodes", case.nodes]
    output, seconds, megabytes = timed(command)
    return Result(json.loads(output)["j_sum"], seconds, megabytes)


def scotch(case: Case) -> Result:
    neighbors = case.neighbors()
    sizes = case.node_sizes()
    target = f"cmplt {len(sizes)}"
    if len(set(sizes)) > 1:
        target = f"cmpltw {len(sizes)} {' '.join(map(str, sizes))}"
    header = f"0\n{len(neighbors)} {sum(map(len, neighbors))}\n0 000\n"
    rows = "".join(f"{len(row)} {' '.join(map(str, row))}\n" for row in neighbors)
    node, seconds, megabytes = run_scotch(header + rows, target)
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


def compare(build: Path, case: Case, published: int, by_scotch: int) -> tuple[list[object], float]:
    """A row for the case, and the ratio of our J_sum to the better of the two others."""
    best = ours(build, case).j_sum
    ratio = best / min(published, by_scotch) if min(published, by_scotch) else 1 + best
    row = [*vars(case).values(), published, by_scotch, best, f"{ratio:.3f}"]
    print(*row, file=sys.stderr)
    return row, ratio


def measure(setup: Setup) -> Tables:
    build = setup.build
    known = []
    for row in list(csv.DictReader(BASELINES.read_text().splitlines()))[: setup.size(None, 2)]:
        sums = {key: int(value) for key, value in row.items() if key.endswith("_sum") and value}
        by_scotch = sums.pop("scotch_sum")
        known.append(compare(build, Case(*list(row.values())[:4]), min(sums.values()), by_scotch))
    head = ["grid", "periodic", "stencil", "nodes", "published", "Scotch", "best", "ratio"]
    yield "mapping.baselines", table("", head, [row for row, _ in known[::3]])

    rng = random.Random(setup.seed)
    fresh = []
    for case in (random_case(rng) for _ in range(setup.size(60, 1))):
        methods = [m for m in PUBLISHED if m != "nodecart" or "+" not in case.nodes]
        published = min(ours(build, case, method).j_sum for method in methods)
        fresh.append(compare(build, case, published, scotch(case).j_sum))
    rows: list[list[object]] = []
    for name, cases in {"baselines": known, "random ones": fresh}.items():
        ratios = [ratio for _, ratio in cases if ratio > 0]
        mean = statistics.geometric_mean(ratios)
        rows.append([f"{len(cases)} {name}", f"{mean:.3f}", f"{max(ratios):.3f}"])
    head = ["cases", "geometric mean over the better of the two", "worst case"]
    yield "mapping", table("", head, rows)

    rows = []
    for case in setup.size(TIMED, TIMED[:1]):
        figures = [*vars(ours(build, case)).values(), *vars(scotch(case)).values()]
        rows.append([case.dims, case.stencil, case.nodes, *figures])
    head = ["grid", "stencil", "nodes", "best: J_sum", "s", "MB", "Scotch: J_sum", "s", "MB"]
    yield "mapping.time", table("", head, rows)
