"""Values along lines."""

import csv
import shutil

import numpy as np
import pytest
from jobs import Case
from programs import BUILD, INPUTS, contents, heat, only_message

AXIS = "lines={axis: {from: [1.2, 2.1, -2.9], to: [2.3, 2.9, -2.3], points: 12}}"


def columns(file):
    with file.open() as text:
        rows = list(csv.DictReader(text))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


def test_a_slanted_line_through_a_linear_profile(tmp_path):
    walls = "boundaries={x_min: {temperature: 10}, x_max: {temperature: 40}}"
    line = "lines={slant: {from: [0.6, 0], to: [0, 0.8]}}"
    heat(INPUTS / "nafems_t4.yaml", tmp_path, walls, line, "domain.cells=[12, 10]", ranks=3)
    found, share = columns(tmp_path / "line_slant.csv"), np.linspace(0, 1, 101)
    assert list(found) == ["distance_along_slant", "x", "y", "temperature"]
    expected = [share, 0.6 - 0.6 * share, 0.8 * share, 40 - 30 * share]
    np.testing.assert_allclose(list(found.values()), expected, atol=1e-5)


def test_a_flow_has_the_values_of_probes_and_none_in_an_obstacle(duct, tmp_path):
    flow = Case("cartwright-lbm", duct, "lines.a={from: [1.2, 0.7, 2.05], to: [0.2, 0.7, 2.05]}")
    probe = flow.run(tmp_path / "one")["probes"]["wake"]
    found = columns(tmp_path / "one/line_a.csv")
    assert [found[f"velocity.{axis}"][0] for axis in "xyz"] == probe["velocity"]
    assert [found[name][0] for name in ("pressure", "temperature")] == [
        probe["pressure"],
        probe["temperature"],
    ]
    depth = 0.33 - abs(found["x"] - 0.85)
    assert np.isnan(found["pressure"][depth > 0.25]).all()
    assert np.isfinite(found["pressure"][depth < 0]).all()
    text = (tmp_path / "one/line_a.csv").read_text()
    assert "\n0.35,0.85,0.7,2.05,,,,,\n" in text
    flow.run(tmp_path / "three", ranks=3)
    assert (tmp_path / "three/line_a.csv").read_text() == text


def test_a_users_solver_has_lines_and_parameters(tmp_path):
    text = "parameters: {n: 5}\ndomain: {size: 1, cells: 1}\ntime: {steps: n}\nslip: none\n"
    (tmp_path / "a.yaml").write_text(text + "lines: {all: {from: 0.25, to: 0.75, points: n}}")
    Case(BUILD / "tests/bin/slips", tmp_path / "a.yaml").run(tmp_path / "run")
    assert list(columns(tmp_path / "run/line_all.csv")["sum"]) == [sum(range(5))] * 5


@pytest.mark.parametrize("option", ["--restart", "--overwrite"])
def test_the_next_run_removes_old_lines_but_no_copy(block, tmp_path, option):
    case, folder = Case("cartwright-heat", block, "checkpoint={}"), tmp_path / "run"
    case.run(folder, AXIS, "time.steps=5")
    shutil.copy(folder / "line_axis.csv", folder / "line_axis_before.csv")
    (folder / "line_new.csv").write_text("distance,x,y,z,temperature\n0,1,2,3,4\n")
    case.run(folder, option, AXIS.replace("axis", "new"), ranks=2)
    case.run(tmp_path / "whole", AXIS.replace("axis", "new"))
    names = {path.name for path in folder.glob("line_*")}
    assert names == {"line_axis_before.csv", "line_new.csv", "line_new.kept.csv"}
    assert contents(folder)["line_new.csv"] == contents(tmp_path / "whole")["line_new.csv"]


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("lines.axis.to.0=9", "lines.axis.to: x = 9"),
        ("lines.axis.to=[1.2, 2.1, -2.9]", "the same point; for one point, use probes"),
        ("lines.axis.points=1", "2 or more"),
        ("lines.axis.from=null", "'from' is missing"),
        (AXIS.replace("axis", "../up"), "becomes the name of a file"),
    ],
)
def test_a_bad_line_gets_one_message(block, tmp_path, word, text):
    result = Case("cartwright-heat", block, AXIS).attempt(tmp_path / "run", word, ranks=2)
    assert result.returncode == 2
    assert text in only_message(result)
