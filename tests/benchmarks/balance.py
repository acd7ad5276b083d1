"""How well the cuts share out uneven work, and what the heat program gains by that."""

import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from turns import Setup, Tables, median_ratio, of_rounds, run, solve_cube, table, take_turns

RANKS = [2, 3, 7, 8, 16, 27, 31, 48, 61, 64]
SOLID = "conductivity: 200, density: 2700, heat_capacity: 900"
LOWER = "shape: {box: {min: [0, 0, 0], max: [1, 1, 0.5]}}"
HEAT = {
    "solid below, void above": f"[{{void: insulated}}, {{{SOLID}, {LOWER}}}]",
    "a ball in a corner, cooled by air": "[{void: {convection: {coefficient: 50, ambient: 0}}}, "
    f"{{{SOLID}, shape: {{sphere: {{center: [0.3, 0.3, 0.3], radius: 0.28}}}}}}]",
}


def patterns(side: int) -> dict[str, Any]:
    z, y, x = (along / side for along in np.ogrid[:side, :side, :side])
    corner = (x < 0.5) & (y < 0.5) & (z < 0.5)
    grains = np.random.default_rng(1).random((side // 8,) * 3)
    noise = grains.repeat(8, 0).repeat(8, 1).repeat(8, 2)
    return {
        "a box in a corner": corner,
        "a ball in a corner": (x - 0.25) ** 2 + (y - 0.25) ** 2 + (z - 0.25) ** 2 < 0.25**2,
        "a porous corner": corner & (noise < 0.3),
        "porosity from 5 to 80% along z": noise < 0.05 + 0.75 * z,
    }


def imbalance_of(weights: Any, cuts: list[list[int]]) -> float:
    for axis, along in enumerate(reversed(cuts)):
        weights = np.add.reduceat(weights, [0, *along], axis=axis, dtype=np.int32)
    return float(weights.max() / weights.mean())


def shares(setup: Setup) -> str:
    side = setup.size(256, 64)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "weights.npy")
        for name, weights in patterns(side).items():
            np.save(file, weights)
            kinds: dict[str, list[object]] = {
                name: ["--weights", file, "--halos", "where-work"],
                "with even cuts": ["--cells", f"{side}x{side}x{side}"],
            }
            for kind, given in kinds.items():
                command = [setup.build / "bin/cartwright-map", *given, "--stencil", "D3Q19"]
                found = (run(*command, "--nodes", f"1x{ranks}", "--json") for ranks in RANKS)
                rows.append([kind, *(imbalance_of(weights, json.loads(f)["cuts"]) for f in found)])
    return table(
        f"The busiest rank's work over the mean, on {side}³ cells.", ["ranks", *RANKS], rows
    )


def heat(setup: Setup) -> str:
    side, rounds = setup.size(256, 32), setup.rounds_or(3)
    rows = []
    for name, materials in HEAT.items():
        case = [f"materials={materials}", "domain.size=[1, 1, 1]", "probes=null"]
        case += [
            "initial.temperature=20",
            "boundaries=null",
            "time={steps: 240}",
            "output={fields: [], history_steps: 240}",
        ]
        solve = partial(solve_cube, setup, "cartwright-heat", "cooling_cube.yaml", side, *case)
        programs = {cuts: partial(solve, f"parallel.cuts={cuts}") for cuts in ("even", "balanced")}
        runs = take_turns(programs, rounds).values()
        seconds = ([each["seconds"]["solve"] for each in turns] for turns in runs)
        imbalances = (float(turns[0]["mapping"]["imbalance"]) for turns in runs)
        rows.append([name, *imbalances, median_ratio(*seconds)])
    head = ["case", "imbalance with even cuts", "with balanced ones", "speed-up"]
    return table(f"{side}³ cells on {setup.cores} ranks. {of_rounds(rounds)}", head, rows)


def measure(setup: Setup) -> Tables:
    yield "balance", shares(setup)
    yield "balance.heat", heat(setup)
