"""Times the steady solve beside PETSc's conjugate gradients with its best multigrid."""

import json
import math
from functools import partial
from statistics import median
from typing import Any

from turns import Setup, Tables, of_rounds, run, solve_cube, table, take_turns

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


def measure(setup: Setup) -> Tables:
    side, rounds = setup.size(256, 32), setup.rounds_or(1)

    def petsc(name: str, n: int) -> Any:
        # Our residual is relative to that of the best uniform temperature, which is so much larger.
        options = ["-n", n, "-ksp_rtol", TOLERANCE * math.sqrt(n / 6 - 1 / 3)]
        options += ["-pc_mg_levels", n.bit_length() - 2] if name.startswith("geometric") else []
        options += PRECONDITIONERS[name].split()
        return json.loads(run(*setup.mpirun("tests/bin/petsc_steady"), *options))

    best = min(PRECONDITIONERS, key=lambda name: petsc(name, side // 2)["seconds"])
    settings = [*CUBE, f"time={{steady: {TOLERANCE}}}", "probes.center=[0.5,0.5,0.5]"]
    cartwright = partial(solve_cube, setup, "cartwright-heat", "cooling_cube.yaml", side, *settings)
    runs = take_turns({"ours": cartwright, "theirs": partial(petsc, best, side)}, rounds)
    ours, theirs = runs.values()
    center = ours[0]["probes"]["center"]["temperature"]
    if not math.isclose(center, theirs[0]["center"], rel_tol=1e-7):
        raise SystemExit("PETSc's solution differs from ours")
    seconds = median(each["seconds"]["solve"] for each in ours)
    rows = [["Cartwright", seconds, 1.0, ours[0]["iterations"]]]
    for name, key in {"PETSc": "seconds", "PETSc without its set-up": "solve"}.items():
        time = median(each[key] for each in theirs)
        rows.append([name, time, time / seconds, theirs[0]["iterations"]])
    caption = f"{side}³ cells. PETSc's fastest multigrid: {best}. {of_rounds(rounds)}"
    yield "steady", table(caption, ["", "seconds", "over Cartwright", "iterations"], rows)
