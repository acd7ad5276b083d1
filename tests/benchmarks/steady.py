"""Times the steady solve beside PETSc's conjugate gradients with its best multigrid."""

import argparse
import json
import math
import statistics
from pathlib import Path
from typing import Any

from turns import hardware, median_ratio, run, solve, take_turns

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--cells", type=int, default=256, help="a power of 2, along each side")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    last: dict[str, Any] = {}

    def petsc(name: str, n: int) -> float:
        # Our residual is relative to that of the best uniform temperature, which is so much larger.
        options = ["-n", n, "-ksp_rtol", TOLERANCE * math.sqrt(n / 6 - 1 / 3)]
        options += ["-pc_mg_levels", n.bit_length() - 2] if name.startswith("geometric") else []
        program = ["mpirun", "-n", args.cores, args.build / "tests/bin/petsc_steady"]
        last["PETSc"] = json.loads(run(*program, *options, *PRECONDITIONERS[name].split()))
        return float(last["PETSc"]["seconds"])

    def ours() -> float:
        rest = [f"domain.cells={[args.cells] * 3}", f"time={{steady: {TOLERANCE}}}"]
        program = ["mpirun", "-n", args.cores, args.build / "bin/cartwright-heat"]
        probe = "probes.center=[0.5,0.5,0.5]"
        last["Cartwright"] = solve(program, "cooling_cube.yaml", *CUBE, *rest, probe)
        return float(last["Cartwright"]["seconds"]["solve"])

    trials = {name: petsc(name, args.cells // 2) for name in PRECONDITIONERS}
    print(f"{hardware(args.build, args.cores)}\n\nPETSc's seconds on half the side: {trials}\n")
    best = min(trials, key=trials.__getitem__)
    times = take_turns({"Cartwright": ours, "PETSc": lambda: petsc(best, args.cells)}, args.rounds)
    center = last["Cartwright"]["probes"]["center"]["temperature"]
    if not math.isclose(center, last["PETSc"]["center"], rel_tol=1e-7):
        raise SystemExit("PETSc's solution differs from ours")
    for name, values in times.items():
        print(f"{name}: {statistics.median(values):.2f} s, {last[name]['iterations']} iterations")
    print(f"PETSc ({best}) takes {median_ratio(times['PETSc'], times['Cartwright']):.1f} times as")
    print(f"long; without its set-up it took {last['PETSc']['solve']:.2f} s")


if __name__ == "__main__":
    main()
