"""Times the flow solver beside lbmpy and the memory's roofline."""

import sysconfig
from functools import partial
from importlib.metadata import version
from statistics import median

from turns import Setup, Tables, median_ratio, of_rounds, peer, solve_cube, table, take_turns

WALLS = ["domain.periodic=[]", "obstacles.ball.shape.sphere={center: [0.5, 0.5, 0.5], radius: 0.2}"]
OUTPUT = ["output={every_steps: 5, picture: vorticity}", "time={steps: 6, steady: 1e-9}"]
RATIOS = {
    "over lbmpy": ("double", "lbmpy"),
    "over the roofline": ("double", "roofline"),
    "with walls and a sphere, over the periodic box": ("walls", "double"),
    "float over double": ("float", "double"),
}


def measure(setup: Setup) -> Tables:
    side, steps, rounds = setup.size(192, 32), setup.size(30, 4), setup.rounds_or(5)
    solver = partial(solve_cube, setup, "cartwright-lbm", "periodic_vortex.yaml", side)
    # Debian keeps its own NumPy's headers among Python's. This puts them behind lbmpy's.
    env = setup.threads() | {"CPLUS_INCLUDE_PATH": sysconfig.get_path("include")}

    def speeds_of(directions: int) -> dict[str, list[float]]:
        stencil = f"D3Q{directions}"
        ours = partial(solver, f"lattice.stencil={stencil}", f"time.steps={steps}")
        with peer("lbmpy_flow.py", stencil, side, steps, **env) as lbmpy:
            programs = {
                "lbmpy": lambda: lbmpy()["mlups"],
                "double": lambda: ours()["mlups"],
                "roofline": lambda: 1000 * setup.bandwidth()["update_gbs"] / (16 * directions),
                "walls": lambda: ours(*WALLS)["mlups"],
                "float": lambda: ours("lattice.precision=float")["mlups"],
            }
            return take_turns(programs, rounds)

    columns = [speeds_of(19), speeds_of(27)]
    rows = [["MLUP/s in double", *(median(speeds["double"]) for speeds in columns)]]
    for name, (above, below) in RATIOS.items():
        rows.append([name, *(median_ratio(speeds[above], speeds[below]) for speeds in columns)])
    peak = 1e6 * solver(*WALLS, *OUTPUT)["peak_mb"] * setup.cores / side**3
    rows.append(["peak bytes a cell, with the sphere, output and `time.steady`", peak, ""])
    caption = f"{side}³ cells and {steps} steps. lbmpy {version('lbmpy')}. {of_rounds(rounds)}"
    yield "flow", table(caption, ["", "D3Q19", "D3Q27"], rows)
