"""A restart goes on to the bits of a run that never stopped."""

import csv
import json
import os

import pytest
from flows import box_triangles, write_stl
from jobs import Case, results
from programs import BUILD, INPUTS, contents, launch, only_message

# The end of each part is then a moment of output in the whole run too.
EACH_STEP = ("output.every_steps=1", "output.history_steps=1", "checkpoint={}")
HOW_IT_WENT = {"ranks", "threads", "mlups", "seconds", "mapping", "first_step"}


def outcome(summary):
    return {key: value for key, value in summary.items() if key not in HOW_IT_WENT}


def assert_same_in_parts(case, tmp_path, parts, *assignments):
    """`parts` holds the last step and the rank count of each."""
    whole = case.run(tmp_path / "whole", *assignments, f"time.steps={parts[-1][0]}")
    for index, (steps, ranks) in enumerate(parts):
        words = [*assignments, f"time.steps={steps}", *["--restart"] * (index > 0)]
        last = case.run(tmp_path / "parts", *words, ranks=ranks)
    assert last["first_step"] == parts[-2][0]
    assert outcome(last) == outcome(whole)
    assert results(tmp_path / "parts") == results(tmp_path / "whole")


def test_after_odd_and_even_steps_on_any_ranks(case, tmp_path):
    parts = [(0, 2), (1, 3), (4, 8), (7, 1), (7, 2), (10, 4)]
    assert_same_in_parts(case, tmp_path, parts, *EACH_STEP)


@pytest.mark.parametrize(
    "variant",
    [
        ["lattice={stencil: D3Q27, collision: cumulant, precision: float, smagorinsky: 0.1}"],
        ["thermal=null", "obstacles.ball.temperature=null", "lattice.collision=regularized"],
        ["obstacles.plate={shape: {stl: {file: plate.stl}}}"],
    ],
)
def test_flows(duct, tmp_path, variant):
    thin = box_triangles([1.81, 0.3, 2.2], [1.83, 0.9, 2.8])
    write_stl(tmp_path / "plate.stl", [*thin, *box_triangles([2, 0.3, 2.2], [2.2, 0.5, 2.4])])
    case = Case("cartwright-lbm", duct, *variant)
    assert_same_in_parts(case, tmp_path, [(3, 3), (6, 1), (8, 2)], *EACH_STEP)


def test_a_cylinder_and_the_test_for_a_steady_flow(tmp_path):
    case = Case("cartwright-lbm", INPUTS / "cylinder.yaml", "domain.cells=[220,41]")
    output = ["output={every_steps: 50, history_steps: 50}", "checkpoint={}"]
    assert_same_in_parts(case, tmp_path, [(100, 2), (150, 3), (200, 1)], *output)


def test_implicit_steps(block, tmp_path):
    case = Case("cartwright-heat", block, "time={scheme: implicit, step: 0.01}")
    assert_same_in_parts(case, tmp_path, [(1, 3), (4, 2)], *EACH_STEP)


def test_under_another_mapping(case, tmp_path):
    case.run(tmp_path / "whole", "time.steps=20")
    case.run(tmp_path / "parts", "time.steps=9", "checkpoint={}", "parallel.dims=[1,2,1]", ranks=2)
    words = ["--restart", "time.steps=20", "parallel.mapping=kdtree"]
    case.run(tmp_path / "parts", *words, ranks=4, env={"CARTWRIGHT_NODES": "2x2"})
    last = "fields_00000020.hdf"
    assert results(tmp_path / "parts")[last] == results(tmp_path / "whole")[last]


def test_a_later_end(tmp_path):
    case = Case("cartwright-heat", INPUTS / "nafems_t3.yaml", "checkpoint={}")
    case.run(tmp_path, "time.end=11.111")
    summary = case.run(tmp_path, "--restart")
    assert summary["time"] == 32
    assert summary["probes"]["B"]["temperature"] == pytest.approx(36.603, abs=0.01)


def test_other_probes_get_their_own_columns(block, tmp_path):
    case = Case("cartwright-heat", block, "output.history_steps=5", "checkpoint={}")
    case.run(tmp_path / "run", "time.steps=5")
    case.run(tmp_path / "run", "--restart", "time.steps=10", """probes={'a,"b': [1, 2, -3]}""")
    with (tmp_path / "run/history.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["step"] for row in rows] == ["0", "5", "10"]
    assert [bool(row["probes.inside.temperature"]) for row in rows] == [True, True, False]
    assert [bool(row['probes.a,"b.temperature']) for row in rows] == [False, False, True]


def test_the_same_case_may_be_typed_otherwise(block, tmp_path):
    case = Case("cartwright-heat", block, "checkpoint={}")
    case.run(tmp_path / "run", "time.steps=5")
    text = block.read_text().replace("1.5", "15e-1").replace("20 + x", "20+X")
    block.write_bytes(text.replace("domain", "# again\nDomain").encode("utf-16"))
    assert case.run(tmp_path / "run", "--restart")["first_step"] == 5


def test_another_problem_is_refused_by_name(block, duct, tmp_path):
    write_stl(tmp_path / "body.stl", box_triangles([1.1, 2.1, -2.9], [1.5, 2.5, -2.5]))
    case = Case("cartwright-heat", block, "materials.1.shape={stl: {file: body.stl}}")
    folder = tmp_path / "run"
    assert "no checkpoint" in only_message(case.attempt(folder, "--restart"))
    case.run(folder, "checkpoint={}")
    before = contents(folder)

    def refusal(attempted, *words):
        result = attempted.attempt(folder, *words)
        assert result.returncode == 2
        assert contents(folder) == before
        return only_message(result)

    for change, text in [
        ("domain.cells.1=11", "domain.cells[1]: the checkpoint was written with 10, not 11"),
        ("materials.0.density=4", "materials[0].density: the checkpoint was written with 3, not 4"),
        ("source=null", "the checkpoint was written with source: 50*cos"),
        ("boundaries.y_min={flux: 1}", "y_min.flux: the checkpoint was written without this"),
        ("time.steps=36", "time.steps: the checkpoint is at step 37"),
    ]:
        assert text in refusal(case, "--restart", change)
    assert "add --restart" in refusal(case)
    assert "is from cartwright-heat" in refusal(Case("cartwright-lbm", duct), "--restart")
    write_stl(tmp_path / "body.stl", box_triangles([1.1, 2.1, -2.9], [1.6, 2.5, -2.5]))
    assert "stl.file: the file's content has changed" in refusal(case, "--restart")


def test_a_steady_solve_that_is_stopped_goes_on(tmp_path):
    case = Case("cartwright-heat", INPUTS / "nafems_t4.yaml", "checkpoint={}")
    stopped = case.run(tmp_path / "run", "--max-minutes=1e-6")
    assert (stopped["finished"], stopped["converged"]) == (False, False)
    assert outcome(case.run(tmp_path / "run", "--restart")) == outcome(case.run(tmp_path / "whole"))


def test_stopped_runs_keep_the_last_complete_one(tmp_path):
    case = Case("cartwright-heat", INPUTS / "nafems_t4.yaml", "checkpoint={}")
    case.run(tmp_path)
    complete = results(tmp_path)
    case.run(tmp_path, "time.steady=1e-13", "--restart", "--max-minutes=1e-6")
    assert results(tmp_path / ".replaced") == complete
    for _ in range(2):
        case.run(tmp_path, "--overwrite", "--max-minutes=1e-6")
        assert results(tmp_path / ".replaced/.replaced") == complete
    case.run(tmp_path, "--restart")
    assert not (tmp_path / ".replaced").exists()


def test_heat_that_steps_to_a_steady_state(tmp_path):
    rod = ["domain.cells=[20]", "boundaries.x_max.temperature=50", "time.end=null", "checkpoint={}"]
    case = Case("cartwright-heat", INPUTS / "nafems_t3.yaml", *rod)
    steady = ["time.steady=1e-6", "time.steps=1e6"]
    whole = case.run(tmp_path / "whole", *steady)
    assert whole["converged"]
    case.run(tmp_path / "parts", *steady, "time.steps=250")
    assert outcome(case.run(tmp_path / "parts", *steady, "--restart", ranks=2)) == outcome(whole)
    case.run(tmp_path / "late", "time.steps=250")
    late = case.run(tmp_path / "late", *steady, "--restart")
    assert late["converged"]
    assert late["probes"]["B"] == pytest.approx(whole["probes"]["B"], abs=1e-4)


def test_a_later_end_needs_more_implicit_steps(block, tmp_path):
    time = "time={scheme: implicit, end: 1, steps: 4}"
    case = Case("cartwright-heat", block, time, "checkpoint={}")
    case.run(tmp_path / "run")
    refused = case.attempt(tmp_path / "run", "--restart", "time.end=2")
    assert "takes 8 steps to time.end" in only_message(refused)
    assert case.run(tmp_path / "run", "--restart", "time.end=2", "time.steps=8")["time"] == 2


def test_the_library_example(tmp_path):
    for name, parts in {"whole": [(1500, 1)], "parts": [(333, 3), (1500, 2)]}.items():
        (tmp_path / name).mkdir()
        for steps, ranks in parts:
            result = launch("example-restart", steps, ranks=ranks, cwd=tmp_path / name)
            assert result.returncode == 0, result.stderr
    assert results(tmp_path / "parts") == results(tmp_path / "whole")


def test_the_slurm_script_requeues_until_the_end(block, tmp_path):
    stand_ins = {"srun": 'shift; exec "$@" $LIMIT', "scontrol": 'echo "$@" >> requeued'}
    for name, line in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    script = [INPUTS / "requeue.sbatch", BUILD / "bin/cartwright-heat", block, "run"]
    for limit in ("--max-minutes=1e-6", ""):
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SLURM_JOB_ID": "7", "LIMIT": limit}
        assert launch(*script, env=env, cwd=tmp_path).returncode == 0
        assert (tmp_path / "requeued").read_text() == "requeue 7\n"
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert 0 < summary["first_step"] < summary["steps"] == 37
    script[2:] = [INPUTS / "nafems_t4.yaml", "steady"]
    result = launch(*script, env=env | {"LIMIT": "--max-minutes=1e-6"}, cwd=tmp_path)
    assert (result.returncode, (tmp_path / "requeued").read_text()) == (1, "requeue 7\n")
    assert "not requeued" in result.stderr
