"""Times the heat solver and the library's lambda beside a plain loop and Devito, taking turns."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASE = HERE.parents[1] / "inputs/cooling_cube.yaml"
STEPS = 120


def run(*command: object, **env: str) -> str:
    words = [str(word) for word in command]
    return subprocess.run(
        words, env=os.environ | env, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def reported(output: str) -> float:
    return float(json.loads(output.splitlines()[-1])["mlups"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--cells", type=int, default=384, help="along each side")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    size = args.cells
    mpirun = ["mpirun", "-n", args.cores]
    # The peers get huge pages too.
    threads = {
        "OMP_NUM_THREADS": str(args.cores),
        "OMP_PROC_BIND": "true",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    }

    def solver() -> float:
        with tempfile.TemporaryDirectory() as folder:
            options = ["--quiet", "--output", folder, "--set", f"domain.cells={[size] * 3}"]
            run(*mpirun, args.build / "bin/cartwright-heat", CASE, *options)
            return float(json.loads(Path(folder, "summary.json").read_text())["mlups"])

    peers = args.build / "tests/bin"
    programs: dict[str, Callable[[], float]] = {
        "cartwright-heat": solver,
        "library lambda": lambda: reported(run(*mpirun, peers / "heat_lambda", size, STEPS)),
        "plain loop": lambda: reported(run(peers / "heat_plain", size, STEPS, **threads)),
        "Devito": lambda: reported(
            run(sys.executable, HERE / "devito_heat.py", size, STEPS, **threads)
        ),
    }

    solver()
    peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    times: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(args.rounds):
        for name, program in programs.items():
            times[name].append(program())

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
