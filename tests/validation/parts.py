"""Studies of pipes, moving bodies, heat in solids and high Reynolds numbers."""

import math
from pathlib import Path

import numpy as np
import references as ref
from runs import Result, Runner, Vector
from study import Check, Curve, Study

CASES = Path(__file__).resolve().parent / "cases"


def rotating_cylinder(run: Runner, fine: bool) -> Study:
    study = Study("Taylor-Couette flow", ("cells across the inner cylinder", "torque, N m"))
    exact = 4 * math.pi * 0.25**2 / (1 - 0.25**2)
    across, torques = ([10, 20, 40] if fine else [20]), []
    for count in across:
        summary = run(CASES / "couette.yaml", f"domain.cells={[22 * count // 5] * 2}").summary
        torques.append(-summary["obstacles"]["inner"]["torque"][2])
    name = f"Taylor-Couette, {across[-1]} cells a diameter"
    study.expect_near(f"{name}: torque", torques[-1], exact, 0.01)
    study.expect_near(
        f"{name}: that on the outer wall", summary["obstacles"]["outer"]["torque"][2], exact, 0.01
    )
    study.curves += [
        Curve("inner", across, torques),
        Curve("closed form", across[-1:], [exact], True),
    ]
    return study


def pulled_cylinder(run: Runner, fine: bool) -> Study:
    study = Study("A cylinder pulled through a channel", ("t, s", "drag coefficient"))
    drags = []
    for frame, label in enumerate(["pulled", "at rest between moving walls"]):
        cells = "domain.cells=[480, 160]" if fine else "domain.cells=[240, 80]"
        history = run(CASES / "pulled_cylinder.yaml", f"parameters.frame={frame}", cells).history()
        late = history["time"] > 59
        drags.append(history["obstacles.cylinder.drag_coefficient"][late])
        study.curves.append(Curve(label, history["time"][late], drags[-1]))
    name = f"pulled cylinder, {40 if fine else 20} cells a diameter"
    study.expect_near(f"{name}: drag over that at rest", drags[0].mean() / drags[1].mean(), 1, 0.02)
    variation = float(np.ptp(drags[0]) / drags[0].mean())
    study.checks.append(Check(f"{name}: range of the drag over its mean", variation, 0, 0.03))
    return study


def pipe(run: Runner, fine: bool) -> Study:
    study = Study("Pressure drop in a pipe", ("cells across", "over Hagen and Poiseuille's"))
    across, drops = ([10, 40, 20] if fine else [20]), []
    for count in across:
        cells = [3 * count, 11 * count // 10, 11 * count // 10]
        faces = run(CASES / "pipe.yaml", f"domain.cells={cells}").summary["faces"]
        drops.append(faces["x_min"]["mean_pressure"] / (32 * 0.05 * 3))
    name = "pipe, 20 cells across"
    study.expect_near(f"{name}: pressure drop over the closed form", drops[-1], 1, 0.01)
    missing = abs(faces["x_max"]["flow_rate"] / (math.pi / 4) + 1)
    study.checks.append(Check(f"{name}: error of the flow rate at the outlet", missing, 0, 1e-4))
    study.curves.append(Curve("Cartwright", sorted(across), np.array(drops)[np.argsort(across)]))
    study.curves.append(Curve("closed form", across, np.ones(len(across)), True))
    return study


def bulk_temperatures(result: Result) -> Vector:
    speed = result.field("velocity")[..., 0]
    return (speed * result.field("temperature")).sum((0, 1)) / speed.sum((0, 1))


def graetz(run: Runner, fine: bool) -> Study:
    study = Study("Heat into a pipe's flow", ("diameters from the inlet", "Nusselt number"))
    across, length, peclet = 20 if fine else 10, 6, 50
    common = [
        f"domain.size=[{length}, 1.2, 1.2]",
        f"domain.cells={[length * across, 6 * across // 5, 6 * across // 5]}",
        f"thermal={{diffusivity: {1 / peclet}, heat_capacity: {peclet}}}",
        "time.steady=1e-3",
        "output.fields=[velocity, temperature]",
    ]
    x = (np.arange(length * across) + 0.5) / across
    bulk = bulk_temperatures(run(CASES / "pipe.yaml", *common, "obstacles.pipe.temperature=1"))
    held = -peclet / 4 * np.gradient(np.log(1 - bulk), x)

    # A wall that conducts only around the pipe gives each length the same power, here 1 W/m^2.
    wall = ["obstacles.pipe.conductivity=[1e-3, 1e3, 1e3]", f"obstacles.pipe.power={length}*pi"]
    result = run(CASES / "pipe.yaml", *common, *wall)
    heated = 1 / (result.field("temperature")[0, 0] - bulk_temperatures(result))
    for name, numbers, exact in (
        ("temperature", held, ref.PIPE_NUSSELT_AT_FIXED_TEMPERATURE),
        ("flux", heated, ref.PIPE_NUSSELT_AT_FIXED_FLUX),
    ):
        label = f"Graetz, {across} cells across, a fixed {name}: Nusselt number"
        study.expect_near(label, numbers[(x > 4) & (x < 5)].mean(), exact, 0.02 if fine else 0.04)
        study.curves.append(Curve(f"fixed {name}", x[across:-across], numbers[across:-across]))
        study.curves.append(Curve("developed", [length - 1], [exact], True))
    return study


def conjugate_channel(run: Runner, fine: bool) -> Study:
    study = Study("A channel on a wall that conducts", ("y at x = 10", "temperature"))

    def exact(y: Vector) -> Vector:
        return 30 / (4 * 357) - (5 - y**2) * (1 - y**2) / 16 - y / 2

    across = 32 if fine else 16
    cells = f"domain.cells=[{10 * across}, {3 * across // 2}]"
    result = run(CASES / "conjugate_channel.yaml", cells, "output.fields=[temperature]")
    name = f"conjugate channel, {across} cells across: temperature of the wall"
    study.expect_near(name, result.summary["probes"]["interface"]["temperature"], exact(-1), 0.005)
    profile = result.field("temperature")[0, :, 5 * across - 1 : 5 * across + 1].mean(1)
    heights = np.linspace(-1, 1, 9)
    study.curves.append(
        Curve("Cartwright", (np.arange(len(profile)) + 0.5) * 2 / across - 2, profile)
    )
    study.curves.append(Curve("closed form", heights, exact(heights), True))
    return study


def cold_plate(run: Runner, fine: bool) -> Study:
    study = Study("Cold plate", ("t, s", "W that leave with the water"))
    coarse = [] if fine else ["domain.cells=[60, 26, 10]"]
    history = run("cold_plate.yaml", "output={fields: []}", *coarse).history()
    rise = history["faces.x_max.bulk_temperature"] - history["faces.x_min.bulk_temperature"]
    watts = -998 * 4180 * history["faces.x_max.flow_rate"] * rise
    study.expect_near("`cold_plate.yaml`: W that leave with the water", watts[-1], 10, 1e-3)
    study.curves.append(Curve("outlet", history["time"], watts))
    study.curves.append(Curve("the chip's power", history["time"][-1:], [10], True))
    return study


def sphere(run: Runner, fine: bool) -> Study:
    study = Study(
        "A sphere at Re 100, from a uniform flow", ("diameters of travel", "drag coefficient")
    )
    coarse = [] if fine else ["domain.cells=[96, 48, 48]", "fluid.viscosity=0.015"]
    history = run(CASES / "sphere.yaml", *coarse).history()
    time, drag = history["time"], history["obstacles.ball.drag_coefficient"]
    unsettled = time[np.abs(drag / drag[-1] - 1) > 0.005]
    study.checks.append(
        Check("sphere: diameters until the drag stays within 0.5%", unsettled[-1], 0, 20)
    )
    study.curves.append(Curve("drag", time, drag))
    return study


def zigzag_share(result: Result) -> float:
    """Of the cells upstream of the square, whose flow is smooth."""
    rises = np.diff(result.field("velocity")[0, :, :64], axis=1)
    return float(((rises[:, 1:] * rises[:, :-1]) < -(0.01**2)).any(-1).mean())


def square_cylinder(run: Runner, fine: bool) -> Study:
    study = Study("Square cylinders", ("t", "drag coefficient"))
    models = {
        "by default": [],
        "regularized": ["lattice.collision=regularized", "lattice.smagorinsky=0.1"],
    }
    for label, settings in models.items():
        result = run(CASES / "square.yaml", f"time.end={200 if fine else 40}", *settings)
        name = f"square in 2-D, Re 10,000, {label}: share of cells with stripes"
        study.checks.append(Check(name, zigzag_share(result), 0, 1e-3))
    if not fine:
        return study
    result = run("square_cylinder.yaml", "output.fields=[]", "output.history_steps=20")
    means, history = result.summary["averages"]["obstacles"]["square"], result.history()
    name = "square cylinder, Re 22,000, 28 cells a side"
    study.expect_near(f"{name}: mean drag", means["drag_coefficient"], ref.SQUARE_DRAG, 0.1)
    study.expect_near(f"{name}: Strouhal number", means["strouhal"], ref.SQUARE_STROUHAL, 0.1)
    late = history["time"] > 10
    drag = history["obstacles.square.drag_coefficient"]
    study.curves.append(Curve("3-D", history["time"][late], drag[late]))
    study.curves.append(Curve("Lyn et al., mean", history["time"][-1:], [ref.SQUARE_DRAG], True))
    return study
