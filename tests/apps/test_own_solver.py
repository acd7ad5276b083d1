"""A user's solver on the installed driver gets all that our own programs have."""

import json
import shutil
import signal
import subprocess

import jsonschema
import numpy as np
import pytest
import yaml
from jobs import Case, results, wait_until
from programs import BUILD, ROOT, launch, read_field

EXAMPLE = ROOT / "apps/examples/own_solver"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    source = shutil.copytree(EXAMPLE, folder / "my solver")
    for arguments in (
        ["--install", BUILD, "--prefix", folder / "prefix"],
        ["-S", source, "-B", folder, "-GNinja", f"-DCMAKE_PREFIX_PATH={folder / 'prefix'}"],
        ["--build", folder],
    ):
        subprocess.run(["cmake", *arguments], check=True, timeout=900)
    return folder / "own_solver"


@pytest.fixture
def fisher(program):
    return Case(program, EXAMPLE / "case.yaml")


def test_it_is_short():
    assert sum(len(path.read_text().splitlines()) for path in EXAMPLE.iterdir()) <= 100


def test_a_wave_fades_as_the_closed_form_says(fisher, tmp_path):
    wave = ["growth=null", "initial=sin(pi*y/100)", "checkpoint=null"]
    summary = fisher.run(tmp_path, *wave, ranks=2)
    left = np.exp(-((np.pi / 100) ** 2) * summary["time"])
    assert summary["time"] == pytest.approx(40, abs=0.05)
    assert summary["probes"]["village"]["density"] == pytest.approx(left / np.sqrt(2), rel=1e-4)
    assert summary["population"] == pytest.approx(left * 1e4 / np.pi, rel=1e-4)
    field = read_field(tmp_path / f"fields_{summary['steps']:08}.hdf", "density")
    expected = {"min": field.min(), "max": field.max(), "mean": field.mean()}
    assert summary["fields"]["density"] == pytest.approx(expected, rel=1e-12)
    assert len(list(tmp_path.glob("fields_*.png"))) == 5


def test_a_restart_on_other_ranks_gives_the_same_bits(fisher, tmp_path):
    whole = fisher.run(tmp_path / "whole", "output.history_steps=85")
    fisher.run(tmp_path / "parts", "output.history_steps=85", "time.steps=340", ranks=2)
    parts = fisher.run(tmp_path / "parts", "output.history_steps=85", "--restart", ranks=3)
    assert (parts["first_step"], parts["ranks"]) == (340, 3)
    assert parts["probes"] == whole["probes"]
    assert results(tmp_path / "parts") == results(tmp_path / "whole")
    refused = fisher.attempt(tmp_path / "parts", "--restart", "growth=0.6")
    assert "growth: the checkpoint was written with 0.5, not 0.6" in refused.stderr


def test_a_signal_stops_it_with_a_checkpoint(fisher, tmp_path):
    with fisher.running(tmp_path, "time.end=1e9", "output.every=null") as job:
        wait_until((tmp_path / "checkpoint.h5").exists)
        job.send_signal(signal.SIGUSR1)
        assert job.wait(60) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["stopped_by"] == "SIGUSR1"
    more = fisher.run(tmp_path, "--restart", "time.end=null", f"time.steps={summary['steps'] + 1}")
    assert more["first_step"] == summary["steps"]


@pytest.mark.parametrize(
    ("word", "status", "text"),
    [
        ("grwoth=1", 2, "unknown key 'grwoth'; did you mean 'growth'"),
        ("diffusivity=null", 2, "case.yaml:1: the key 'diffusivity' is missing"),
        ("diffusivity=-1", 2, "diffusivity: expected a positive number"),
        ("diffusivity=[1]", 2, "diffusivity: expected a single value, not a list"),
        ("initial=log(x - 1)", 2, "initial: "),
        ("time.steady=1e-3", 2, "unknown key 'steady'"),
        ("initial=-1e3", 1, "the field 'density' is not finite"),
    ],
)
def test_a_mistake_gets_one_message(fisher, tmp_path, word, status, text):
    result = fisher.attempt(tmp_path, word, ranks=2)
    assert (result.returncode, result.stderr.count("own_solver: ")) == (status, 1)
    assert text in result.stderr


def test_a_check_and_the_keys(fisher, program, tmp_path):
    assert "1360 steps to t = 40 s" in fisher.attempt(tmp_path / "run", "--check").stdout
    assert not (tmp_path / "run").exists()
    assert (
        "| `diffusivity` | number > 0, required | D, in m²/s |" in launch(program, "--keys").stdout
    )
    schema = jsonschema.Draft7Validator(json.loads(launch(program, "--schema").stdout))
    case = yaml.safe_load((EXAMPLE / "case.yaml").read_text())
    assert schema.is_valid(case)
    assert not schema.is_valid(case | {"growth": -1})


@pytest.fixture
def slips(tmp_path):
    (tmp_path / "a.yaml").write_text("domain: {size: 1, cells: 1}\ntime: {steps: 300}\nslip: none")
    return Case(BUILD / "tests/bin/slips", tmp_path / "a.yaml")


def test_walls_know_the_step_in_a_solver_of_sweeps(slips, tmp_path):
    slips.run(tmp_path / "run", "time.steps=123", "checkpoint={}")
    assert slips.run(tmp_path / "run", "--restart")["fields"]["sum"]["max"] == sum(range(300))


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("slip=call", "the program reads 'slip' with number()"),
        ("slip=key", "the program reads the key 'undeclared'"),
        ("slip=name", "field 'sum' needs a name of its own"),
        ("slip=advance", "give step in place of advance"),
        ("slip=result", "result 'time' needs another name"),
        ("unread=5 kHz", "write 5000 (for Hz)"),
    ],
)
def test_a_slip_in_the_program_is_found_at_the_start(slips, tmp_path, word, text):
    result = slips.attempt(tmp_path / "run", word)
    assert result.returncode == (1 if word.startswith("slip") else 2)
    assert text in result.stderr
