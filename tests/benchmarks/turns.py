"""Runs programs in turn, so that a machine's drift hits them all alike."""

import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parents[1] / "inputs"
Name = TypeVar("Name")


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


def solver_speed(cores: int, program: Path, case: str, *settings: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = [word for each in settings for word in ("--set", each)]
        run("mpirun", "-n", cores, program, INPUTS / case, "--quiet", "--output", folder, *options)
        return float(json.loads(Path(folder, "summary.json").read_text())["mlups"])


def peak_bytes() -> int:
    """Of the largest process that has run so far."""
    return 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def take_turns(
    programs: Mapping[Name, Callable[[], float]], rounds: int
) -> dict[Name, list[float]]:
    results: dict[Name, list[float]] = {name: [] for name in programs}
    for _ in range(rounds):
        for name, program in programs.items():
            results[name].append(program())
    return results
