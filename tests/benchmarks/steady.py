"""Times the steady solve and the elliptic solver beside PETSc's best multigrid."""

import json
import math
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from turns import Setup, Tables, median_ratio, of_rounds, run, solve_cube, table, take_turns

TOLERANCE = 1e-10
CUBE = ["domain.size=[1,1,1]", "materials=[{conductivity: 1}]", "initial=null", "source=1"]
SOR = "-mg_levels_ksp_type richardson -mg_levels_pc_type sor"
PRECONDITIONERS = {
    "geometric, Chebyshev and SOR": "-pc_type mg",
    "geometric, Chebyshev and Jacobi": "-pc_type mg -mg_levels_pc_type jacobi",
    "geometric, one SOR sweep": f"-pc_type mg {SOR} -mg_levels_ksp_max_it 1",
    "geometric, two SOR sweeps": f"-pc_type mg {SOR} -mg_levels_ksp_max_it 2",
    "GAMG": "-pc_type gamg",
    "BoomerAMG": "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS"
    " -pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_P_max 4"
    " -pc_hypre_boomeramg_agg_nl 1",
}


def petsc(setup: Setup, options: list[object], name: str, n: int) -> Any:
    levels = ["-pc_mg_levels", n.bit_length() - 2] if name.startswith("geometric") else []
    command = [*setup.mpirun("tests/bin/petsc_steady"), "-n", n, *options, *levels]
    return json.loads(run(*command, *PRECONDITIONERS[name].split()))


def beside_petsc(
    setup: Setup, side: int, ours: Callable[[], Any], options: Callable[[int], list[object]]
) -> str:
    """`ours` reports as petsc_steady does, which gets the `options` for a size."""
    half, rounds = side // 2, setup.rounds_or(1)
    best = min(PRECONDITIONERS, key=lambda name: petsc(setup, options(half), name, half)["solve"])
    theirs = partial(petsc, setup, options(side), best, side)
    programs: dict[str, Callable[[], Any]] = {"Cartwright": ours, "PETSc": theirs}
    runs = take_turns(programs, rounds)
    if not math.isclose(*(each[0]["highest"] for each in runs.values()), rel_tol=1e-7):
        raise SystemExit("PETSc's solution differs from ours")
    rows = []
    for name, each in runs.items():
        row: list[object] = [name, each[0]["iterations"]]
        for key in ("seconds", "solve"):
            if key not in runs["Cartwright"][0]:
                continue
            times, own = ([one[key] for one in reports] for reports in (each, runs["Cartwright"]))
            row += [median(times), median_ratio(times, own)]
        rows.append(row)
    head = ["", "iterations", "seconds", "over Cartwright", "without the set-up", "over Cartwright"]
    caption = f"{side}³ cells. PETSc's fastest multigrid: {best}. {of_rounds(rounds)}"
    return table(caption, head[: len(rows[0])], rows)


def measure(setup: Setup) -> Tables:
    side = setup.size(256, 32)

    def heat() -> Any:
        settings = [*CUBE, f"time={{steady: {TOLERANCE}}}", "probes.center=[0.5,0.5,0.5]"]
        summary = solve_cube(setup, "cartwright-heat", "cooling_cube.yaml", side, *settings)
        return {
            "iterations": summary["iterations"],
            "seconds": summary["seconds"]["solve"],
            "highest": summary["probes"]["center"]["temperature"],
        }

    def as_for_heat(n: int) -> list[object]:
        # Our residual is relative to that of the best uniform temperature, which is so much larger.
        return ["-ksp_rtol", TOLERANCE * math.sqrt(n / 6 - 1 / 3)]

    def elliptic(n: int = side, axes: int = 3) -> Any:
        return json.loads(run(*setup.mpirun("tests/bin/elliptic"), n, axes))

    yield "steady", beside_petsc(setup, side, heat, as_for_heat)
    varying: list[object] = ["-varying", "-ksp_rtol", TOLERANCE]
    yield "steady.elliptic", beside_petsc(setup, side, elliptic, lambda _: varying)
    sizes = setup.size([(64, 2), (333, 2), (2048, 2), (64, 3), (101, 3), (256, 3)], [(16, 2)])
    head = ["cells", *(f"{n}{'²' if axes == 2 else '³'}" for n, axes in sizes)]
    counts = [elliptic(*size)["iterations"] for size in sizes]
    yield "steady.iterations", table("", head, [["iterations", *counts]])
