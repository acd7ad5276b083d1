"""The ready cases against published values and closed forms."""

import math

import pytest
from programs import INPUTS, heat


def test_nafems_t3(tmp_path):
    summary = heat(INPUTS / "nafems_t3.yaml", tmp_path, ranks=2)
    assert summary["time"] == 32
    assert summary["probes"]["B"]["temperature"] == pytest.approx(36.603, abs=0.02)


def test_nafems_t4_on_any_process_grid(tmp_path):
    one = heat(INPUTS / "nafems_t4.yaml", tmp_path / "1")
    assert one["converged"]
    assert one["probes"]["E"]["temperature"] == pytest.approx(18.254, abs=0.02)
    flows = [face["heat_flow"] for face in one["faces"].values()]
    assert abs(sum(flows)) < 1e-7 * max(flows)
    four = heat(INPUTS / "nafems_t4.yaml", tmp_path / "4", "parallel.dims=[4,1]", ranks=4)
    assert four["mapping"]["dims"] == [4, 1]
    assert (four["faces"], four["probes"]) == (one["faces"], one["probes"])


def test_cooling_cube(tmp_path):
    summary = heat(INPUTS / "cooling_cube.yaml", tmp_path, "domain.cells=[49,49,49]", ranks=2)
    rate = 3 * math.pi**2 * 400 / (8960 * 385) / 0.1**2
    exact = 100 * math.exp(-rate * summary["time"])
    assert exact < 90
    assert summary["probes"]["center"]["temperature"] == pytest.approx(exact, rel=3e-4)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["history.csv", "summary.json"]


def test_the_heat_sink_gives_off_the_power_of_its_chip(tmp_path):
    summary = heat(INPUTS / "heat_sink.yaml", tmp_path, "domain.cells=[128,64]", ranks=2)
    watts_per_meter = sum(face["heat_flow"] for face in summary["faces"].values())
    assert 0.05 * watts_per_meter == pytest.approx(-40, rel=1e-6)


def test_stepping_stops_at_the_steady_state_and_says_when_it_did_not(tmp_path):
    case = [INPUTS / "nafems_t4.yaml"]
    coarse = "domain.cells=[6,10]"
    solved = heat(*case, tmp_path / "solved", coarse)
    stepped = heat(*case, tmp_path / "stepped", coarse, "time.end=1e9")
    assert stepped["converged"]
    assert stepped["time"] < 1e6
    assert stepped["probes"]["E"] == pytest.approx(solved["probes"]["E"], abs=1e-6)
    early = heat(*case, tmp_path / "early", coarse, "time.steps=150")
    assert (early["converged"], early["steps"]) == (False, 150)
