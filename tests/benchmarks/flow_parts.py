"""Times flows with heat, a rotor or averages beside the plain case."""

from functools import partial
from statistics import median
from typing import Any

from turns import Setup, Tables, median_ratio, of_rounds, solve_cube, table, take_turns

BOX = [
    "domain.size=[1, 1, 1]",
    "lattice=null",
    "fluid.viscosity=0.002",
    "boundaries={y_max: {wall: {velocity: [1, 0, 0]}}}",
    "probes=null",
    "output={fields: []}",
]
HOT = "heat_capacity: 1, boundaries: {x_min: {temperature: 1}}"
WATER = f"thermal={{diffusivity: 3e-4, {HOT}}}"
BALL = "shape: {sphere: {center: [0.5, 0.5, 0.5], radius: 0.15}}"
BLADES = [
    "{box: {min: [0.18, 0.48, 0.34], max: [0.82, 0.52, 0.66]}}",
    "{box: {min: [0.48, 0.18, 0.34], max: [0.52, 0.82, 0.66]}}",
]
CASES: dict[str, list[str]] = {
    "heat, at the Prandtl number of water": [WATER],
    "heat, at that of air": [f"thermal={{diffusivity: 3e-3, {HOT}}}"],
    "the same with buoyancy": [
        f"thermal={{diffusivity: 3e-3, expansion: 0.1, gravity: [0, -1, 0], {HOT}}}"
    ],
    "water and a ball of metal": [
        WATER,
        f"obstacles.ball={{{BALL}, conductivity: 0.1, density: 1, heat_capacity: 1, power: 1}}",
    ],
    "a rotor": [
        f"obstacles.rotor.shape.union=[{', '.join(BLADES)}]",
        "obstacles.rotor.motion.rotation={center: [0.5, 0.5, 0.5], rate: 3}",
    ],
    "averages": ["output.average.from=0"],
}


def measure(setup: Setup) -> Tables:
    side, steps, rounds = setup.size(128, 32), setup.size(200, 10), setup.rounds_or(3)

    def box(*settings: str) -> Any:
        case = "cartwright-lbm", "cavity.yaml", side, f"time={{steps: {steps}}}"
        return solve_cube(setup, *case, *BOX, *settings)["mlups"]

    def column(precision: str) -> list[float]:
        programs = {
            name: partial(box, f"lattice.precision={precision}", *settings)
            for name, settings in {"plain": [], **CASES}.items()
        }
        speeds = take_turns(programs, rounds)
        ratios = [median_ratio(speeds["plain"], speeds[name]) for name in CASES]
        return [median(speeds["plain"]), *ratios]

    names = ["MLUP/s of the plain case", *(f"time over that with {name}" for name in CASES)]
    rows = [list(row) for row in zip(names, column("double"), column("float"), strict=True)]
    caption = f"D3Q19 on {side}³ cells, and {steps} steps. {of_rounds(rounds)}"
    yield "flow_parts", table(caption, ["", "double", "float"], rows)
