"""Times heat with materials and changing sources beside the plain case."""

from functools import partial
from statistics import median
from typing import Any

from turns import Setup, Tables, median_ratio, of_rounds, solve, solve_cube, table, take_turns

COPPER = "{conductivity: 400, density: 8960, heat_capacity: 385}"
STEEL = "conductivity: 50, density: 7800, heat_capacity: 470"
BALL = "{sphere: {center: [0.05, 0.05, 0.05], radius: 0.025}}"
PLATE = "{box: {min: [0, 0, 0.0313], max: [0.1, 0.1, 0.0621]}}"
AIR = "void: {convection: {coefficient: 50, ambient: 0}}"
MELTING = (
    "conductivity: 400 - 0.07*T, density: 8960, heat_capacity: 385 + 0.1*T,"
    " melting: {from: 50, to: 55, latent_heat: 2e5}"
)
CASES = {
    "k(T), c(T) and melting": f"materials=[{{{MELTING}}}]",
    "a ball of void": f"materials=[{COPPER}, {{{AIR}, shape: {BALL}}}]",
    "a ball of a second material": f"materials=[{COPPER}, {{{STEEL}, shape: {BALL}}}]",
    "a plate of a second material": f"materials=[{COPPER}, {{{STEEL}, shape: {PLATE}}}]",
    "a source everywhere, times `sin(t)`": "source=1e6*sin(30*x)*sin(30*y)*sin(30*z)*sin(50*t)",
    "a moving Gaussian": "source=1e9*exp(-((x - 0.03 - t)^2 + (y - 0.05)^2 + (z - 0.05)^2)/1e-5)",
    "one on a slanted path": "source=1e9*exp(-((x - 0.03 - t)^2 + (y - 0.05 - t)^2 + z^2)/1e-5)",
}
LASER = [
    "domain={size: [4e-3, 1e-3, 1e-3], cells: [160, 40, 40], origin: [0, 0, -1e-3]}",
    "materials=[{conductivity: 25, density: 7500, heat_capacity: 750}]",
    "probes=null",
]
SPOT = "source=1e14*exp(-((x - 0.5e-3 - 0.1*t)^2 + y^2 + z^2)/(2*3e-5^2))"


def measure(setup: Setup) -> Tables:
    side, steps, rounds = setup.size(300, 32), setup.size(96, 4), setup.rounds_or(5)

    def cube(*settings: str) -> Any:
        case = "cartwright-heat", "cooling_cube.yaml", side, f"time.steps={steps}"
        return solve_cube(setup, *case, "probes=null", *settings)["mlups"]

    def small(*settings: str) -> Any:
        program = setup.build / "bin/cartwright-heat"
        launcher = ["mpirun", "-n", setup.cores]
        length = f"time.steps={10 * steps}"
        return solve(launcher, program, "cooling_cube.yaml", *LASER, length, *settings)["mlups"]

    programs = {name: partial(cube, setting) for name, setting in CASES.items()}
    laser = "a moving Gaussian on 160 x 40 x 40 cells"
    others = {"plain": partial(cube), "small": partial(small), laser: partial(small, SPOT)}
    speeds = take_turns(programs | others, rounds)
    plain = dict.fromkeys(CASES, "plain") | {laser: "small"}
    rows = [
        [name, median(speeds[name]), median_ratio(speeds[without], speeds[name])]
        for name, without in plain.items()
    ]
    caption = f"{side}³ cells and {steps} steps, unless said. {of_rounds(rounds)}"
    yield "features", table(caption, ["heat with", "MLUP/s", "time over the plain case"], rows)
