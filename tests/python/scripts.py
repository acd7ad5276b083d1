"""Runs Python scripts as jobs."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CARTWRIGHT_BUILD", ROOT / "build/release"))


def launch(*command, ranks, cwd, env=None):
    """One rank runs without a launcher."""
    launcher = [] if ranks == 1 else [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)]
    return subprocess.run(
        [*launcher, *map(str, command)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
    )


def python(*arguments, **options):
    return launch(sys.executable, *arguments, **options)


def output_of(job):
    assert job.returncode == 0, job.stderr
    return job.stdout
