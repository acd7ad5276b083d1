"""Means over time, vorticity, and what high Reynolds numbers get by default."""

import numpy as np
import pytest
from flows import CASES, centers, flow, refusal
from jobs import Case
from parts import CASES as STUDIED
from programs import launch, only_message, settings
from pytest import approx


@pytest.mark.parametrize("count", [2, 3])
def test_averages_are_those_of_every_tenth_step(tmp_path, count):
    run = flow(
        tmp_path,
        [14, 12, 5][:count],
        periodic="xz"[: count - 1],
        reference={"velocity": 0.02, "length": 4},
        acceleration=["1e-4", "2e-4*(sin(2*pi*t/123) + 0.2*sin(2*pi*t/31))", 0][:count],
        obstacles={"a.b": {"shape": {"sphere": {"center": [6.1, 5.7, 2][:count], "radius": 2.4}}}},
        time={"steps": 1500},
        output={"every_steps": 10, "history_steps": 10, "average": {"from": 195}},
    )
    velocity = np.array(list(run.fields("velocity")))[20:]
    assert run.field("average_velocity") == approx(velocity.mean(0), abs=1e-14)
    assert run.field("rms_velocity") == approx(velocity.std(0), abs=1e-9)
    assert run.field("average_pressure") == approx(np.mean(list(run.fields("pressure"))[20:], 0))
    assert np.isnan(next(run.fields("average_velocity"))).all()
    history, means = run.history(), run.summary["averages"]["obstacles"]["a.b"]
    assert np.isnan(history["averages.obstacles.a.b.drag_coefficient"][:20]).all()
    lift = history["obstacles.a.b.lift_coefficient"][20:]
    assert means["drag_coefficient"] == approx(
        history["obstacles.a.b.drag_coefficient"][20:].mean()
    )
    assert (means["lift_coefficient"], means["lift_rms"]) == approx((lift.mean(), lift.std()))
    assert means["strouhal"] == approx(4 / 0.02 / 123, rel=0.01)
    assert "averages.obstacles: drag_coefficient" in (run.folder / "report.html").read_text()


def test_averages_that_begin_after_the_end_are_refused():
    message = refusal("stream", "time={end: 10}", "output.average.from=11", ranks=2)
    assert "output.average.from to 5," in message
    assert "add output.average" in refusal("stream", "output.fields=[rms_velocity]")


def test_a_restart_cannot_average_the_past(tmp_path):
    case = Case("cartwright-lbm", CASES / "stream.yaml", "checkpoint={}")
    time = case.run(tmp_path, "time={steps: 100}")["time"]
    late = ["--restart", "time={steps: 200}"]
    result = case.attempt(tmp_path, *late, "output.average.from=0")
    assert result.returncode == 2
    assert f"output.average.from to {time:g} or later" in only_message(result)
    assert case.run(tmp_path, *late, f"output.average.from={time:g}")["steps"] == 200


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_vorticity_of_a_known_field(tmp_path, ranks):
    waves = ["0.01*sin(2*pi*y/24)", "0.02*sin(2*pi*z/24)", "0.001*x"]
    sections = {"initial": {"velocity": waves}, "output": {"fields": ["vorticity"]}}
    run = flow(tmp_path, [6, 24, 24], periodic="yz", ranks=ranks, time={"steps": 0}, **sections)
    z, y, _ = np.meshgrid(centers(24), centers(24), centers(6), indexing="ij")
    k = 2 * np.pi / 24
    exact = np.stack([-0.02 * k * np.cos(k * z), 0 * z - 0.001, -0.01 * k * np.cos(k * y)], -1)
    assert run.field("vorticity") == approx(exact, abs=7e-5)


@pytest.mark.parametrize(
    ("viscosity", "collision"),
    [
        (0.01, "D2Q9, trt,"),
        (2e-3, "D2Q9, cumulant ("),
        (1e-4, "D2Q9, cumulant with Smagorinsky 0.1 ("),
    ],
)
def test_the_plan_names_the_collision_that_it_chose(viscosity, collision):
    given = settings(f"fluid.viscosity={viscosity}")
    result = launch("cartwright-lbm", STUDIED / "square.yaml", "--check", *given)
    assert collision in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_flow_that_fills_with_noise_fails(tmp_path, ranks):
    case = Case(
        "cartwright-lbm", STUDIED / "square.yaml", "lattice.collision=trt", "time={end: 50}"
    )
    result = case.attempt(
        tmp_path, "lattice.smagorinsky=0.1", "domain.cells=[160, 96]", ranks=ranks
    )
    assert result.returncode == 1
    assert "filled with noise" in only_message(result)
    assert "set lattice.collision to cumulant" in result.stderr
    assert not list(tmp_path.glob("*.hdf"))


OPENINGS = {
    "a lid": {"y_max": {"wall": {"velocity": [1, 0]}}},
    "a pump at the outlet": {"x_min": {"pressure": 0}, "x_max": {"flow_rate": -3}},
    "two velocities": {"x_min": {"velocity": [1, 0]}, "x_max": {"velocity": [1, 0]}},
    "a jet": {"x_min": {"velocity": ["abs(y - 1.5) < 0.3", 0]}, "default": {"pressure": 0}},
    "a pulse": {"x_min": {"velocity": ["sin(t/4)^2", 0]}, "x_max": {"pressure": 0}},
}


@pytest.mark.parametrize("cell_reynolds", [3.9, 8.9, 24, 39, 450, 1e4])
@pytest.mark.parametrize("kind", OPENINGS)
def test_any_reynolds_number_runs_by_default(tmp_path, kind, cell_reynolds):
    run = flow(
        tmp_path,
        [80, 36],
        spacing=1 / 12,
        lattice={},
        fluid={"density": 1, "viscosity": 1 / 12 / cell_reynolds},
        reference={"velocity": 1},
        boundaries=OPENINGS[kind],
        obstacles={"ball": {"shape": {"sphere": {"center": [2, 1.4], "radius": 0.4}}}},
        time={"steps": 12_000},
    )
    assert 0.1 < np.linalg.norm(run.field("velocity"), axis=-1).max() < 6


@pytest.mark.parametrize("cell_reynolds", [39, 100])
def test_a_block_in_three_dimensions_runs_by_default(tmp_path, cell_reynolds):
    run = flow(
        tmp_path,
        [48, 28, 24],
        lattice={"precision": "float"},
        fluid={"density": 1, "viscosity": 1 / cell_reynolds},
        reference={"velocity": 1},
        initial={"velocity": [1, 0, 0]},
        boundaries={"x_min": {"velocity": [1, 0, 0]}, "x_max": {"pressure": 0}},
        obstacles={"block": {"shape": {"box": {"min": [14, 9, 0], "max": [24, 19, 16]}}}},
        time={"steps": 3000},
    )
    assert 1 < np.linalg.norm(run.field("velocity"), axis=-1).max() < 3
