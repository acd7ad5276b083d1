"""Flow rates, what openings report, and sound that leaves."""

import numpy as np
import pytest
from flows import along, box_triangles, centers, flow, refusal, write_stl
from pytest import approx

STEADY = {"steady": 1e-7}


@pytest.mark.parametrize(("stencil", "axis"), [("D2Q9", 1), ("D3Q19", 0), ("D3Q27", 2)])
@pytest.mark.parametrize("sides", [("min", "max"), ("max", "min")])
def test_a_flow_rate_passes_whatever_is_open(tmp_path, stencil, axis, sides):
    count = int(stencil[1])
    inlet, outlet = (f"{'xyz'[axis]}_{side}" for side in sides)
    knobs = [{"sphere": {"center": [at, at, at][:count], "radius": 4.3}} for at in (1.2, 11.1)]
    faces = flow(
        tmp_path,
        [13] * count,
        lattice={"stencil": stencil, "tau": 0.8},
        boundaries={inlet: {"flow_rate": 0.2}, outlet: {"pressure": 3}},
        obstacles={"knobs": {"shape": {"union": knobs}}},
        time=STEADY,
    ).summary["faces"]
    assert faces[inlet]["flow_rate"] == approx(0.2, rel=1e-12)
    assert faces[outlet] == {"flow_rate": approx(-0.2, rel=1e-5), "mean_pressure": 3}


def test_two_slits_share_the_flow_as_the_cubes_of_their_widths(tmp_path):
    run = flow(
        tmp_path,
        [12, 30],
        boundaries={"x_min": {"flow_rate": 0.1}, "x_max": {"pressure": 0}},
        obstacles={"wall": {"shape": {"box": {"min": [0, 16.3], "max": [12, 19.6]}}}},
        time=STEADY,
    )
    speed, y = run.field("velocity")[0, :, 0, 0], centers(30)
    gradient = 12 * 0.1 * 0.1 / (16.3**3 + 10.4**3)
    exact = gradient / 0.2 * np.maximum(0, np.maximum(y * (16.3 - y), (y - 19.6) * (30 - y)))
    assert speed == approx(exact, abs=0.015 * exact.max())
    assert run.summary["faces"]["x_min"]["mean_pressure"] == approx(12 * gradient, rel=0.015)


def test_a_flow_rate_follows_its_formula(tmp_path):
    boundaries = {"x_min": {"flow_rate": "0.1*sin(t/50)"}, "x_max": {"pressure": 0}}
    sections = {"time": {"steps": 200}, "output": {"history_steps": 1}}
    history = flow(tmp_path, [10, 9], boundaries=boundaries, **sections).history()
    in_each_step = -5 * np.diff(np.cos(history["time"] / 50))
    assert history["faces.x_min.flow_rate"][1:] == approx(in_each_step, abs=1e-6)


@pytest.mark.parametrize("overhang", [0, -0.004, 2])
def test_a_duct_from_a_file_of_its_inside(tmp_path, overhang):
    def run(name, shape):
        return flow(
            tmp_path / name,
            [10, 12, 11],
            boundaries={"x_min": {"flow_rate": 0.5}, "x_max": {"pressure": 0}},
            obstacles={"duct": {"shape": {"outside": shape}}},
            time=STEADY,
        ).summary["faces"]["x_min"]["mean_pressure"]

    write_stl(
        tmp_path / "duct.stl", box_triangles([-overhang, 1.3, 1.2], [10 + overhang, 10.3, 10.2])
    )
    from_file = run("file", {"stl": {"file": "../duct.stl"}})
    assert from_file == approx(
        run("box", {"box": {"min": [-9, 1.3, 1.2], "max": [19, 10.3, 10.2]}}), rel=1e-3
    )
    # A square duct has a friction factor of 56.91 over its Reynolds number.
    assert from_file == approx(56.91 / 2 * 0.1 * 0.5 / 9**4 * 10, rel=0.03)


def pulse_in_a_duct(folder, count, outlets):
    history = flow(
        folder,
        [200, 2, 2][:count],
        periodic="yz"[: count - 1],
        fluid={"density": 1, "viscosity": 0.01},
        lattice={"tau": 0.53, "outlets": outlets},
        initial={
            "velocity": along(0, 0.03, count),
            "pressure": "1e-3*sin((x - 100)/7)*exp(-(x - 100)^2/200)",
        },
        boundaries={"x_min": {"velocity": along(0, 0.03, count)}, "x_max": {"pressure": 0}},
        probes={"middle": [100, 1, 1][:count]},
        time={"steps": 3000, "ramp": 0},
        output={"history_steps": 5},
    ).history()
    return np.abs(history["probes.middle.pressure"][history["time"] > 2200]).max()


@pytest.mark.parametrize("count", [2, 3])
def test_sound_leaves(tmp_path, count):
    quiet, fixed = (pulse_in_a_duct(tmp_path / kind, count, kind) for kind in ("quiet", "fixed"))
    assert fixed > 1e-4
    assert quiet < 0.1 * fixed


def test_quiet_outlets_leave_a_steady_flow_as_it_is(tmp_path):
    def pressure(outlets):
        return flow(
            tmp_path / outlets,
            [30, 14],
            lattice={"tau": 0.8, "outlets": outlets},
            initial={"velocity": [0.04, 0]},
            boundaries={"x_min": {"velocity": [0.04, 0]}, "x_max": {"pressure": 0}},
            obstacles={"ball": {"shape": {"sphere": {"center": [22.6, 6.2], "radius": 3.4}}}},
            time={"steady": 1e-9},
        ).field("pressure")

    assert pressure("quiet") == approx(pressure("fixed"), abs=1e-8)


@pytest.mark.parametrize(
    ("assignments", "parts"),
    [
        (
            ["obstacles.lid.shape.box={min: [0, 0], max: [0.02, 1]}"],
            ["boundaries.x_min", "cover all of x_min", "does reach: x_max"],
        ),
        (["obstacles.lid.shape.where=x > 0.39"], ["boundaries.x_max", "cover all of x_max"]),
        (["boundaries.x_min.flow_rate=y"], ["boundaries.x_min", "no x, y or z"]),
        (["boundaries.x_min.flow_rate=1"], ["boundaries.x_min", "set lattice.velocity to"]),
        (["boundaries.x_max=wall"], ["boundaries.x_min", "0.002 m^3/s", "no way out"]),
    ],
)
def test_bad_flow_rates(assignments, parts):
    message = refusal("stream", "boundaries.x_min={flow_rate: 0.002}", *assignments, ranks=2)
    assert all(part in message for part in parts), message


def test_a_plume_draws_from_the_surroundings_no_faster_than_it_can_fall(tmp_path):
    rod = {"shape": {"sphere": {"center": [15, 11.7], "radius": 3.7}}, "temperature": 1}
    run = flow(
        tmp_path,
        [30, 30],
        fluid={"density": 1, "viscosity": 0.008},
        lattice={"tau": 0.524},
        boundaries={"y_min": {"pressure": 0}, "y_max": {"pressure": 0}},
        obstacles={"rod": rod},
        thermal={"diffusivity": 0.011, "expansion": 1, "gravity": [0, -3e-4]},
        time={"steady": 1e-3, "steps": 100_000},
    )
    assert run.summary["converged"]
    assert 0 < run.summary["faces"]["y_min"]["flow_rate"] < 30 * np.sqrt(2 * 3e-4 * 30) / 3


@pytest.mark.parametrize("layer", [0.2, 0.44, 0.56])
def test_a_layer_on_the_walls_narrows_a_channel(tmp_path, layer):
    inside = {"box": {"min": [-1, layer], "max": [99, 24 - layer]}}
    faces = flow(
        tmp_path,
        [60, 24],
        boundaries={"x_min": {"flow_rate": 0.1}, "x_max": {"pressure": 0}},
        obstacles={"lining": {"shape": {"outside": inside}}},
        time=STEADY,
    ).summary["faces"]
    exact = 12 * 0.1 * 0.1 * 60 / (24 - 2 * layer) ** 3
    assert faces["x_min"]["mean_pressure"] == approx(exact, rel=0.015)


def test_vortices_leave_a_quiet_outlet_as_easily_as_a_fixed_one(tmp_path):
    def swing(outlets):
        history = flow(
            tmp_path / outlets,
            [80, 40],
            fluid={"density": 1, "viscosity": 1e-4},
            lattice={"tau": 0.5003, "outlets": outlets},
            boundaries={
                "x_min": {"velocity": ["0.05*(abs(y - 19) < 3)", 0]},
                "x_max": {"pressure": 0},
            },
            time={"steps": 30_000},
        ).history()
        return history["faces.x_min.mean_pressure"][100:].std()

    assert swing("quiet") < 1.5 * swing("fixed")
