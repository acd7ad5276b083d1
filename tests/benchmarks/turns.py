"""Runs programs in turn, so that a machine's drift hits them all alike."""

import json
import os
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parents[1] / "inputs"
Name = TypeVar("Name")
Result = TypeVar("Result")


def run(*command: object, **env: str) -> str:
    words = [str(word) for word in command]
    return subprocess.run(
        words, env=os.environ | env, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def reported(output: str, key: str = "mlups") -> float:
    return float(json.loads(output.splitlines()[-1])[key])


def threads(cores: int) -> dict[str, str]:
    """The environment of a peer, which gets huge pages too."""
    return {
        "OMP_NUM_THREADS": str(cores),
        "OMP_PROC_BIND": "true",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    }


def solve(command: Sequence[object], case: str, *settings: str) -> Any:
    """The summary of a ready case."""
    with tempfile.TemporaryDirectory() as folder:
        options = [word for each in settings for word in ("--set", each)]
        run(*command, INPUTS / case, "--quiet", "--output", folder, *options)
        return json.loads(Path(folder, "summary.json").read_text())


def solver_speed(cores: int, program: Path, case: str, *settings: str) -> float:
    return float(solve(["mpirun", "-n", cores, program], case, *settings)["mlups"])


def hardware(build: Path, cores: int) -> str:
    lines = (line.partition(":") for line in run("lscpu", LC_ALL="C").splitlines())
    cpu = {key.strip(): value.strip() for key, _, value in lines}
    facts = [f"{key} {cpu[key]}" for key in ("CPU family", "L2 cache", "L3 cache") if key in cpu]
    software = run(build / "bin/cartwright-heat", "--version").splitlines()
    return f"{cores} cores of {cpu['Model name']} ({', '.join(facts)}); {', '.join(software)}"


def median_ratio(values: Sequence[float], others: Sequence[float]) -> float:
    """Taken round by round."""
    return statistics.median(a / b for a, b in zip(values, others, strict=True))


def peak_bytes() -> int:
    """Of the largest process that has run so far."""
    return 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def take_turns(
    programs: Mapping[Name, Callable[[], Result]], rounds: int
) -> dict[Name, list[Result]]:
    results: dict[Name, list[Result]] = {name: [] for name in programs}
    for _ in range(rounds):
        for name, program in programs.items():
            results[name].append(program())
    return results
