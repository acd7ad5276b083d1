"""cartwright-stencil on several ranks, across restarts, and when its values run away."""

import json
import re
import signal

import pytest
from equations import MIXED, STAGED, last_fields, written
from jobs import FOR_EVER, Case, results, wait_for_checkpoint
from programs import INPUTS, only_message


@pytest.fixture
def mixed(tmp_path):
    (tmp_path / "mixed.yaml").write_text(MIXED)
    return Case("cartwright-stencil", tmp_path / "mixed.yaml")


@pytest.mark.parametrize("form", [[], STAGED], ids=["rates", "updates"])
def test_the_same_bits_on_any_ranks_and_across_a_restart(mixed, tmp_path, form):
    form = [*form, "checkpoint={}", "output={history_steps: 7, every_steps: 14}"]
    mixed.run(tmp_path / "whole", *form, "time.steps_per_pass=1")
    mixed.run(tmp_path / "parts", *form, "time.steps=14", "time.steps_per_pass=3", ranks=2)
    summary = mixed.run(tmp_path / "parts", *form, "time.steps_per_pass=1", "--restart", ranks=4)
    assert (summary["first_step"], summary["steps"]) == (14, 37)
    assert results(tmp_path / "parts") == results(tmp_path / "whole")


def test_a_signal_stops_it_and_a_restart_knows_its_formulas(mixed, tmp_path):
    folder = tmp_path / "run"
    calm = ["rates={u: '0.1*laplace(u)', T: 'noise*load(t) - T'}", "checkpoint.every_steps=50"]
    with mixed.running(folder, *calm, FOR_EVER) as job:
        wait_for_checkpoint(job, folder)
        job.send_signal(signal.SIGUSR1)
        assert job.wait(60) == 0
    stopped = json.loads((folder / "summary.json").read_text())
    assert stopped["stopped_by"] == "SIGUSR1"
    for change in ["parameters.noise=0.2", "tables.load.rows.0.1=2", "rates.T=noise*load(t) - t"]:
        refused = mixed.attempt(folder, *calm, FOR_EVER, change, "--restart")
        assert "the checkpoint was written with" in only_message(refused)
    more = mixed.run(folder, *calm, FOR_EVER, "--restart", "--max-minutes=0.0001")
    assert (more["first_step"], more["stopped_by"]) == (stopped["steps"], "--max-minutes")


def test_output_names_fields_in_any_letter_case(mixed, tmp_path):
    words = ["output={fields: [U, t], picture: NO}", "fields.NO={}", "parameters.nois=1"]
    result = mixed.attempt(tmp_path / "run", *words, "time.end=0.001")
    assert set(last_fields(tmp_path / "run")) == {"u", "T"}
    assert (tmp_path / "run/fields_00000004.png").exists()
    assert "nothing in the case uses nois; did you mean 'noise'?" in result.stderr
    assert "ends at t = 0.0012; to end at 0.001, set time.step to 0.001/4" in result.stderr
    assert "probes.inside.T" in (tmp_path / "run/history.csv").read_text()
    assert "constant: k, NO" in (tmp_path / "run/report.html").read_text()


def test_the_halo_has_only_what_changes_and_is_read(tmp_path):
    """Each substep sends one row of u each way, and two rows of v one way."""
    case = written(
        tmp_path,
        domain={"size": [1, 1], "cells": [100, 40]},
        fields={"u": {}, "v": {}, "k": {}},
        rates={"u": "laplace(u)*k[0,3]", "v": "v[0,2]"},
        time={"steps": 1, "step": 1e-6, "scheme": "rk2"},
        parallel={"dims": [1, 2]},
    )
    plan = Case("cartwright-stencil", case).attempt(tmp_path / "run", ranks=2).stdout
    assert "7 cells, reaching 1, 3 along x, y" in plan
    assert "96 bytes of memory traffic a cell; 6.4 kB between ranks" in plan


def test_a_case_that_is_too_large_is_checked_but_not_run(tmp_path):
    huge = Case("cartwright-stencil", INPUTS / "gray_scott.yaml", "domain.cells=[1e7,1e7]")
    check = huge.attempt(tmp_path / "run", "--check")
    assert check.returncode == 0
    assert "D2Q5" in check.stdout
    assert re.search(r"memory +4\.8 PB", check.stdout)
    run = huge.attempt(tmp_path / "run")
    assert run.returncode == 2
    assert "use more nodes" in only_message(run)


@pytest.mark.parametrize(("ranks", "words"), [(1, []), (3, ["checkpoint.every_steps=500"])])
def test_a_value_that_overflows_is_traced_to_its_step_and_cell(tmp_path, ranks, words):
    case = written(
        tmp_path,
        domain={"size": [9, 8], "cells": [9, 8]},
        fields={"calm": {}, "u": {"initial": "x == 6.5 and y == 2.5"}},
        updates={"u": "2*u + 0*u[1,0] + 0*u[0,-1]"},
        time={"steps": 1e12, "step": 0.5},
        output={"every_steps": 1000},
    )
    result = Case("cartwright-stencil", case).attempt(tmp_path / "run", *words, ranks=ranks)
    assert result.returncode == 1
    message = only_message(result)
    assert "'u' is not finite at step 1024 (t = 512), at x = 6.5, y = 2.5; " in message
    assert "time.step is too long: try 0.125" in message
    assert last_fields(tmp_path / "run")["u"].max() == 2.0**1000
    assert (tmp_path / "run/history.csv").read_text().splitlines()[-1].startswith("1000,")
    assert "step 1024" in (tmp_path / "run/report.html").read_text()


def test_a_long_run_is_not_repeated_and_gets_a_range_of_steps(tmp_path):
    case = written(
        tmp_path,
        domain={"size": [1, 1], "cells": [1000, 1000]},
        fields={"u": {"initial": 1}},
        updates={"u": "2*u"},
        time={"steps": 1e12},
        output={"history_steps": 10},
    )
    message = only_message(Case("cartwright-stencil", case).attempt(tmp_path / "run"))
    assert "at step 1030 " in message
    assert "and in 999999 more cells. This began after step 1020; " in message


def test_it_stops_even_if_no_output_is_due(tmp_path):
    unstable = ["time={steps: 1e12, step: 0.1}", "output={history_steps: 1e12}"]
    result = Case("cartwright-stencil", INPUTS / "burgers.yaml").attempt(tmp_path, *unstable)
    assert result.returncode == 1
    assert "'u' is not finite at step" in only_message(result)
