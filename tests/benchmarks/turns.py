"""What the benchmarks share. Programs run in turn, so that a machine's drift hits them alike."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
Name = TypeVar("Name")
Value = TypeVar("Value")
Tables = Iterator[tuple[str, str]]  # each with the name of its marker on the page


@dataclass(frozen=True)
class Setup:
    """The options of bench.py."""

    build: Path
    threaded_build: Path
    cores: int
    rounds: int | None
    seed: int
    tiny: bool

    def size(self, full: Value, tiny: Value) -> Value:
        return tiny if self.tiny else full

    def rounds_or(self, usual: int) -> int:
        return self.rounds or self.size(usual, 1)

    def mpirun(self, program: str) -> list[object]:
        return ["mpirun", "-n", self.cores, self.build / program]

    def threads(self) -> dict[str, str]:
        """The environment of a peer, which gets huge pages too."""
        return {
            "OMP_NUM_THREADS": str(self.cores),
            "OMP_PROC_BIND": "true",
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        }

    def bandwidth(self) -> Any:
        program = self.build / "tests/bin/bandwidth"
        return json.loads(run(program, self.size(2048, 16), **self.threads()))


def finished(*command: object, **env: str) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    result = subprocess.run(words, env=os.environ | env, capture_output=True, text=True)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(words)} failed:\n{result.stdout}{result.stderr}")
    return result


def run(*command: object, **env: str) -> str:
    return finished(*command, **env).stdout


def repeated(option: str, values: Iterable[object]) -> list[object]:
    return [word for value in values for word in (option, value)]


def netlab(nodes: int, ranks_on_each: int, *options: object) -> list[object]:
    """The launcher of an emulated cluster."""
    return [HERE / "netlab", "--slots", ",".join([str(ranks_on_each)] * nodes), *options, "--"]


def solve(launcher: Sequence[object], program: Path, case: str | Path, *settings: str) -> Any:
    """A case's summary, with the `stderr` of the job and the `peak_mb` of its largest rank."""
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("r") as peaks:
        command = [*launcher, "/usr/bin/time", "-a", "-o", peaks.name, "-f", "%M", program]
        command += [ROOT / "inputs" / case, "--quiet", "--output", folder]
        stderr = finished(*command, *repeated("--set", settings)).stderr
        summary = json.loads(Path(folder, "summary.json").read_text())
        return summary | {"stderr": stderr, "peak_mb": max(map(int, peaks)) / 1000}


def solve_cube(setup: Setup, program: str, case: str, side: int, *settings: str) -> Any:
    launcher = ["mpirun", "-n", setup.cores]
    cells = f"domain.cells={[side] * 3}"
    return solve(launcher, setup.build / "bin" / program, case, cells, *settings)


def microseconds(*command: object, **env: str) -> list[dict[str, float]]:
    """The times of cartwright-bench: for each size in order, by variant."""
    times: dict[int, dict[str, float]] = {}
    for entry in json.loads(run(*command, "--json", **env)):
        times.setdefault(entry["bytes"], {})[entry["variant"]] = entry["microseconds"]
    return list(times.values())


@contextmanager
def peer(script: str, *arguments: object, **env: str) -> Iterator[Callable[[], Any]]:
    """A peer generates and tunes its code once, and then reports one run for each line of input."""
    command = [sys.executable, *map(str, [HERE / script, *arguments])]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=os.environ | env, stdin=pipe, stdout=pipe, text=True) as job:

        def report() -> Any:
            assert job.stdin and job.stdout
            print(file=job.stdin, flush=True)
            return json.loads(job.stdout.readline() or sys.exit(f"{script} failed"))

        report()  # waits for the set-up, which must not disturb another program's turn
        yield report


def take_turns(
    programs: Mapping[Name, Callable[[], Value]], rounds: int
) -> dict[Name, list[Value]]:
    results: dict[Name, list[Value]] = {name: [] for name in programs}
    for _ in range(rounds):
        for name, program in programs.items():
            results[name].append(program())
    return results


def median_ratio(values: Sequence[float], others: Sequence[float]) -> float:
    """Taken round by round."""
    return statistics.median(a / b for a, b in zip(values, others, strict=True))


def of_rounds(rounds: int) -> str:
    return "One run of each." if rounds == 1 else f"Medians of {rounds} runs."


def table(caption: str, head: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Markdown. A float gets three significant digits, or all before the point."""

    def text(cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        return f"{cell:.{2 if cell < 10 else 1 if cell < 100 else 0}f}"

    lines = [f"| {' | '.join(map(text, row))} |" for row in (head, ["---"] * len(head), *rows)]
    return "\n".join([caption, "", *lines]).strip()
