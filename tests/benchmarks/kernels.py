"""Times our kernels beside the roofline and their peers."""

import json
import math
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from statistics import median

from turns import Setup, Tables, median_ratio, of_rounds, peer, run, solve_cube, table, take_turns

HEAT = "`cartwright-heat`, `cooling_cube.yaml`"
FLOW = "`cartwright-lbm`, D3Q19"


def measure(setup: Setup) -> Tables:
    side, flat_side, flow_side, yee_side = setup.size((384, 6000, 192, 256), (32, 100, 16, 16))
    steps, wave_steps, rounds = 96, 30, setup.rounds_or(5)
    threads = setup.threads()
    squares = []

    def solver(program: str, case: str, side: int, *settings: str) -> float:
        return float(solve_cube(setup, program, case, side, *settings)["mlups"])

    def reported(*command: object, **env: str) -> float:
        return float(json.loads(run(*command, side, steps, **env))["mlups"])

    def wave() -> float:
        words = run(*setup.mpirun("bin/example-wave"), side, wave_steps).split()
        squares.append(float(words[-3]))
        return float(words[-1])

    def example(name: str, side: int) -> float:
        return float(run(*setup.mpirun(f"bin/example-{name}"), side, steps).split()[-1])

    def devitos_wave() -> float:
        report = wave_peer()
        if not math.isclose(report["squares"], squares[-1], rel_tol=1e-4):
            raise SystemExit("Devito's wave differs from ours")
        return float(report["mlups"])

    def bandwidth() -> float:
        rates = setup.bandwidth()
        return float(max(rates["copy_gbs"], rates["update_gbs"]))

    heat = partial(solver, "cartwright-heat", "cooling_cube.yaml", side, f"time.steps={steps}")
    flow = partial(solver, "cartwright-lbm", "periodic_vortex.yaml", flow_side, "time.steps=30")
    gray_scott = partial(example, "gray_scott", flat_side)
    maxwell = partial(example, "maxwell", yee_side)
    in_single_steps = partial(heat, "time.steps_per_pass=1")
    readme = partial(reported, *setup.mpirun("tests/bin/heat_lambda"))
    plain = partial(reported, setup.build / "tests/bin/heat_plain", **threads)
    # The program, the bytes that one step must move for a cell, and its peer.
    kernels: dict[str, tuple[Callable[[], float], int, str | None]] = {
        HEAT: (heat, 16, "Devito, heat"),
        "the README's lambda": (readme, 16, "Devito, heat"),
        "`cartwright-heat` in single steps": (in_single_steps, 16, "Devito, heat"),
        "8th-order wave, float": (wave, 16, "Devito, wave"),
        f"Maxwell, {yee_side}³ cells": (maxwell, 144, "Devito, Maxwell"),
        f"Gray-Scott, {flat_side}² cells": (gray_scott, 32, None),
        f"{FLOW}, {flow_side}³ cells": (flow, 304, None),
        "Devito, heat": (lambda: float(heat_peer()["mlups"]), 16, None),
        "Devito, wave": (devitos_wave, 16, None),
        "Devito, Maxwell": (lambda: float(maxwell_peer()["mlups"]), 144, None),
        "a plain OpenMP loop, heat": (plain, 16, None),
    }
    with (
        peer("devito_peer.py", "heat", side, steps, **threads) as heat_peer,
        peer("devito_peer.py", "wave", side, wave_steps, **threads) as wave_peer,
        peer("devito_peer.py", "maxwell", yee_side, steps, **threads) as maxwell_peer,
    ):
        programs = {name: program for name, (program, _, _) in kernels.items()}
        speeds = take_turns(programs | {"memory": bandwidth}, rounds)
    rows = [
        [
            name,
            f"{median(speeds[name]):.0f}",
            f"{min(speeds[name]):.0f} to {max(speeds[name]):.0f}",
            median_ratio(speeds[name], speeds["memory"]) * moved / 1000,
            median_ratio(speeds[name], speeds[rival]) if rival else "",
        ]
        for name, (_, moved, rival) in kernels.items()
    ]
    peak = solve_cube(setup, "cartwright-heat", "cooling_cube.yaml", side)["peak_mb"]
    caption = (
        f"{side}³ cells unless said, and {steps} steps ({wave_steps} for the wave and the flow). "
        f"Devito {version('devito')}. The memory moves {median(speeds['memory']):.0f} GB/s. "
        f"The heat program peaks at {1e6 * peak * setup.cores / side**3:.1f} bytes a cell. "
    )
    head = ["program", "MLUP/s", "range", "over the roofline", "over Devito"]
    yield "kernels", table(caption + of_rounds(rounds), head, rows)
