"""Cases that lie off the grid lines and between the steps, with default settings."""

import csv
import json
import random
import signal
from pathlib import Path

import pytest
from flows import box_triangles, write_stl
from jobs import Case, ending_of, results, send, wait_for_change
from programs import INPUTS, heat, launch, only_message, settings

CASES = Path(__file__).parent / "heat_cases"
IMPLICIT = "time.scheme=implicit"


def probes_of(summary):
    return {name: probe["temperature"] for name, probe in summary["probes"].items()}


def flows_of(summary):
    return {name: face["heat_flow"] for name, face in summary["faces"].items()}


def history_of(folder, column):
    with (folder / "history.csv").open() as file:
        return [float(row[column]) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("name", "words", "right"),
    [
        ("burst", [], 20 + 2e7 / (2300 * 880)),
        ("burst", ["source=if(t > 100 and t < 102, 1e7, 0)", IMPLICIT], 20 + 2e7 / (2300 * 880)),
        ("pulse", [], 10),
        ("pulse", ["source=(t > 5 and t < 5.01)*2e9"], 10),
        ("pulsed_flux", [], 100),
        ("pulsed_flux", ["time.steps=7"], 100),
        ("huge_step", [], 50),
        ("thin_layer", [], 1e5 * (0.0099 / 400 + 1e-4)),
        ("thinner_layer", [], 6.5e5 * (0.00495 / 200 + 5e-5 / 4)),
    ],
)
def test_a_temperature_with_a_closed_form(tmp_path, name, words, right):
    (reading,) = probes_of(heat(CASES / f"{name}.yaml", tmp_path, *words, ranks=2)).values()
    assert reading == pytest.approx(right, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "cells", "watts"),
    [*(("narrow_heater", [n, n], 100) for n in (100, 101, 128)), ("die", [64, 64, 20], 65)],
)
def test_a_source_delivers_its_power_and_the_plan_says_so(tmp_path, name, cells, watts):
    case = Case("cartwright-heat", CASES / f"{name}.yaml", f"domain.cells={cells}")
    assert f" {watts} W in all" in case.attempt(tmp_path).stdout
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert sum(flows_of(summary).values()) == pytest.approx(-watts, rel=1e-6)


def test_fins_that_are_thinner_than_a_cell_conduct(tmp_path):
    coarse = heat(CASES / "thin_fins.yaml", tmp_path / "coarse")
    on_the_lines = heat(CASES / "thin_fins.yaml", tmp_path / "fine", "domain.cells=[512,256]")
    assert flows_of(coarse) == pytest.approx(flows_of(on_the_lines), rel=0.05)


def test_heat_passes_an_almost_perfect_insulator(tmp_path):
    flows = flows_of(heat(CASES / "insulating_layer.yaml", tmp_path))
    assert [flows["x_min"], flows["x_max"]] == pytest.approx([1e-11, -1e-11], rel=1e-6, abs=0)


def test_the_flows_balance_around_spheres_that_conduct_a_million_times_better(tmp_path):
    draw = random.Random(5).random
    centers = [[draw(), draw(), draw()] for _ in range(12)]
    balls = [
        {"conductivity": 1e3, "shape": {"sphere": {"center": at, "radius": 0.13}}} for at in centers
    ]
    words = [f"materials={[{'conductivity': 1e-3}, *balls]}", "domain.cells=[24,24,24]"]
    flows = flows_of(heat(CASES / "insulating_layer.yaml", tmp_path, *words, "time.steady=1e-5"))
    assert flows["x_min"] == pytest.approx(-flows["x_max"], rel=1e-5)


@pytest.mark.parametrize("words", [[], ["time.steps=100"], ["time.step=0.03", "time.end=1"]])
def test_a_quench_stays_within_its_temperatures(tmp_path, words):
    heat(CASES / "quench.yaml", tmp_path, *words)
    center = history_of(tmp_path, "probes.c.temperature")
    assert len(center) > 30
    assert 20 - 1e-12 <= min(center) <= max(center) <= 900 + 1e-12
    assert center[-1] == pytest.approx(20, abs=0.1)


def test_the_roof_of_iso_10211(tmp_path):
    summary = heat(CASES / "roof.yaml", tmp_path, ranks=2)
    published = [7.1, 0.8, 7.9, 6.3, 0.8, 16.4, 16.3, 16.8, 18.3]
    assert list(probes_of(summary).values()) == pytest.approx(published, abs=0.1)
    assert flows_of(summary)["y_min"] == pytest.approx(9.5, abs=0.1)


def test_probes_do_not_depend_on_the_order_of_the_axes(tmp_path):
    def readings(turn):
        def turned(*values):
            return list(values[turn:] + values[:turn])

        x, y, z = ("xyz", "zxy")[turn]
        box = {"min": turned(-2e-3, 0.049, 0.0235), "max": turned(0.0187, 0.0975, 0.0533)}
        ball = {"center": turned(0.0339, 0.0449, 0.0091), "radius": 0.0076}
        points = [(0, 0, 0.0317), (0.036, 0.0586, 0.0503), (0.0242, 0.0393, 0.0251)]
        case = {
            "domain": {
                "size": turned(0.036, 0.095, 0.0575),
                "cells": turned(6, 10, 9),
                "periodic": [x, y],
            },
            "materials": [
                {"conductivity": 0.2},
                {"conductivity": 9, "shape": {"box": box}},
                {"conductivity": 3.3, "shape": {"sphere": ball}},
            ],
            "boundaries": {
                f"{z}_min": {"temperature": 58.7},
                f"{z}_max": {"convection": {"coefficient": 3510, "ambient": 82.1}},
            },
            "time": {"steady": 1e-11},
            "probes": {f"p{i}": turned(*point) for i, point in enumerate(points)},
        }
        (tmp_path / "case.yaml").write_text(json.dumps(case))
        return probes_of(heat(tmp_path / "case.yaml", tmp_path / str(turn)))

    assert readings(1) == pytest.approx(readings(0), abs=1e-3)


def test_a_first_material_with_nothing_left_is_refused(tmp_path):
    write_stl(tmp_path / "in_mm.stl", box_triangles([0, 0, 0], [5, 5, 5]))
    erased = settings(f"materials.1.shape={{stl: {{file: {tmp_path / 'in_mm.stl'}}}}}")
    case = CASES / "insulating_layer.yaml"
    result = launch("cartwright-heat", case, "--output", tmp_path / "run", *erased, ranks=2)
    assert result.returncode == 2
    assert "materials[0]" in only_message(result)
    assert "a scale of 0.001" in only_message(result)


def test_steps_that_choose_their_size_are_the_same_on_any_ranks_and_after_a_restart(
    block, tmp_path
):
    case = Case("cartwright-heat", block, "time={scheme: implicit, end: 0.06}", "checkpoint={}")
    every = "output.every=0.02"
    case.run(tmp_path / "whole", every)
    assert {0, 0.02, 0.04, 0.06} < set(history_of(tmp_path / "whole", "time"))
    assert len(list((tmp_path / "whole").glob("*.hdf"))) == 4
    case.run(tmp_path / "parts", every, "time.end=0.04", ranks=3)
    case.run(tmp_path / "parts", every, "--restart", ranks=2)
    assert results(tmp_path / "parts") == results(tmp_path / "whole")


def test_a_signal_amid_implicit_steps_leaves_the_last_whole_one(tmp_path):
    words = ["domain.cells=[48,48,48]", "time={scheme: implicit, step: 1, steps: 1e9}"]
    case = Case("cartwright-heat", INPUTS / "cooling_cube.yaml", *words, "checkpoint={}")
    with case.running(tmp_path / "run", ranks=2) as job:
        wait_for_change(job, tmp_path / "run/history.csv")
        send(signal.SIGUSR1, job.pid)
        assert ending_of(job).returncode == 0
    stopped = json.loads((tmp_path / "run/summary.json").read_text())
    last = f"time.steps={stopped['steps'] + 1}"
    case.run(tmp_path / "run", "--restart", last)
    case.run(tmp_path / "whole", last)
    assert results(tmp_path / "run") == results(tmp_path / "whole")
