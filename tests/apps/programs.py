"""Runs the built programs."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "inputs"
HEATER = ROOT / "apps/examples/heater/heater.yaml"
BUILD = Path(os.environ.get("CARTWRIGHT_BUILD", ROOT / "build/release"))
IS_SLOW_RUN = "CARTWRIGHT_SLOW" in os.environ
# How much longer a run may take before it counts as hung.
PATIENCE = int(os.environ.get("CARTWRIGHT_PATIENCE", 1))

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

# Every kind of face and of edge, heat, forces, and bodies across the middle and a periodic face.
DUCT = """\
domain: {size: [3.7, 1.4, 1.1], cells: [37, 14, 11], origin: [-1, 0, 2], periodic: [z]}
lattice: {stencil: D3Q19, velocity: 0.05}
fluid: {density: 2, viscosity: 0.1}
reference: {velocity: 1, length: 0.5}
initial: {velocity: ["0.3*y", "0.1*sin(3*x)", "0.2*cos(x)"], pressure: "5 + 0.1*x"}
acceleration: ["0.2*sin(z + t)", 0, 0.3]
boundaries:
  x_min: {velocity: ["y*(1.4 - y)*(1 + t)", 0, 0.1]}
  x_max: {pressure: "5 + 0.1*y"}
  y_min: {wall: {velocity: [0.2, 0, "0.1*x"]}}
  y_max: slip
obstacles:
  ball: {shape: {sphere: {center: [0.85, 0.7, 2.05], radius: 0.33}}, temperature: "3 + y"}
  post: {shape: {cylinder: {center: [2.6, 1.3, 2.6], axis: [1, 1, 0], radius: 0.2}}}
thermal:
  diffusivity: 0.2
  heat_capacity: 1
  expansion: 0.1
  gravity: [0, -2, 0]
  initial: "1 + sin(x)"
  boundaries:
    x_min: {temperature: "1 + t"}
    y_min: {flux: 0.5}
    y_max: {convection: {coefficient: 2, ambient: 0}}
time: {steps: 41, ramp: 0.1}
probes:
  wake: [1.2, 0.7, 2.05]
  corner: [2.7, 0, 3.1]
"""


def command(program, *arguments, ranks=1):
    launcher = [] if ranks == 1 else [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)]
    return [*launcher, BUILD / "bin" / program, *map(str, arguments)]


def launch(program, *arguments, ranks=1, env=None, cwd=None):
    return subprocess.run(
        command(program, *arguments, ranks=ranks),
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=240 * PATIENCE,
    )


def settings(*assignments):
    return [word for each in assignments for word in ("--set", each)]


def solve(program, case, output, *assignments, ranks=1, env=None):
    """Runs a case that must succeed and returns its summary."""
    arguments = [case, "--output", output, *settings(*assignments)]
    result = launch(program, *arguments, ranks=ranks, env=env)
    assert result.returncode == 0, result.stderr
    return json.loads((output / "summary.json").read_text())


heat = partial(solve, "cartwright-heat")
lbm = partial(solve, "cartwright-lbm")


def only_message(result):
    messages = [line for line in result.stderr.splitlines() if line.startswith("cartwright-")]
    assert len(messages) == 1, result.stderr
    return messages[0]


def on_small_disk(disk, size, script, *arguments):
    """Runs a shell script that sees a file system of that size at `disk`."""
    isolated = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={size} small '{disk}'"
    disk.mkdir()
    if subprocess.run([*isolated, mount], capture_output=True).returncode != 0:
        pytest.skip("this user may not mount a small file system")
    return launch("/usr/bin/env", *isolated, f"{mount} && {script}", "sh", *arguments)


def read_field(path, name="temperature"):
    with h5py.File(path) as file:
        return file["VTKHDF/CellData"][name][...]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
