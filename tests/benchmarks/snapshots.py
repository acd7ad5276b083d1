"""Times runs that would spend a fifth of their time on snapshots if the steps waited for them.

CARTWRIGHT_BASELINE may name a folder with an earlier version's programs, which then do the waiting.
"""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from flow_parts import BOX
from turns import Setup, Tables, of_rounds, solve, table, take_turns

SNAPSHOTS = 20


def row(setup: Setup, name: str, case: str, settings: Sequence[str], ranks: int) -> list[object]:
    program = setup.build / "bin" / f"cartwright-{name}"
    baseline = os.environ.get("CARTWRIGHT_BASELINE")

    def seconds(interval: int, count: int, *more: str, path: Path = program) -> Any:
        output = f"output={{every_steps: {interval}, history_steps: 1e9}}"
        words = [*settings, f"time={{steps: {interval * (count - 1)}}}", output, *more]
        return solve(["mpirun", "-n", ranks], path, case, *words)["seconds"]

    def waiting(interval: int, count: int) -> Any:
        if baseline:
            return seconds(interval, count, path=Path(baseline, program.name))
        return seconds(interval, count, "output.background=false")

    def without(interval: int, count: int) -> Any:
        return seconds(interval, count, "output.every_steps=null", "output.fields=[]")

    trial, count = setup.size(48, 2), setup.size(SNAPSHOTS, 3)
    plain = without(trial, 5)
    snapshot = (waiting(trial, 5)["output"] - plain["output"]) / 5
    step = plain["solve"] / (4 * trial)
    interval = setup.size(max(1, round(4 * snapshot / step * count / (count - 1))), 2)
    programs = {"without": without, "waiting": waiting, "background": seconds}
    runs = take_turns(
        {key: partial(each, interval, count) for key, each in programs.items()}, setup.rounds_or(3)
    )

    def percent(key: str, *parts: str) -> float:
        """Of the time after the set-up: what these parts take more than without snapshots."""
        return float(
            median(
                100 * sum(run[part] - bare[part] for part in parts) / (run["solve"] + run["output"])
                for run, bare in zip(runs[key], runs["without"], strict=True)
            )
        )

    shares = [percent("waiting", "output"), percent("background", "output")]
    return [ranks, interval, *shares, percent("background", "output", "solve")]


def measure(setup: Setup) -> Tables:
    cases = {
        "heat": ("heat", "cooling_cube.yaml", [], setup.size(160, 16)),
        "flow": ("lbm", "cavity.yaml", BOX, setup.size(80, 16)),
    }
    rows = [
        [
            f"{title}, {side}³ cells",
            *row(setup, name, case, [f"domain.cells={[side] * 3}", *settings], ranks),
        ]
        for title, (name, case, settings, side) in cases.items()
        for ranks in sorted({max(1, setup.cores // 2), setup.cores})
    ]
    head = ["", "ranks", "steps between snapshots", "% if the steps wait", "% in the background"]
    caption = (
        f"The share of a run's time that goes to its {setup.size(SNAPSHOTS, 3)} snapshots, on "
        f"{setup.cores} cores. {of_rounds(setup.rounds_or(3))}"
    )
    yield "snapshots", table(caption, [*head, "% with the slowing of the steps"], rows)
