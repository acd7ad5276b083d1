import io
import re
from pathlib import Path

import numpy as np
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import cartwright as cw

INPUTS = Path(__file__).parents[3] / "inputs"
ROD = {
    "domain": {"size": [1], "cells": np.array([40])},
    "materials": [{"conductivity": np.float32(1), "density": 1, "heat_capacity": 1}],
    "initial": {"temperature": "sin(pi*x)"},
    "boundaries": {"default": {"temperature": 0}},
    "time": {"steps": 200, "step": 1e-4},
    "probes": {"<b>&": (0.5,)},
    "lines": {"rod": {"from": [0], "to": [1], "points": 5}},
    "output": {"history_steps": 50},
}

pytestmark = pytest.mark.usefixtures("folder")


def test_heat_from_a_dict():
    result = cw.run(ROD)
    time = result.history["time"]
    assert result.history["step"].tolist() == [0, 50, 100, 150, 200]
    assert_allclose(
        result.history["probes.<b>&.temperature"], np.exp(-(np.pi**2) * time), rtol=2e-3
    )
    x = (np.arange(40) + 0.5) / 40
    exact = np.sin(np.pi * x) * np.exp(-(np.pi**2) * 0.02)
    assert_allclose(result.fields["temperature"], exact, rtol=1e-3)
    assert result.lines["rod"]["temperature"][2] == result.history["probes.<b>&.temperature"][-1]
    assert result.summary["ranks"] == cw.ranks()
    with pytest.raises(KeyError, match="did you mean 'temperature'"):
        result.fields["temprature"]


def test_flow_from_a_file():
    changes = {"acceleration": [4, 0], "time.steady": 1e-6, "probes": None}
    result = cw.run(INPUTS / "channel.yaml", set=changes, output="run", comm=MPI.COMM_WORLD)
    velocity, y = result.fields["velocity"], (np.arange(32) + 0.5) / 32
    assert velocity.shape[:2] == (32, 8)
    assert_allclose(velocity[:, 3, 0], 2 * y * (1 - y), atol=1e-3)
    assert result.summary["probes"] == {}


def test_own_equations_from_a_dict():
    case = {
        "domain": {"size": [1], "cells": [12]},
        "fields": {"u": {"initial": "x"}},
        "rates": {"u": "-u"},
        "time": {"end": 1, "step": 0.05, "scheme": "rk4"},
    }
    assert_allclose(cw.run(case).fields["u"], (np.arange(12) + 0.5) / 12 / np.e, rtol=1e-6)


def test_no_run_replaces_another_unasked():
    first, second = cw.run(ROD), cw.run(ROD, set={"time.steps": 3})
    assert (first.folder.name, second.folder.name) == ("case", "case-2")
    with pytest.raises(cw.InputError, match="add overwrite=True to replace them"):
        cw.run(ROD, output=first.folder)
    kept = cw.Result(first.folder).fields["temperature"]
    assert (
        cw.run(ROD, set={"time.steps": 5}, output=first.folder, overwrite=True).summary["steps"]
        == 5
    )
    assert_array_equal(first.fields["temperature"], kept)


def test_a_large_snapshot_that_was_replaced_is_not_read(monkeypatch):
    monkeypatch.setattr("cartwright._results.BYTES_READ_AT_ONCE", 0)
    first = cw.run(ROD, output="run")
    second = cw.run(ROD, set={"initial.temperature": 0}, output="run", overwrite=True)
    assert_array_equal(second.fields["temperature"], np.zeros(40))
    with pytest.raises(cw.Error, match="was replaced"):
        first.fields["temperature"]


def test_a_restart_gives_the_same_bits():
    cw.run(ROD, set={"time.steps": 70, "checkpoint.every_steps": 70}, output="run")
    restarted = cw.run(ROD, output="run", restart=True)
    assert restarted.summary["first_step"] == 70
    assert_array_equal(restarted.fields["temperature"], cw.run(ROD).fields["temperature"])


def test_a_result_in_a_notebook():
    result = cw.run(ROD, output="<i>")
    page = result._repr_html_()
    assert "probes.&lt;b&gt;&amp;.temperature" in page
    assert set(re.findall(r"<(\w+)", page)) == {"p", "img", "table", "tr", "th", "td"}
    assert len(Image.open(io.BytesIO(result._repr_png_())).convert("RGB").getcolors(10**6)) > 20


@pytest.mark.parametrize(
    ("case", "options", "kind", "words"),
    [
        (ROD | {"bondaries": {}}, {}, cw.InputError, "'boundaries'"),
        (ROD, {"set": {"time.steps": -1}}, cw.InputError, "time.steps"),
        (ROD, {"set": {"source": lambda x: x}}, TypeError, "as a text"),
        (ROD, {"program": "flow"}, cw.InputError, "materials"),
        (ROD, {"program": "haet"}, cw.InputError, "'heat'"),
        (ROD, {"restart": True}, cw.InputError, "output="),
        ("missing.yaml", {}, cw.InputError, "missing.yaml"),
        (3, {}, TypeError, "a file or a dict"),
    ],
)
def test_a_bad_case_leaves_nothing(folder, case, options, kind, words):
    with pytest.raises(kind, match=re.escape(words)):
        cw.run(case, **options)
    MPI.COMM_WORLD.Barrier()
    assert list(folder.glob("output/*")) == []
