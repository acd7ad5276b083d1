"""Other people's graph partitioners, as programs."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from turns import finished

Edges = Iterable[tuple[int, int, int]]  # from, to, weight


def timed(command: list[str]) -> tuple[str, float, float]:
    """The output, the seconds and the peak megabytes."""
    start = time.perf_counter()
    result = finished("time", "-f", "%M", *command, SCOTCH_PTHREAD_NUMBER="1")
    return result.stdout, time.perf_counter() - start, int(result.stderr.split()[-1]) / 1000


def undirected(ranks: int, edges: Edges) -> list[dict[int, int]]:
    """Each rank's neighbors, with weights whose sum fits the partitioners' 32 bits."""
    rows: list[Counter[int]] = [Counter() for _ in range(ranks)]
    for source, target, weight in edges:
        if source != target:
            rows[source][target] += weight
            rows[target][source] += weight
    unit = sum(row.total() for row in rows) // 10**8 + 1
    return [{other: -(-weight // unit) for other, weight in row.items()} for row in rows]


def run_scotch(graph: str, target: str) -> tuple[list[int], float, float]:
    """The part of each vertex, in exact balance, and what `timed` measures."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graph").write_text(graph)
        Path(folder, "target").write_text(target)
        output, seconds, megabytes = timed(
            ["scotch_gmap", "-b0", "-cbq", "-Cd", f"{folder}/graph", f"{folder}/target"]
        )
    parts = {int(vertex): int(part) for vertex, part in map(str.split, output.splitlines()[1:])}
    return [parts[vertex] for vertex in range(len(parts))], seconds, megabytes


def scotch(ranks: int, edges: Edges, target: str) -> list[int]:
    rows = undirected(ranks, edges)
    lines = [" ".join([str(len(row)), *(f"{w} {v}" for v, w in row.items())]) for row in rows]
    header = f"0\n{ranks} {sum(map(len, rows))}\n0 010\n"
    return run_scotch(header + "\n".join(lines) + "\n", target)[0]


def metis(ranks: int, edges: Edges, nodes: int, scheme: str) -> list[int]:
    """`scheme` is rb or kway. METIS does not always reach the balance that it is asked for."""
    rows = undirected(ranks, edges)
    lines = [" ".join(f"{v + 1} {w}" for v, w in row.items()) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        header = f"{ranks} {sum(map(len, rows)) // 2} 001\n"
        Path(folder, "graph").write_text(header + "\n".join(lines) + "\n")
        finished("gpmetis", f"-ptype={scheme}", "-ufactor=1", f"{folder}/graph", nodes)
        return list(map(int, Path(folder, f"graph.part.{nodes}").read_text().split()))


def cut(edges: Edges, node_of: Sequence[int]) -> int:
    return sum(weight for source, target, weight in edges if node_of[source] != node_of[target])
