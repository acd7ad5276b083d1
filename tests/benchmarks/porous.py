"""Times flows through packs of spheres: their steps, their permeability, and uneven cuts."""

import csv
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from turns import ROOT, Setup, Tables, median_ratio, of_rounds, run, solve, table, take_turns

CASE = "rock_permeability.yaml"
PLAIN = ["lattice={tau: 1, extrapolates: false}"]


def write_pack(file: Path, side: int) -> None:
    options = ["--size", side, "--radius", side * 10 / 128, "--porosity", 0.2]
    run(sys.executable, ROOT / "inputs/sphere_pack.py", file, *options)


def round_spheres(side: int) -> str:
    """As shapes, whose walls are interpolated. So many leave a fifth of the space."""
    size = side * 5e-6
    centers = np.random.default_rng(1).random((806, 3)) * size
    spheres = [{"sphere": {"center": each.tolist(), "radius": size * 10 / 128}} for each in centers]
    return f"obstacles.grains.shape={json.dumps({'union': spheres})}"


def flow(setup: Setup, image: Path, *settings: str, ranks: int | None = None) -> Any:
    launcher = ["mpirun", "-n", ranks or setup.cores]
    words = [f"domain.image.file={image}", "output.fields=[]", *settings]
    return solve(launcher, setup.build / "bin/cartwright-lbm", CASE, *words)


def course(setup: Setup, image: Path, *settings: str) -> tuple[Any, dict[int, float]]:
    """The summary, and the permeability by step."""
    with tempfile.TemporaryDirectory() as folder:
        words = [f"domain.image.file={image}", "output.fields=[]", *settings]
        options = [part for word in words for part in ("--set", word)]
        run(
            *setup.mpirun("bin/cartwright-lbm"),
            ROOT / "inputs" / CASE,
            "--output",
            folder,
            *options,
        )
        with Path(folder, "history.csv").open() as file:
            values = {int(row["step"]): float(row["permeability"]) for row in csv.DictReader(file)}
        return json.loads(Path(folder, "summary.json").read_text()), values


def first_lasting_step(values: dict[int, float], final: float) -> int:
    far = max(step for step, value in values.items() if abs(value / final - 1) > 1e-3)
    return min((step for step in values if step > far), default=far)


def measure(setup: Setup) -> Tables:
    side, steps, rounds = setup.size(128, 24), setup.size(300, 10), setup.rounds_or(3)
    stepping = [*PLAIN, f"time={{steps: {steps}}}"]
    with tempfile.TemporaryDirectory() as folder:
        pack, half = Path(folder, "pack.npy"), Path(folder, "half.npy")
        write_pack(pack, side)
        one = partial(flow, setup, pack, *stepping, ranks=1)
        cases = {
            "the empty box": partial(one, "obstacles=null"),
            "the pack, with all cells stored": partial(one, "lattice.stored=all"),
            "the pack": one,
            "such a pack of round spheres": partial(one, round_spheres(side)),
        }
        runs = take_turns(cases, rounds)
        speeds = {name: [each["mlups"] for each in runs[name]] for name in cases}
        peaks = {name: median(each["peak_mb"] for each in runs[name]) for name in cases}
        empty = next(iter(cases))
        rows = [
            [
                name,
                median(speeds[name]),
                median_ratio(speeds[name], speeds[empty]),
                peaks[name],
                peaks[name] / peaks[empty],
            ]
            for name in cases
        ]
        head = ["", "MLUP/s", "times the empty box", "peak MB", "times the empty box"]
        caption = f"{side}³ voxels at a porosity of 0.2, D3Q19 in double, on one core."
        yield "porous.steps", table(f"{caption} {of_rounds(rounds)}", head, rows)

        quick, quick_values = course(setup, pack, "time.steady=1e-3")
        final = flow(setup, pack, "time.steady=1e-5")["permeability"]
        # Both ways to store the flow take the same steps, so the quick one can count them.
        plain, plain_values = course(setup, pack, *PLAIN, "time.steady=1e-3")
        full = flow(setup, pack, *stepping, "lattice.stored=all")

        def row(name: str, summary: Any, values: dict[int, float], timed: Any) -> list[Any]:
            seconds = timed["seconds"]
            per_step = seconds["solve"] / timed["steps"]
            counts = first_lasting_step(values, final), summary["steps"]
            error = f"{abs(summary['permeability'] / final - 1):.0e}"
            return [name, *(x for n in counts for x in (n, seconds["setup"] + n * per_step)), error]

        head = ["", "steps to 0.1%", "seconds", "steps until it stops", "seconds", "error then"]
        rows = [
            row("plain steps on all cells, tau = 1", plain, plain_values, full),
            row("the defaults", quick, quick_values, quick),
        ]
        caption = (
            f"That pack's permeability with `time.steady: 1e-3`, on {setup.cores} ranks. Seconds "
            f"include the set-up. Those of plain steps are their count times the time of {steps}."
        )
        yield "porous.permeability", table(caption, head, rows)

        voxels = np.load(pack)
        np.save(half, np.concatenate([voxels, np.full_like(voxels, 255)]))
        two = partial(flow, setup, half, *stepping, ranks=2)
        runs = take_turns({"even": partial(two, "parallel.cuts=even"), "balanced": two}, rounds)
        speeds = {name: [each["mlups"] for each in runs[name]] for name in runs}
        rows = [
            [
                name,
                runs[name][0]["mapping"]["imbalance"] * 1.0,
                median_ratio(speeds[name], speeds["even"]),
            ]
            for name in runs
        ]
        caption = f"The pack beside as much solid, on two ranks. {of_rounds(rounds)}"
        yield "porous.cuts", table(caption, ["cuts", "imbalance", "times as fast"], rows)
