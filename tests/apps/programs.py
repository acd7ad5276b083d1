"""Runs the built programs."""

import json
import os
import subprocess
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "inputs"
BUILD = Path(os.environ.get("CARTWRIGHT_BUILD", ROOT / "build/release"))

# Three different extents, an origin, two materials, and every kind of face and of formula.
BLOCK = """\
domain: {size: [1.3, 0.9, 0.7], cells: [13, 10, 9], origin: [1, 2, -3], periodic: [z]}
materials:
  - {conductivity: 2, density: 3, heat_capacity: 4}
  - conductivity: 30
    density: 2
    heat_capacity: 5
    shape: {sphere: {center: [1.6, 2.4, -2.9], radius: 0.35}}
initial: {temperature: "sin(7*x*y) + z"}
source: "50*cos(x + 100*t)"
boundaries:
  x_min: {temperature: "y*(1 + 10*t)"}
  x_max: {flux: "5*z"}
  default: {convection: {coefficient: "20 + x", ambient: 1.5}}
time: {steps: 37}
probes:
  inside: [1.65, 2.45, -2.65]
  corner: [2.3, 2.9, -3]
"""


def launch(program, *arguments, ranks=1, env=None, cwd=None):
    launcher = [] if ranks == 1 else [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)]
    return subprocess.run(
        [*launcher, BUILD / "bin" / program, *map(str, arguments)],
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=240,
    )


def settings(*assignments):
    return [word for each in assignments for word in ("--set", each)]


def heat(case, output, *assignments, ranks=1, env=None):
    """Runs a case that must succeed and returns its summary."""
    arguments = [case, "--output", output, *settings(*assignments)]
    result = launch("cartwright-heat", *arguments, ranks=ranks, env=env)
    assert result.returncode == 0, result.stderr
    return json.loads((output / "summary.json").read_text())


def read_field(path, name="temperature"):
    with h5py.File(path) as file:
        return file["VTKHDF/CellData"][name][...]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
