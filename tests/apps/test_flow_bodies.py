"""Bodies that move, against closed forms and balances."""

import json
import re

import numpy as np
import pytest
from flows import CASES, MODELS, along, box_triangles, centers, flow, refusal, write_stl
from programs import launch, settings
from pytest import approx


@pytest.mark.parametrize(("stencil", "collision"), MODELS)
def test_a_belt_shears_the_fluid(tmp_path, stencil, collision):
    count = int(stencil[1])
    belt = {"box": {"min": [0, 0, 0][:count], "max": [4, 2.3, 3][:count]}}
    run = flow(
        tmp_path,
        [4, 12, 3][:count],
        periodic="xz"[: count - 1],
        lattice={"stencil": stencil, "collision": collision, "tau": 0.8},
        obstacles={"belt": {"shape": belt, "motion": {"velocity": along(0, 0.01, count)}}},
        time={"steady": 1e-8},
    )
    exact = 0.01 * (12 - centers(12)) / 9.7
    assert run.field("velocity")[0, 2:, 0, 0] == approx(exact[2:], abs=1e-6)
    area = 4 if count == 2 else 12
    assert run.summary["obstacles"]["belt"]["force"][0] == approx(-0.001 / 9.7 * area, rel=1e-3)


def test_the_torque_on_a_sphere_that_spins_about_a_slanted_axis(tmp_path):
    center, axis = [15.2, 14.9, 15.1], np.array([1, 2, -2]) / 3
    rotation = {"center": center, "axis": list(axis), "rate": 1e-4}
    obstacles = {
        "ball": {
            "shape": {"sphere": {"center": center, "radius": 7}},
            "motion": {"rotation": rotation},
        },
        "shell": {"shape": {"outside": {"sphere": {"center": center, "radius": 14}}}},
    }
    summary = flow(tmp_path, [30] * 3, obstacles=obstacles, time={"steady": 1e-4}).summary
    exact = -8 * np.pi * 0.1 * 1e-4 * 7**3 / (1 - 0.5**3) * axis
    assert summary["obstacles"]["ball"]["torque"] == approx(exact, rel=0.015)


def test_a_tank_takes_the_torque_that_a_rotor_from_a_file_gives(tmp_path):
    write_stl(tmp_path / "blade.stl", box_triangles([-9, -1.2, -5], [9, 1.2, 5]))
    center = [16.2, 15.9]
    rotor = {
        "shape": {"stl": {"file": "blade.stl", "translate": center}},
        "motion": {"rotation": {"center": center, "rate": -2 * np.pi / 2000}},
    }
    tank = {"shape": {"outside": {"sphere": {"center": center, "radius": 15}}}}
    run = flow(
        tmp_path,
        [32, 32],
        obstacles={"rotor": rotor, "tank": tank},
        time={"steps": 4500},
        output={"average": {"from": 2500}},
    )
    means = run.summary["averages"]["obstacles"]
    torque = means["rotor"]["torque"][2]
    assert means["tank"]["torque"][2] == approx(-torque, rel=0.01)
    # It lies between those of the cylinders within the blade and around it.
    couette = [4 * np.pi * 0.1 * 2 * np.pi / 2000 * r**2 / (1 - r**2 / 15**2) for r in (1.2, 9.1)]
    assert couette[0] < torque < couette[1]
    solid = run.field("solid")[0]  # after two turns and a quarter
    assert (solid[8:24, 16].all(), solid[16, 8:14].any()) == (True, False)


@pytest.mark.parametrize("count", [2, 3])
def test_a_body_gives_the_fluid_the_momentum_that_it_loses(tmp_path, count):
    velocity = np.array([0.04, -0.015, 0.01][:count])
    ball = {"sphere": {"center": [18.2, 3.1, 9][:count], "radius": 4.2}}
    history = flow(
        tmp_path,
        [24, 20, 18][:count],
        periodic="xyz"[:count],
        obstacles={"ball": {"shape": ball, "motion": {"velocity": list(velocity)}}},
        time={"steps": 400},
        output={"history_steps": 1},
    ).history()
    for axis in "xyz"[:count]:
        gained = np.diff(history[f"mean_velocity.{axis}"]) * history["mass"][0]
        assert gained == approx(-history[f"obstacles.ball.force.{axis}"][:-1], abs=1e-7)


def test_a_piston_thinner_than_a_cell_pushes_all_fluid(tmp_path):
    plate = {"box": {"min": [5, 0], "max": [5.1, 10]}}
    run = flow(
        tmp_path,
        [40, 10],
        periodic="x",
        boundaries={"default": "slip"},
        acceleration=[-2e-6, 0],
        obstacles={"piston": {"shape": plate, "motion": {"velocity": [0.01, 0]}}},
        time={"steps": 3000},
        output={"average": {"from": 1000}},
    )
    assert run.summary["mean_velocity"][0] == approx(0.01, rel=0.02)
    force = run.summary["averages"]["obstacles"]["piston"]["force"][0]
    assert force == approx(-2e-6 * 390, rel=0.05)


def test_a_drum_in_a_thin_fluid_keeps_the_mass(tmp_path):
    center = [20.1, 19.8]
    drum = {"shape": {"sphere": {"center": center, "radius": 10.2}}}
    drum["motion"] = {"rotation": {"center": center, "rate": 0.005}}
    cup = {"shape": {"outside": {"sphere": {"center": center, "radius": 19.3}}}}
    run = flow(
        tmp_path,
        [40, 40],
        fluid={"density": 1, "viscosity": 0.001},
        lattice={"tau": 0.503},
        obstacles={"drum": drum, "cup": cup},
        time={"steps": 60_000},
    )
    assert run.summary["mass"] == approx(run.history()["mass"][0], rel=1e-3)
    torques = [run.summary["obstacles"][name]["torque"][2] for name in ("drum", "cup")]
    assert -torques[0] == approx(torques[1], rel=0.02)


def test_a_towed_body_starts_gently_and_its_cells_make_no_strouhal_number(tmp_path):
    def run(name, **ramp):
        ball = {"shape": {"sphere": {"center": [130, 20.3], "radius": 6}}}
        return flow(
            tmp_path / name,
            [150, 40],
            fluid={"density": 1, "viscosity": 0.02},
            lattice={"tau": 0.56},
            reference={"velocity": 0.05, "length": 12},
            obstacles={"ball": ball | {"motion": {"velocity": [-0.05, 0]}}},
            time={"steps": 2000} | ramp,
            output={"history_steps": 20, "average": {"from": 1000}},
        )

    gentle, sudden = run("gentle"), run("sudden", ramp=0)
    swings = [each.history()["obstacles.ball.force.x"][25:].std() for each in (gentle, sudden)]
    assert swings[0] < 0.6 * swings[1]
    assert gentle.summary["averages"]["obstacles"]["ball"]["strouhal"] == 0


def through_a_nozzle(folder, *more):
    given = settings(
        "domain.cells=[120, 30]",
        "fluid.viscosity=1e-3",
        "obstacles.nozzle.shape.where=x > 0.3 and abs(y - 0.05) > 0.01",
        "time={end: 8}",
        *more,
    )
    result = launch("cartwright-lbm", CASES / "stream.yaml", "--output", folder, *given)
    assert result.returncode == 0, result.stderr
    faces = json.loads((folder / "summary.json").read_text())["faces"]
    return abs(faces["x_max"]["flow_rate"]), result.stderr


PISTON = [
    "boundaries.x_min={pressure: 0}",
    "obstacles.piston.shape.box={min: [0.05, 0], max: [0.1, 0.1]}",
    "obstacles.piston.motion.velocity=[0.02, 0]",
]


THIN_IN_A_PLAIN_CHANNEL = ["obstacles.piston.shape.box.max=[0.055, 0.1]", "obstacles.nozzle=null"]


@pytest.mark.parametrize("drive", [[], PISTON, PISTON + THIN_IN_A_PLAIN_CHANNEL])
def test_oil_leaves_a_nozzle_as_fast_as_it_is_pushed(tmp_path, drive):
    flow_rate, messages = through_a_nozzle(tmp_path / "out", *drive)
    assert flow_rate == approx(0.02 * 0.1, rel=0.03)
    assert "warning" not in messages


def test_a_step_that_lets_a_piston_compress_the_fluid_gets_a_warning(tmp_path):
    _, messages = through_a_nozzle(tmp_path / "out", *PISTON, "lattice.velocity=0.05")
    assert "too long for the start of a moving body" in messages
    assert "do not balance" in messages


BALL = "obstacles.b.shape.sphere={center: [0.1, 0.05], radius: 0.02}"
BAR = "obstacles.b.shape.box={min: [0.06, 0.045], max: [0.14, 0.055]}"
POST = "obstacles.post.shape.sphere={center: [0.2, 0.06], radius: 0.015}"


def spins(x, y, rate=0.1):
    return f"obstacles.b.motion.rotation={{center: [{x}, {y}], rate: {rate}}}"


@pytest.mark.parametrize(
    ("assignments", "cause"),
    [
        ([BALL, spins(0.1, 0.05, 100)], "is a lattice velocity of"),
        (
            [BALL, "obstacles.b.motion.velocity=[0.01, 0]"],
            "leaves the domain through x_max at t = 28",
        ),
        ([BALL, POST, "obstacles.b.motion.velocity=[0.01, 0]"], "runs into 'post' at t = 6.6"),
        ([BAR, spins(0.07, 0.05)], "leaves the domain through y_max"),
    ],
)
def test_a_bad_motion_is_refused_with_a_value_that_works(assignments, cause):
    assignments = ["time={end: 100}", *assignments]
    message = refusal("stream", *assignments, ranks=2)
    assert "obstacles.b.motion" in message
    assert cause in message
    advice = "=".join(re.search(r"set (\S+) to (\S+)$", message).groups())
    arguments = [CASES / "stream.yaml", "--check", *settings(*assignments, advice)]
    assert launch("cartwright-lbm", *arguments).returncode == 0


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("time={steady: 1e-3}", "no steady state"),
        ("obstacles.b.temperature=1", "take out its temperature"),
        ("obstacles.b.motion.rotation.axis=x", "turns about z"),
    ],
)
def test_what_a_rotor_cannot_do(assignment, cause):
    common = [BAR, spins(0.1, 0.05), "time={end: 1}", "thermal={diffusivity: 1e-4}"]
    assert cause in refusal("stream", *common, assignment)
