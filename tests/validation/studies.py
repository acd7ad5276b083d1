"""Flows with a known answer. Each study runs fine, for the manual, or coarse, for the tests."""

import math
from collections.abc import Callable

import numpy as np
import parts
import references as ref
from runs import Runner
from study import Check, Curve, Study, tabulated


def poiseuille_error(run: Runner, cells: int) -> float:
    """With BGK, since TRT's default has no error here at all."""
    result = run(
        "channel.yaml",
        f"domain={{size: [{4 / cells}, 1], cells: [4, {cells}], periodic: [x]}}",
        "lattice.collision=bgk",
        ranks=1,
    )
    y = (np.arange(cells) + 0.5) / cells
    exact = 4 * y * (1 - y)
    error = result.field("velocity")[0, :, 0, 0] - exact
    return float(np.linalg.norm(error) / np.linalg.norm(exact))


def vortex_error(run: Runner, cells: int) -> float:
    result = run("decaying_vortex.yaml", f"domain.cells=[{cells}, {cells}]")
    x, y = np.meshgrid(*[2 * np.pi * (np.arange(cells) + 0.5) / cells] * 2)
    exact = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], axis=-1)
    exact *= math.exp(-2 * 0.01 * (2 * math.pi) ** 2 * result.summary["time"])
    error = result.field("velocity")[0, :, :, :2] - exact
    return float(np.linalg.norm(error) / np.linalg.norm(exact))


def convergence(run: Runner, fine: bool) -> Study:
    study = Study("Closed forms", ("cells across", "relative L2 error"), ("log", "log"))
    counts = [64, 128, 256] if fine else [64, 96]
    for name, error_at in (("Poiseuille", poiseuille_error), ("Taylor-Green 2-D", vortex_error)):
        errors = [error_at(run, cells) for cells in counts]
        order = -np.polyfit(np.log(counts), np.log(errors), 1)[0]
        study.checks.append(
            Check(f"{name}, {counts[0]} to {counts[-1]} cells: order", order, 1.9, 2.1)
        )
        study.curves.append(Curve(name, counts, errors))
    study.curves.append(Curve("second order", counts, [2 / n**2 for n in counts], True))
    return study


def cavity(run: Runner, fine: bool) -> Study:
    study = Study("Lid-driven cavity: center lines", ("y for u, x for v", "u, v over the lid's"))
    probes = [f"probes.u{i}=[0.5, {y}]" for i, y in enumerate(ref.CAVITY_Y)]
    probes += [f"probes.v{i}=[{x}, 0.5]" for i, x in enumerate(ref.CAVITY_X)]
    tables = {re: ("Ghia", ref.GHIA_U[re], ref.GHIA_V[re], 0.012) for re in ref.GHIA_U}
    if fine:
        tables[1000] = ("Botella", ref.BOTELLA_U, ref.BOTELLA_V, 0.005)
    for reynolds, (source, u, v, limit) in tables.items():
        cells = 256 if fine else 64 if reynolds == 100 else 96
        result = run(
            "cavity.yaml",
            f"domain.cells=[{cells}, {cells}]",
            f"fluid.viscosity={1 / reynolds}",
            f"time={{steady: {1e-4 if fine else 1e-3}, end: 500}}",
            "output.history_steps=1000000",
            *probes,
        )
        at = result.summary["probes"]
        ours = [at[f"u{i}"]["velocity"][0] for i in range(len(u))]
        ours += [at[f"v{i}"]["velocity"][1] for i in range(len(v))]
        distance = float(np.nanmax(np.abs(np.array(ours) - [*u, *v])))
        name = f"cavity, Re {reynolds}, {cells}²: farthest from {source}"
        study.checks.append(Check(name, distance, 0, limit))
        velocity, middle = result.field("velocity")[0], slice(cells // 2 - 1, cells // 2 + 1)
        centers = (np.arange(cells) + 0.5) / cells
        lines = [*velocity[:, middle, 0].mean(1), math.nan, *velocity[middle, :, 1].mean(0)]
        study.curves.append(Curve(f"Re {reynolds}", [*centers, math.nan, *centers], lines))
        study.curves.append(Curve(source, [*ref.CAVITY_Y, *ref.CAVITY_X], [*u, *v], True))
    return study


def steady_cylinder(run: Runner, fine: bool) -> Study:
    study = Study("Cylinder at Re 20", ("cells a diameter", "over the reference"))
    across, drags, drops = ([20, 40, 80] if fine else [20]), [], []
    for cells in across:
        refined = [
            f"domain.cells=[{22 * cells}, {41 * cells // 10}]",
            "lattice.velocity=0.05",
        ]
        summary = run("cylinder.yaml", *(refined if cells > 20 else [])).summary
        body, at = summary["obstacles"]["cylinder"], summary["probes"]
        drags.append(body["drag_coefficient"])
        drops.append(at["front"]["pressure"] - at["back"]["pressure"])
    name = f"2D-1, {across[-1]} cells a diameter"
    study.expect_near("2D-1, `cylinder.yaml` as it is: drag", drags[0], ref.STEADY_DRAG, 0.02)
    if fine:
        study.checks.append(Check(f"{name}: drag", drags[-1], *ref.STEADY_DRAG_INTERVAL))
        study.checks.append(
            Check(f"{name}: lift", body["lift_coefficient"], *ref.STEADY_LIFT_INTERVAL)
        )
    study.expect_near(f"{name}: pressure drop", drops[-1], ref.STEADY_PRESSURE_DROP, 0.01)
    study.curves.append(Curve("drag", across, np.array(drags) / ref.STEADY_DRAG))
    study.curves.append(Curve("pressure drop", across, np.array(drops) / ref.STEADY_PRESSURE_DROP))
    study.curves.append(Curve("FeatFlow", across, np.ones(len(across)), True))
    return study


def vortex_street(run: Runner, fine: bool) -> Study:
    study = Study("Cylinder at Re 100", ("t, s", "coefficient"))
    cells, speed, share = (40, 0.02, 0.02) if fine else (20, 0.04, 0.05)
    history = run(
        "vortex_street.yaml",
        f"domain.cells=[{22 * cells}, {41 * cells // 10}]",
        f"lattice.velocity={speed}",
        "output={fields: [], history_steps: 20}",
        "probes=null",
    ).history()
    late = history["time"] > history["time"][-1] - 1
    time = history["time"][late]
    drag, lift = (history[f"obstacles.cylinder.{c}_coefficient"][late] for c in ("drag", "lift"))
    rising = np.flatnonzero((lift[:-1] < 0) & (lift[1:] >= 0))
    crossings = [np.interp(0, lift[i : i + 2], time[i : i + 2]) for i in rising]
    name = f"2D-2, {cells} cells a diameter"
    study.expect_near(f"{name}: peak drag", drag.max(), ref.PEAK_DRAG, share)
    study.expect_near(f"{name}: peak lift", lift.max(), ref.PEAK_LIFT, share)
    study.expect_near(
        f"{name}: Strouhal number", 0.1 / np.diff(crossings).mean(), ref.STROUHAL, 0.02
    )
    study.curves += [Curve("drag", time, drag), Curve("lift", time, lift)]
    peaks = time[[drag.argmax(), lift.argmax()]]
    study.curves.append(Curve("FeatFlow's peaks", peaks, [ref.PEAK_DRAG, ref.PEAK_LIFT], True))
    return study


def cylinder_in_a_duct(run: Runner, fine: bool) -> Study:
    study = Study("Cylinder in a duct at Re 20", ("t, s", "drag coefficient"))
    coarse = ["domain={size: [1.64, 0.41, 0.41], cells: [96, 24, 24]}", "time.steady=3e-3"]
    history = run("cylinder_3d.yaml", "output={fields: []}", *([] if fine else coarse)).history()
    time, drag = history["time"], history["obstacles.cylinder.drag_coefficient"]
    name = f"3D-1Z, {20 if fine else 6} cells a diameter: drag"
    study.expect_near(name, drag[-1], ref.DUCT_DRAG, 0.02)
    study.curves += [Curve("drag", time, drag), Curve("FeatFlow", time[-1:], [ref.DUCT_DRAG], True)]
    return study


def spheres(run: Runner, fine: bool) -> Study:
    study = Study("Array of spheres", ("solid fraction", "drag over Stokes's"), ("linear", "log"))
    side, cells = 1e-3, 48 if fine else 24
    fractions = list(ref.SPHERE_DRAG) if fine else [0.216]
    for tau in (0.7, 1.5, 3) if fine else (0.8, 2):
        drags = []
        for fraction in fractions:
            radius = side * (3 * fraction / (4 * math.pi)) ** (1 / 3)
            summary = run(
                "sphere_packing.yaml",
                f"domain.cells={[cells] * 3}",
                f"lattice.tau={tau}",
                f"obstacles.grain.shape.sphere.radius={radius}",
                "output={fields: []}",
            ).summary
            drags.append(side**3 / (6 * math.pi * radius * summary["permeability"]))
        ratios = np.array(drags) / [ref.SPHERE_DRAG[each] for each in fractions]
        name = f"spheres, {cells}³, tau {tau}: drag over Zick and Homsy's, at worst"
        study.expect_near(name, ratios[np.abs(ratios - 1).argmax()], 1, 0.02)
        study.curves.append(Curve(f"tau {tau}", fractions, drags))
    study.curves.append(tabulated("Zick and Homsy", ref.SPHERE_DRAG))
    return study


def heated_cavity(run: Runner, fine: bool) -> Study:
    study = Study("Heated cavity", ("Rayleigh number", "Nusselt number"), ("log", "log"))
    cells = {1e3: 64, 1e4: 128, 1e5: 192, 1e6: 256} if fine else {1e3: 32, 1e4: 48, 1e5: 80}
    numbers = []
    for rayleigh, count in cells.items():
        summary = run(
            "heated_cavity.yaml",
            f"domain.cells=[{count}, {count}]",
            f"thermal.gravity=[0, {-0.71 * rayleigh}]",
            f"reference.velocity={0.3 * math.sqrt(rayleigh)}",
            "time.end=5",
            "output={fields: []}",
        ).summary
        numbers.append(summary["faces"]["x_min"]["nusselt"])
        name = f"heated cavity, Ra 1e{math.log10(rayleigh):.0f}, {count}²: Nusselt number"
        study.expect_near(name, numbers[-1], ref.NUSSELT[rayleigh], 0.01)
    study.curves.append(Curve("hot wall", list(cells), numbers))
    study.curves.append(tabulated("de Vahl Davis", ref.NUSSELT))
    return study


def turbulence(run: Runner, fine: bool) -> Study:
    study = Study("Taylor-Green vortex at Re 1600", ("t", "dissipation, -dE/dt"))
    cells = 256 if fine else 64
    history = run(
        "taylor_green.yaml",
        f"domain.cells={[cells] * 3}",
        f"output={{fields: [], history_steps: {cells // 4}}}",
    ).history()
    energy = history["kinetic_energy"] / (2 * math.pi) ** 3
    dissipation = -np.gradient(energy, history["time"])
    name = f"Taylor-Green, Re 1600, {cells}³: peak dissipation"
    study.expect_near(name, dissipation.max(), ref.PEAK_DISSIPATION, 0.1)
    study.curves.append(Curve(f"{cells}³, cumulant", history["time"], dissipation))
    times = 0.4 * np.arange(len(ref.DISSIPATION))
    study.curves.append(Curve("van Rees et al., 512³", times, ref.DISSIPATION, True))
    return study


STUDIES: dict[str, Callable[[Runner, bool], Study]] = {
    study.__name__: study
    for study in (
        convergence,
        cavity,
        steady_cylinder,
        vortex_street,
        cylinder_in_a_duct,
        spheres,
        heated_cavity,
        turbulence,
        parts.rotating_cylinder,
        parts.pulled_cylinder,
        parts.pipe,
        parts.graetz,
        parts.conjugate_channel,
        parts.cold_plate,
        parts.sphere,
        parts.square_cylinder,
    )
}
