"""Places recorded traffic that is no grid, beside Scotch and METIS alone."""

import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import partitioners
from recorded import lammps, preloaded
from turns import Setup, Tables, run, table

CROWDED = ["--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", 1]


def write_matrix(path: Path, rng: random.Random, rows: int) -> None:
    """Most entries lie near the diagonal, at distances that follow a power law."""
    entries = {(row, row) for row in range(rows)}
    for row in list(range(rows)) * 3:
        other = (row + int(rng.paretovariate(0.7) * 20)) % rows
        entries |= {(row, other), (other, row)}
    lines = "".join(f"{a + 1} {b + 1} {9 if a == b else 0.1}\n" for a, b in sorted(entries))
    header = "%%MatrixMarket matrix coordinate real general"
    path.write_text(f"{header}\n{rows} {rows} {len(entries)}\n{lines}")


def programs(setup: Setup, folder: Path) -> Iterator[tuple[str, int, list[int], list[object]]]:
    """Each with its ranks, and the sizes of the nodes to place them on."""
    ranks, grid = setup.size((96, "4 4 6"), (4, "2 2 1"))
    sizes = setup.size([6, 8, 12, 24], [2])
    yield "LAMMPS, two drops in tiles", ranks, sizes, lammps("40 40 40", grid, 10, tiled=True)
    write_matrix(folder / "matrix.mtx", random.Random(setup.seed), 200 * ranks)
    yield "`example-spmv`", ranks, sizes, [setup.build / "bin/example-spmv", folder / "matrix.mtx"]
    if not setup.tiny:
        yield "LAMMPS, two drops in tiles", 240, [10, 16, 48], lammps("48 48 48", "5 6 8", 10, True)


def measure(setup: Setup) -> Tables:
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "record")
        recording = preloaded(setup, f"CARTWRIGHT_RECORD={record}")
        for name, ranks, sizes, program in programs(setup, Path(folder)):
            run("mpirun", *CROWDED, "-n", ranks, *recording, *program)
            lines = [line.split() for line in record.read_text().splitlines() if line[0].isdigit()]
            edges = [(int(source), int(target), int(size)) for source, target, size in lines]
            for size in sizes:
                nodes = ranks // size
                command = [setup.build / "bin/cartwright-map", "--traffic", record, "--json"]
                ours = json.loads(run(*command, "--nodes", f"{nodes}x{size}"))
                cut = partitioners.cut(edges, ours["node_of"])
                row: list[object] = [name, f"{nodes}x{size}", f"{ours['blocked_j_sum'] / cut:.3f}"]
                by_metis = [partitioners.metis(ranks, edges, nodes, way) for way in ("rb", "kway")]
                for results in [partitioners.scotch(ranks, edges, f"cmplt {nodes}")], by_metis:
                    fitting = [parts for parts in results if max(Counter(parts).values()) == size]
                    least = min(partitioners.cut(edges, parts) for parts in fitting or results)
                    row.append(f"{least / cut:.3f}" + ("" if fitting else ", overfull"))
                rows.append(row)
                print(*row, ours["dims"], file=sys.stderr)
    yield "graphs", table("", ["program", "nodes", "launch order", "Scotch", "METIS"], rows)
