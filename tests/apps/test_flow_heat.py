"""Heat in a flow, against closed forms."""

import numpy as np
import pytest
from flows import CASES, along, centers, flow, refusal
from programs import lbm
from pytest import approx
from runs import Result

STEADY = {"steady": 1e-11, "steps": 200_000}
FLUID = {"density": 2, "viscosity": 0.1}


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(
    ("hot", "flux"),
    [
        ({"temperature": 330}, 0.3 * 30 / 5),
        ({"flux": 0.7}, 0.7),
        ({"convection": {"coefficient": 0.5, "ambient": 330}}, 30 / (5 / 0.3 + 1 / 0.5)),
    ],
)
def test_conduction_through_still_fluid(tmp_path, count, hot, flux):
    walls = {"y_min": hot, "y_max": {"temperature": 300}}
    thermal = {"diffusivity": 0.05, "heat_capacity": 3, "initial": 310, "boundaries": walls}
    sections = {"fluid": FLUID, "thermal": thermal, "probes": {"wall": [1, 0, 1][:count]}}
    run = flow(tmp_path, [4, 10, 3][:count], spacing=0.5, time=STEADY, **sections)
    exact = 300 + flux / 0.3 * (5 - centers(10, 0.5))
    assert run.field("temperature")[0, :, 1] == approx(exact, abs=1e-6)
    area = 2 if count == 2 else 3
    flows = [run.summary["faces"][face]["heat_flow"] for face in ("y_min", "y_max", "x_min")]
    assert flows == approx([flux * area, -flux * area, 0], abs=1e-6)
    assert run.summary["probes"]["wall"]["temperature"] == approx(300 + flux / 0.3 * 5, abs=1e-4)


@pytest.mark.parametrize("precision", ["double", "float"])
@pytest.mark.parametrize(("stencil", "axis"), [("D2Q9", 0), ("D3Q19", 2), ("D3Q27", 1)])
def test_a_wave_drifts_and_decays(tmp_path, stencil, axis, precision):
    count = int(stencil[1])
    run = flow(
        tmp_path,
        [64 if each == axis else 2 for each in range(count)],
        periodic="xyz"[:count],
        lattice={"stencil": stencil, "tau": 0.8, "precision": precision},
        initial={"velocity": along(axis, 0.03, count)},
        thermal={"diffusivity": 0.1, "initial": f"293 + sin(2*pi*{'xyz'[axis]}/64)"},
        time={"steps": 501},
    )
    k = 2 * np.pi / 64
    exact = 293 + np.exp(-0.1 * k**2 * 501) * np.sin(k * (centers(64) - 0.03 * 501))
    line = np.moveaxis(run.field("temperature"), 2 - axis, 0)[:, 0, 0]
    assert line == approx(exact, abs=3e-3)


def test_conduction_between_two_cylinders(tmp_path):
    distance = "sqrt((x - 20)^2 + (y - 20)^2)"
    obstacles = {
        "inner": {"shape": {"where": f"{distance} < 6.3"}, "temperature": 1},
        "outer": {"shape": {"where": f"{distance} > 18.2"}, "temperature": 0},
    }
    thermal = {"diffusivity": 0.2, "heat_capacity": 1}
    run = flow(tmp_path, [40, 40], obstacles=obstacles, thermal=thermal, time=STEADY)
    exact = 2 * np.pi * 0.2 / np.log(18.2 / 6.3)
    assert run.summary["obstacles"]["inner"]["heat_flow"] == approx(exact, rel=5e-3)
    assert run.summary["obstacles"]["outer"]["heat_flow"] == approx(-exact, rel=5e-3)


def past_a_ball(folder, count, thermal, steps, **ball):
    ball["shape"] = {"sphere": {"center": [8.6, 6.2, 3][:count], "radius": 3.4}}
    boundaries = {"x_min": {"velocity": along(0, 0.05, count)}, "x_max": {"pressure": 0}}
    thermal |= {"diffusivity": 0.02, "heat_capacity": 1}
    sections = {"boundaries": boundaries, "obstacles": {"ball": ball}, "thermal": thermal}
    run = flow(folder, [30, 14, 5][:count], time={"steps": steps}, **sections)
    return run.summary, run.field("temperature")[run.field("solid") == 0]


@pytest.mark.parametrize("count", [2, 3])
def test_a_stream_carries_the_inlet_temperature_everywhere(tmp_path, count):
    thermal = {"initial": 20, "boundaries": {"x_min": {"temperature": 80}}}
    assert past_a_ball(tmp_path, count, thermal, 20_000)[1] == approx(80, abs=1e-6)


def test_the_steady_state_forgets_the_initial_temperature(tmp_path):
    convection = {"convection": {"coefficient": 0.1, "ambient": 302}}
    walls = {"x_min": {"temperature": 300}, "y_min": {"temperature": 301}, "y_max": convection}
    (cold, from_cold), (warm, from_warm) = (
        past_a_ball(
            tmp_path / str(t), 2, {"initial": t, "boundaries": walls}, 9000, temperature=299
        )
        for t in (0, 300)
    )
    assert from_cold == approx(from_warm, abs=1e-6)
    assert 299 < from_cold.min() < from_cold.max() < 302
    for group, name in [("faces", "y_min"), ("faces", "y_max"), ("obstacles", "ball")]:
        assert cold[group][name]["heat_flow"] == approx(warm[group][name]["heat_flow"], rel=1e-5)


@pytest.mark.parametrize("inlet", ["{velocity: [0.02, 0]}", "{pressure: 1}"])
def test_fluid_enters_at_the_initial_temperature(tmp_path, inlet):
    def run(name, *given):
        heated = "thermal={diffusivity: 1e-4, initial: 20, boundaries: {y_min: {temperature: 80}}}"
        words = [heated, f"boundaries.x_min={inlet}", "probes.outlet=[0.4, 0.05]", *given]
        probes = lbm(CASES / "stream.yaml", tmp_path / name, *words)["probes"]
        return probes["inlet"]["temperature"], probes["outlet"]["temperature"]

    # A face with a temperature also conducts some of the wall's heat back out.
    given = run("given", "thermal.boundaries.x_min.temperature=20")
    assert run("default") == approx(given, rel=0.03)
    assert given[1] < 70


def test_water_past_a_hot_pin_stays_within_its_bounds(tmp_path):
    lbm(CASES / "hot_pin.yaml", tmp_path, "time={steps: 9000}", "output.every_steps=500")
    for temperature in Result(tmp_path).fields("temperature"):
        assert 20 - 1e-10 <= temperature.min() <= temperature.max() <= 60


def test_an_opening_at_rest_cools_nothing(tmp_path):
    heated = "thermal={diffusivity: 0.01, initial: 20, boundaries: {y_min: {temperature: 80}}}"
    summary = lbm(CASES / "open_tank.yaml", tmp_path, heated, "domain.cells=[20, 20]")
    assert summary["probes"]["top"]["temperature"] == approx(80, abs=1e-3)


def test_watts_need_the_heat_capacity(tmp_path):
    assert "thermal.heat_capacity" in refusal("heated_water")
    case = CASES / "heated_water.yaml"
    water = lbm(case, tmp_path / "water", "thermal.heat_capacity=4180")
    assert water["probes"]["hot"]["temperature"] == approx(20 + 10 / (4.18e6 * 1.43e-7))
    plain = lbm(case, tmp_path / "plain", "thermal.boundaries.x_min={temperature: 30}")
    assert plain["faces"]["x_min"] == {"nusselt": approx(1)}


@pytest.mark.parametrize("diffusivity", [1e-3, 0.01, 0.3, 3, 30])
@pytest.mark.parametrize("hot", [{"temperature": 1}, {"flux": 1}])
def test_a_sudden_start_is_no_runaway(tmp_path, diffusivity, hot):
    thermal = {"diffusivity": diffusivity, "heat_capacity": 1, "boundaries": {"default": hot}}
    sections = {"thermal": thermal, "time": {"steps": 60}, "output": {"history_steps": 1}}
    assert flow(tmp_path, [7, 7, 7], **sections).field("temperature").mean() > 0


def test_the_heat_of_a_stirred_box_balances(tmp_path):
    walls = {"x_min": {"temperature": 301}, "x_max": {"temperature": 300}}
    faces = flow(
        tmp_path,
        [32, 32],
        boundaries={"y_max": {"wall": {"velocity": ["0.05*sin(pi*x/32)", 0]}}},
        obstacles={"ball": {"shape": {"sphere": {"center": [13.8, 17.5], "radius": 5.4}}}},
        thermal={"diffusivity": 0.05, "heat_capacity": 1, "boundaries": walls},
        time={"steps": 50_000},
    ).summary["faces"]
    assert faces["x_min"]["heat_flow"] == approx(-faces["x_max"]["heat_flow"], rel=1e-4)


@pytest.mark.parametrize(("rayleigh", "grows"), [(1680, False), (1740, True)])
def test_convection_sets_in_at_the_rayleigh_number_1708(tmp_path, rayleigh, grows):
    thermal = {
        "diffusivity": 0.1,
        "expansion": 1,
        "gravity": [0, -rayleigh * 0.01 / 32**3],
        "initial": "1 - y/32 + 1e-3*sin(pi*y/32)*cos(pi*x/32)",
        "boundaries": {"y_min": {"temperature": 1}, "y_max": {"temperature": 0}},
    }
    run = flow(tmp_path, [64, 32], periodic="x", thermal=thermal, time={"steps": 40_000})
    energy = run.history()["kinetic_energy"]
    assert (energy[-1] > energy[-100]) == grows


def test_buoyancy_feeds_no_swing_from_step_to_step(tmp_path):
    """Rayleigh-Benard rolls at Ra 5000. Clever and Busse (1974) give Nu = 2.116."""
    walls = {"y_min": {"temperature": 1}, "y_max": {"temperature": 0}}
    start = "1 - y + 0.01*sin(pi*x)*sin(pi*y) + 0.01*sin(16*pi*y)"
    thermal = {"diffusivity": 0.01678, "expansion": 1, "gravity": [0, -1], "initial": start}
    run = flow(
        tmp_path,
        [32, 16],
        spacing=1 / 16,
        periodic="x",
        fluid={"density": 1, "viscosity": 0.01192},
        lattice={"velocity": 0.15},
        reference={"velocity": 1, "length": 1},
        thermal=thermal | {"boundaries": walls},
        time={"steps": 50_000},
    )
    assert run.summary["faces"]["y_min"]["nusselt"] == approx(2.116, rel=0.02)
