"""Times the heat solver and the library's lambda beside a plain loop and Devito, taking turns."""

import argparse
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from turns import HERE, peak_bytes, reported, run, solver_speed, take_turns, threads

STEPS = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--cells", type=int, default=384, help="along each side")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    size = args.cells
    mpirun = ["mpirun", "-n", args.cores]
    threaded = threads(args.cores)

    def solver() -> float:
        program = args.build / "bin/cartwright-heat"
        return solver_speed(args.cores, program, "cooling_cube.yaml", f"domain.cells={[size] * 3}")

    peers = args.build / "tests/bin"
    programs: dict[str, Callable[[], float]] = {
        "cartwright-heat": solver,
        "library lambda": lambda: reported(run(*mpirun, peers / "heat_lambda", size, STEPS)),
        "plain loop": lambda: reported(run(peers / "heat_plain", size, STEPS, **threaded)),
        "Devito": lambda: reported(
            run(sys.executable, HERE / "devito_heat.py", size, STEPS, **threaded)
        ),
    }

    solver()
    peak = peak_bytes()
    times = take_turns(programs, args.rounds)

    median = {name: statistics.median(values) for name, values in times.items()}
    print(f"{size}^3 cells, {STEPS} steps, {args.cores} cores, {args.rounds} rounds\n")
    print("| program | MLUP/s, median | range | over the plain loop | over Devito |")
    print("| --- | --- | --- | --- | --- |")
    for name, values in times.items():
        print(
            f"| {name} | {median[name]:.0f} | {min(values):.0f} to {max(values):.0f} "
            f"| {median[name] / median['plain loop']:.2f} | {median[name] / median['Devito']:.2f} |"
        )
    per_cell = peak * args.cores / size**3
    print(f"\nPeak memory of the solver: {peak / 1e6:.0f} MB a rank, {per_cell:.1f} bytes a cell")


if __name__ == "__main__":
    main()
