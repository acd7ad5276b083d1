"""Runs the flow program on a case from inputs/ and reads what it wrote."""

import csv
import json
import os
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

INPUTS = Path(__file__).resolve().parents[2] / "inputs"
Vector = Any  # a list or a NumPy array


class Result:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.summary = json.loads((folder / "summary.json").read_text())

    def field(self, name: str) -> Vector:
        """At the last step."""
        return deque(self.fields(name), maxlen=1)[0]

    def fields(self, name: str) -> Iterator[Vector]:
        """Of each snapshot in turn."""
        for path in sorted(self.folder.glob("*.hdf")):
            with h5py.File(path) as file:
                yield file["VTKHDF/CellData"][name][...]

    def history(self) -> dict[str, Vector]:
        with (self.folder / "history.csv").open() as file:
            names, *rows = csv.reader(file)
        return dict(zip(names, np.array(rows, dtype=float).T, strict=True))


class Runner:
    def __init__(self, build: Path, scratch: Path, ranks: int, timeout: float) -> None:
        self.program = build / "bin/cartwright-lbm"
        self.scratch = scratch
        self.ranks = ranks
        self.timeout = timeout

    def __call__(self, case: str | Path, *settings: str, ranks: int = 0) -> Result:
        """A run that was to reach a steady state must have."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        ranks = ranks or self.ranks
        command = [] if ranks == 1 else [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)]
        command += [str(self.program), str(INPUTS / case), "--quiet", "--output", str(folder)]
        command += [word for each in settings for word in ("--set", each)]
        subprocess.run(command, check=True, timeout=self.timeout)
        result = Result(folder)
        if result.summary["residual"] is not None and not result.summary["converged"]:
            raise RuntimeError(f"no steady state: {' '.join(command)}")
        return result
