"""Heat in a flow, against closed forms."""

import numpy as np
import pytest
from flows import along, centers, flow
from pytest import approx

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
    run = flow(tmp_path, [40, 40], obstacles=obstacles, thermal={"diffusivity": 0.2}, time=STEADY)
    exact = 2 * np.pi * 0.2 / np.log(18.2 / 6.3)
    assert run.summary["obstacles"]["inner"]["heat_flow"] == approx(exact, rel=5e-3)
    assert run.summary["obstacles"]["outer"]["heat_flow"] == approx(-exact, rel=5e-3)


def test_a_stream_carries_the_inlet_temperature_out(tmp_path):
    run = flow(
        tmp_path,
        [30, 8],
        boundaries={"x_min": {"velocity": ["0.05*y*(8 - y)/16", 0]}, "x_max": {"pressure": 0}},
        thermal={"diffusivity": 0.05, "initial": 20, "boundaries": {"x_min": {"temperature": 80}}},
        time={"steady": 1e-9},
    )
    assert run.field("temperature") == approx(80, abs=0.05)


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
