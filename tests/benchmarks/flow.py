"""Times the flow solver beside lbmpy and the memory's roofline, taking turns."""

import argparse
import statistics
import sys
import sysconfig
from functools import partial
from pathlib import Path

from turns import HERE, median_ratio, peak_bytes, reported, run, solver_speed, take_turns, threads

WALLS = ["domain.periodic=[]", "obstacles.ball.shape.sphere={center: [0.5, 0.5, 0.5], radius: 0.2}"]
OUTPUT = ["output={every_steps: 5, picture: vorticity}", "time={steps: 6, steady: 1e-9}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--cells", type=int, default=160, help="along each side")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    program = args.build / "bin/cartwright-lbm"
    cells = f"domain.cells={[args.cells] * 3}"
    solver = partial(solver_speed, args.cores, program, "periodic_vortex.yaml", cells)

    def roofline(directions: int) -> float:
        output = run(args.build / "tests/bin/bandwidth", **threads(args.cores))
        return 1000 * reported(output, "update_gbs") / (16 * directions)

    def lbmpy(stencil: str) -> float:
        script = HERE / "lbmpy_flow.py"
        # Debian keeps its own NumPy's headers among Python's. This puts them behind lbmpy's.
        env = threads(args.cores) | {"CPLUS_INCLUDE_PATH": sysconfig.get_path("include")}
        return reported(run(sys.executable, script, stencil, args.cells, **env))

    solver(*WALLS, *OUTPUT)
    peak = peak_bytes()

    print(f"{args.cells}^3 cells, {args.cores} cores, {args.rounds} rounds\n")
    print("| stencil | program | MLUP/s, median | range | ratios, median over the rounds |")
    print("| --- | --- | --- | --- | --- |")
    for directions in (19, 27):
        stencil = f"D3Q{directions}"
        ours = partial(solver, f"lattice.stencil={stencil}")
        speeds = take_turns(
            {
                "lbmpy": partial(lbmpy, stencil),
                "roofline": partial(roofline, directions),
                "double": ours,
                "walls and a sphere": partial(ours, *WALLS),
                "float": partial(ours, "lattice.precision=float"),
            },
            args.rounds,
        )
        compared = {"lbmpy": [], "roofline": [], "double": ["lbmpy", "roofline"]}
        for name, values in speeds.items():
            ratios = [
                f"{median_ratio(values, speeds[peer]):.2f} of {peer}"
                for peer in compared.get(name, ["double"])
            ]
            print(
                f"| {stencil} | {name} | {statistics.median(values):.0f} "
                f"| {min(values):.0f} to {max(values):.0f} | {', '.join(ratios)} |",
                flush=True,
            )
    print(
        f"\nPeak memory of D3Q19 in double, with an obstacle, output and time.steady: "
        f"{peak / 1e6:.0f} MB a rank, {peak * args.cores / args.cells**3:.0f} bytes a cell"
    )


if __name__ == "__main__":
    main()
