"""Heat that passes between a flow and the solids in it."""

import numpy as np
import pytest
from flows import CASES, flow, refusal
from programs import launch, only_message, settings
from pytest import approx

METAL = {"conductivity": 200, "density": 2, "heat_capacity": 0.3}


def box(low, high):
    return {"box": {"min": low, "max": high}}


def ball(random, cells):
    center = [float(random.uniform(0.3, 0.7) * n) for n in cells]
    return {"sphere": {"center": center, "radius": float(random.uniform(1.5, 3))}}


@pytest.mark.parametrize("seed", range(8))
def test_no_temperature_leaves_its_bounds(tmp_path, seed):
    random = np.random.default_rng(seed)
    cells = [[48, 20], [24, 12, 11]][seed % 2]
    peclet = [1000, 1000, 30, 1][seed // 2]
    inlet = {"flow_rate": 0.04 * np.prod(cells[1:])}
    run = flow(
        tmp_path,
        cells,
        fluid={"density": 1, "viscosity": 0.004},
        lattice={"tau": 0.512, "precision": ["double", "float"][seed // 4]},
        boundaries={"x_min": inlet, "x_max": {"pressure": 0}},
        obstacles={
            "hot": {"shape": ball(random, cells), "temperature": 60},
            "metal": {"shape": ball(random, cells)} | METAL,
            "plain": {"shape": ball(random, cells)},
        },
        thermal={
            "diffusivity": 0.08 / peclet,
            "heat_capacity": 1,
            "initial": "20 + 40*(sin(x)*sin(2*y) > 0)",
            "boundaries": {"x_min": {"temperature": "20 + 40*(y > 5.3)"}},
        },
        time={"steps": 1500, "ramp": 200},
        output={"every_steps": 37, "fields": ["temperature"]},
    )
    for temperature in run.fields("temperature"):
        assert 20 - 1e-10 <= temperature.min() < temperature.max() <= 60 + 1e-10


@pytest.mark.parametrize("seed", range(4))
def test_a_stirred_box_keeps_its_heat(tmp_path, seed):
    random = np.random.default_rng(seed)
    cells = [[30, 26], [16, 15, 14]][seed % 2]
    count = len(cells)
    run = flow(
        tmp_path,
        cells,
        ranks=1 + seed // 2,
        boundaries={"y_max": {"wall": {"velocity": [0.08, 0, 0][:count]}}},
        obstacles={
            "heater": {"shape": ball(random, cells), "power": 0.7} | METAL,
            "stand": {"shape": box([2.3, 0, 0][:count], [9.4, 3.2, 7.7][:count])} | METAL,
            "plain": {"shape": box([11.2, 0, 0][:count], [13.4, 2.6, 20][:count])},
        },
        thermal={
            "diffusivity": float(10 ** random.uniform(-3, -1)),
            "heat_capacity": 3,
            "initial": "5 + sin(x)",
            "boundaries": {"x_min": {"flux": 0.01}},
        },
        time={"steps": 703},
        output={"history_steps": 47},
    )
    history = run.history()
    gained = history["stored_heat"] - history["stored_heat"][0]
    assert gained == approx((0.7 + 0.01 * np.prod(cells[1:])) * history["time"], rel=1e-10)


def test_layers_of_fluid_and_solids_with_a_contact(tmp_path):
    summary = flow(
        tmp_path,
        [3, 20],
        periodic="x",
        obstacles={
            "heater": {"shape": box([0, 0], [3, 3.3]), "conductivity": 40, "power": 6},
            "plate": {"shape": box([0, 0], [3, 8.6]), "conductivity": [1, 5]},
        },
        contacts=[{"between": ["heater", "plate"], "resistance": 0.7}],
        thermal={
            "diffusivity": 0.25,
            "heat_capacity": 2,
            "boundaries": {"y_max": {"temperature": 10}},
        },
        time={"steady": 1e-7},
        probes={"wetted": [1, 8.6], "inside": [1, 5.6]},
    ).summary
    wetted = 10 + 2 * 11.4 / 0.5
    assert summary["probes"]["wetted"]["temperature"] == approx(wetted, rel=1e-5)
    assert summary["probes"]["inside"]["temperature"] == approx(wetted + 2 * 3 / 5, rel=1e-5)
    hottest = wetted + 2 * (5.3 / 5 + 0.7 + 3.3 / 40 / 2)
    assert summary["obstacles"]["heater"]["max_temperature"] == approx(hottest, rel=1e-3)
    assert summary["faces"]["y_max"]["heat_flow"] == approx(-6, rel=1e-5)


def test_a_hot_solid_touches_a_cold_fluid(tmp_path):
    """Two half spaces meet at the mean of their temperatures, weighed by sqrt(k rho c)."""
    metal = {"conductivity": 0.8, "density": 4, "heat_capacity": 2}
    summary = flow(
        tmp_path,
        [200, 2],
        periodic="y",
        obstacles={"metal": {"shape": box([0, 0], [120, 2])} | metal},
        thermal={"diffusivity": 0.02, "heat_capacity": 5, "initial": "100*(x < 120)"},
        time={"steps": 5000},
        probes={"surface": [120, 1]},
    ).summary
    weights = np.sqrt([0.8 * 8, 0.1 * 5])
    exact = 100 * weights[0] / weights.sum()
    assert summary["probes"]["surface"]["temperature"] == approx(exact, rel=5e-3)


def test_a_steady_run_does_not_wait_for_a_solid(tmp_path):
    def run(density):
        block = {"shape": box([8.2, 0], [17.7, 4.4]), "power": 1} | METAL | {"density": density}
        return flow(
            tmp_path / str(density),
            [30, 12],
            boundaries={"x_min": {"flow_rate": 0.3}, "x_max": {"pressure": 0}},
            obstacles={"block": block},
            thermal={"diffusivity": 0.02, "heat_capacity": 1},
            time={"steady": 1e-5},
        ).summary

    light, heavy = run(1), run(1e6)
    assert heavy["steps"] < 1.5 * light["steps"]
    for summary in (light, heavy):
        assert summary["faces"]["x_max"]["bulk_temperature"] == approx(1 / 0.3, rel=1e-4)


@pytest.mark.parametrize(
    ("assignments", "parts"),
    [
        (["thermal.conductivity=0.6"], ["the conductivity over the density"]),
        (
            [
                "obstacles.c={conductivity: 1, power: 1}",
                "obstacles.c.shape.sphere={center: [0.2, 0.05], radius: 0.01}",
            ],
            ["obstacles.c.power", "list it first"],
        ),
        (
            ["contacts=[{between: [b, c], resistance: 1}]"],
            ["contacts[0]", "give 'b' a conductivity"],
        ),
        (["obstacles.b.power=1"], ["obstacles.b.power", "give it a conductivity"]),
        (["obstacles.b.conductivity=1", "thermal=null"], ["obstacles.b.conductivity", "thermal"]),
        (["obstacles.b.conductivity=1", "time={end: 1}"], ["obstacles.b", "a density and a heat_"]),
        (["obstacles.b.conductivity=1+T"], ["obstacles.b.conductivity"]),
        (["obstacles.b.conductivity=1", "obstacles.b.temperature=1"], ["take one out"]),
        (["obstacles.b.conductivity=1", "thermal.heat_capacity=null"], ["thermal.heat_capacity"]),
        (["obstacles.b.conductivity=1", "obstacles.b.power=x"], ["obstacles.b.power", "no x, y"]),
        (
            ["obstacles.b.conductivity=1", "contacts=[{between: [b, c], resistance: 1}]"],
            ["contacts[0]", "'c'", "the solids are b"],
        ),
    ],
)
def test_bad_solids(assignments, parts):
    common = [
        "obstacles.b.shape.sphere={center: [0.2, 0.05], radius: 0.02}",
        "thermal={diffusivity: 1e-4, heat_capacity: 1}",
        "time={steady: 1e-3}",
    ]
    message = refusal("stream", *common, *assignments, ranks=2)
    assert all(part in message for part in parts), message


def test_a_part_whose_heat_has_no_way_out(tmp_path):
    given = settings(
        "thermal={diffusivity: 1e-4, heat_capacity: 1}",
        "obstacles.chip={conductivity: 1, power: 1}",
        "obstacles.chip.shape.box={min: [0.1, 0], max: [0.2, 0.01]}",
        "obstacles.lid.shape.box={min: [0.05, 0], max: [0.25, 0.03]}",
    )
    result = launch("cartwright-lbm", CASES / "stream.yaml", "--output", tmp_path, *given, ranks=2)
    assert result.returncode == 2
    assert "the heat of 'chip' has no way out" in only_message(result)
