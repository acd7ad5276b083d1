"""Times formulas from YAML and from Python beside Devito, py-pde and our compiled lambda."""

import json
import math
import sys
from importlib.metadata import version
from statistics import median
from typing import Any

from turns import HERE, Setup, Tables, median_ratio, of_rounds, peer, run, solve, table, take_turns

FIRST_RESULT = """
import time
start = time.perf_counter()
import cartwright as cw
u = cw.Field("u", cw.Grid(cells=[400, 300], stencil="D2Q5"))
u.values[...] = 1
cw.iterate(u, 100, lambda n: 0.25 * (n(1, 0) + n(-1, 0) + n(0, 1) + n(0, -1)))
assert u.mean() == 1
print(time.perf_counter() - start)
"""


def from_yaml(setup: Setup, case: Any, *settings: str) -> Any:
    launcher = ["mpirun", "-n", setup.cores]
    return solve(launcher, setup.build / "bin/cartwright-stencil", case, *settings)


def diffusion(setup: Setup) -> str:
    side, steps, rounds = setup.size(384, 32), 96, setup.rounds_or(5)
    package = str(setup.build / "python")
    angle = math.pi / side
    mean = (1 - 0.6 * (1 - math.cos(angle))) ** steps / (side * math.sin(angle / 2)) ** 3

    def checked(mlups: float, found: float) -> float:
        if not math.isclose(found, mean, rel_tol=1e-10):
            raise SystemExit(f"diffusion gave the mean {found}, and not {mean}")
        return mlups

    def yaml() -> float:
        summary = from_yaml(setup, HERE / "diffusion.yaml", f"parameters.n={side}")
        return checked(summary["mlups"], summary["fields"]["u"]["mean"])

    def python() -> float:
        command = ["mpirun", "-n", setup.cores, sys.executable, HERE / "diffusion.py", side, steps]
        report = json.loads(run(*command, PYTHONPATH=package))
        return checked(report["mlups"], report["mean"])

    def compiled() -> float:
        return float(json.loads(run(*setup.mpirun("tests/bin/heat_lambda"), side, steps))["mlups"])

    with peer("devito_peer.py", "heat", side, steps, **setup.threads()) as devito:
        programs = {"YAML": yaml, "Python": python, "a compiled C++ lambda": compiled}
        speeds = take_turns(programs | {"Devito": lambda: float(devito()["mlups"])}, rounds)
    first = median(
        float(run(sys.executable, "-c", FIRST_RESULT, PYTHONPATH=package)) for _ in "123"
    )
    rows = [
        [
            name,
            median(own),
            f"{min(own):.0f} to {max(own):.0f}",
            median_ratio(own, speeds["Devito"]),
        ]
        for name, own in speeds.items()
    ]
    caption = (
        f"Diffusion in {side}³ cells, by {steps} Euler steps. Devito {version('devito')}. "
        f"From before `import cartwright` to a first result on 400 by 300 cells "
        f"takes {first:.2f} s. "
    )
    return table(caption + of_rounds(rounds), ["from", "MLUP/s", "range", "over Devito"], rows)


def gray_scott(setup: Setup, scheme: str, side: int, steps: int) -> list[object]:
    settings = [
        f"domain={{size: {[side / 100] * 2}, cells: {[side] * 2}, periodic: [x, y]}}",
        "fields.v.initial=0.5*exp(-((x - 0.3)^2 + (y - 0.3)^2)/0.01)",
        f"time={{steps: {steps}, step: 1, scheme: {scheme}}}",
        "output={fields: []}",
    ]
    with peer("pde_peer.py", scheme, side, steps, NUMBA_NUM_THREADS=str(setup.cores)) as theirs:
        reports = take_turns(
            {"ours": lambda: from_yaml(setup, "gray_scott.yaml", *settings), "theirs": theirs},
            setup.rounds_or(5),
        )
    means = reports["ours"][0]["fields"]["v"]["mean"], reports["theirs"][0]["mean"]
    if not math.isclose(*means, rel_tol=1e-8):
        raise SystemExit(f"the means of v differ from py-pde's: {means}")
    ours, others = ([report["mlups"] for report in own] for own in reports.values())
    return [f"{side}²", f"`{scheme}`", median(ours), median(others), median_ratio(ours, others)]


def measure(setup: Setup) -> Tables:
    yield "equations.diffusion", diffusion(setup)
    rows = [
        gray_scott(setup, scheme, side, steps // passes)
        for side, steps in setup.size([(256, 4000), (1024, 100)], [(64, 40)])
        for scheme, passes in [("euler", 1), ("rk4", 4)]
    ]
    caption = (
        f"Gray-Scott, in MLUP/s. py-pde {version('py-pde')} has Numba's threads, and its "
        f"compilation is not counted. Both give the same mean of `v` to eight digits. "
    )
    head = ["cells", "scheme", "`cartwright-stencil`", "py-pde", "ratio"]
    yield "equations.gray_scott", table(caption + of_rounds(setup.rounds_or(5)), head, rows)
