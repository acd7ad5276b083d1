"""The flow program against closed forms and a textbook implementation."""

import itertools

import numpy as np
import pytest
from flows import CASES, MODELS, along, centers, flow
from PIL import Image
from programs import INPUTS, launch, lbm
from pytest import approx
from runs import Result

STEADY = {"steady": 1e-10, "steps": 200_000}
WEIGHTS = {
    "D2Q9": [4 / 9, 1 / 9, 1 / 36],
    "D3Q19": [1 / 3, 1 / 18, 1 / 36],
    "D3Q27": [8 / 27, 2 / 27, 1 / 54, 1 / 216],
}


def textbook(stencil, solid, force, tau, odd_tau, steps):
    """Two arrays, periodic streaming, halfway bounce-back and Guo's force. Arrays go [x, y, z]."""
    by_length, axes = WEIGHTS[stencil], tuple(range(solid.ndim))
    c = np.array(list(itertools.product((-1, 0, 1), repeat=solid.ndim)))
    c = c[(c**2).sum(1) < len(by_length)]  # reversing the list reverses each direction
    w = np.array(by_length)[(c**2).sum(1)]
    f = w * (1 - 1.5 * force @ c.T)
    for _ in range(steps):
        u = f @ c + force / 2
        density, speed = f.sum(-1, keepdims=True), u @ c.T
        off = f - w * (density + 3 * speed + 4.5 * speed**2 - 1.5 * (u**2).sum(-1, keepdims=True))
        push = w * (force @ c.T * (3 + 9 * speed) - 3 * (u * force).sum(-1, keepdims=True))
        for sign, time in ((1, tau), (-1, odd_tau)):
            f = f - (off + sign * off[..., ::-1]) / (2 * time)
            f = f + (1 - 0.5 / time) * (push + sign * push[..., ::-1]) / 2
        streamed = [np.roll(f[..., i], step, axes) for i, step in enumerate(c)]
        blocked = [np.roll(solid, step, axes) for step in c]
        f = np.where(np.stack(blocked, -1), f[..., ::-1], np.stack(streamed, -1))
        f[solid] = w
    return (f @ c + force / 2) * ~solid[..., None], (f.sum(-1) - 1) / 3 * ~solid


@pytest.mark.parametrize("periodic", ["x", "y"])
@pytest.mark.parametrize("stencil", WEIGHTS)
@pytest.mark.parametrize(("collision", "odd_tau", "steps"), [("bgk", 0.8, 20), ("trt", 1.125, 21)])
def test_every_cell_equals_the_textbook(tmp_path, stencil, periodic, collision, odd_tau, steps):
    cells = [19, 7, 5][: int(stencil[1])]
    count = len(cells)
    formulas = ["0.01*sin(y + 0.3*x)", "0.005*cos(x)", "0.002*x/19"][:count]
    run = flow(
        tmp_path,
        cells,
        periodic=periodic,
        lattice={"stencil": stencil, "collision": collision, "tau": 0.8},
        acceleration=formulas,
        obstacles={
            "step": {"shape": {"box": {"min": [4, 2, 1][:count], "max": [7, 4, 3][:count]}}}
        },
        time={"steps": steps},
    )
    padding = [(0, int(axis not in periodic)) for axis in "xyz"[:count]]
    solid = np.zeros(cells, bool)
    solid[(slice(4, 7), slice(2, 4), slice(1, 3))[:count]] = True
    solid = np.pad(solid, padding, constant_values=True)
    x, y, *_ = np.meshgrid(*map(centers, solid.shape), indexing="ij")
    force = np.stack([0.01 * np.sin(y + 0.3 * x), 0.005 * np.cos(x), 0.002 * x / 19][:count], -1)
    velocity, pressure = textbook(stencil, solid, force, 0.8, odd_tau, steps)
    inside = tuple(map(slice, cells))
    ours = np.moveaxis(run.field("velocity").T, 0, -1)[..., :count]
    assert ours.reshape(*cells, count) == approx(velocity[inside], abs=1e-13)
    assert run.field("pressure").T.reshape(cells) == approx(pressure[inside], abs=1e-13)
    assert (run.field("solid").T.reshape(cells) == solid[inside]).all()


@pytest.mark.parametrize("precision", ["double", "float"])
@pytest.mark.parametrize(("stencil", "collision"), MODELS)
def test_a_shear_wave_drifts_and_decays_in_si_units(tmp_path, stencil, collision, precision):
    count = int(stencil[1])
    wave = "0.2*sin(2*pi*(x + y)/0.48)"
    run = flow(
        tmp_path,
        [48, 48, 1][:count],
        spacing=0.01,
        periodic="xyz"[:count],
        lattice={"stencil": stencil, "collision": collision, "precision": precision},
        fluid={"density": 900, "viscosity": 0.004},
        reference={"velocity": 1},
        initial={"velocity": [f"0.5 + {wave}", f"-{wave}", 0][:count]},
        acceleration=[1, 0, 0][:count],
        time={"steps": 601},
    )
    t, k = run.summary["time"], 2 * np.pi / 0.48
    assert t == approx(601 * 0.05 * 0.01)
    x, y = np.meshgrid(centers(48, 0.01), centers(48, 0.01))
    exact = 0.2 * np.exp(-2 * 0.004 * k**2 * t) * np.sin(k * (x + y - 0.5 * t - t**2 / 2))
    assert -run.field("velocity")[0, :, :, 1] == approx(exact, abs=1e-3)
    assert run.summary["mean_velocity"][0] == approx(0.5 + t, rel=1e-4)
    mass = 900 * 0.48**2 * (1 if count == 2 else 0.01)
    assert run.summary["mass"] == approx(mass, rel=1e-6)
    energy = mass * ((0.5 + t) ** 2 + 2 * (exact**2).mean()) / 2
    assert run.summary["kinetic_energy"] == approx(energy, rel=1e-3)


def test_a_changing_force_is_second_order_in_time(tmp_path):
    sections = {"acceleration": ["1e-3*cos(t/20)", 0], "time": {"steps": 31}}
    summary = flow(tmp_path, [4, 4], periodic="xy", **sections).summary
    assert summary["mean_velocity"][0] == approx(0.02 * np.sin(31 / 20), rel=(1 / 20) ** 2 / 7)


@pytest.mark.parametrize(("stencil", "collision"), [MODELS[0], MODELS[4], MODELS[5], MODELS[-1]])
def test_smagorinsky_adds_its_viscosity(tmp_path, stencil, collision):
    count = int(stencil[1])
    run = flow(
        tmp_path,
        [40, 1, 1][:count],
        periodic="yz"[: count - 1],
        lattice={"stencil": stencil, "collision": collision, "tau": 0.53, "smagorinsky": 1},
        fluid={"density": 1, "viscosity": 0.01},
        acceleration=along(1, 5e-6, count),
        time={"steady": 1e-8},
    )
    # (viscosity + |slope|) slope = acceleration times the distance from the middle
    stress = 5e-6 * (20 - np.arange(1, 20))
    slope = np.sqrt(0.005**2 + stress) - 0.005
    assert np.diff(run.field("velocity")[0, 0, :20, 1]) == approx(slope, rel=0.02)


@pytest.mark.parametrize(
    ("stencil", "axis"), [("D2Q9", 0), ("D2Q9", 1), ("D3Q19", 2), ("D3Q27", 0)]
)
def test_pressure_and_a_moving_wall_drive_the_exact_profile(tmp_path, stencil, axis):
    count = int(stencil[1])
    across = (axis + 1) % count
    names = "xyz"[axis], "xyz"[across]
    run = flow(
        tmp_path,
        [8] * count,
        lattice={"stencil": stencil, "tau": 0.8},
        boundaries={
            f"{names[0]}_min": {"pressure": 100 + 8e-6},
            f"{names[0]}_max": {"pressure": 100},
            f"{names[1]}_min": "wall",
            f"{names[1]}_max": {"wall": {"velocity": along(axis, 1e-4, count)}},
            "default": "slip",
        },
        time=STEADY,
    )
    places = np.meshgrid(*[centers(8)] * count, indexing="ij")[::-1]
    s, n = places[axis], places[across]
    exact = 1e-6 * n * (8 - n) / 0.2 + 1e-4 * n / 8
    assert run.field("velocity")[..., axis].squeeze() == approx(exact, abs=1e-8)
    assert run.field("pressure").squeeze() - 100 == approx(1e-6 * (8 - s), abs=1e-8)


@pytest.mark.parametrize(("stencil", "collision"), MODELS)
def test_a_uniform_stream_passes_edges_and_corners_untouched(tmp_path, stencil, collision):
    count = int(stencil[1])
    stream = along(0, 0.05, count)
    run = flow(
        tmp_path,
        [9, 6, 5][:count],
        lattice={"stencil": stencil, "collision": collision, "tau": 0.8},
        initial={"velocity": stream},
        boundaries={
            "x_min": {"velocity": stream},
            "x_max": {"pressure": 7},
            "y_min": {"wall": {"velocity": stream}},
            "default": "slip",
        },
        time={"steps": 51},
    )
    assert np.abs(run.field("velocity") - [0.05, 0, 0]).max() < 1e-14
    assert np.abs(run.field("pressure") - 7).max() < 1e-13


def test_a_slip_wall_is_a_plane_of_symmetry(tmp_path):
    def run(name, cells, boundaries):
        ball = {"shape": {"sphere": {"center": [8.2, 8, 8], "radius": 3.3}}}
        openings = {"x_min": {"velocity": [0.05, 0, 0]}, "x_max": {"pressure": 0}}
        sections = {"obstacles": {"ball": ball}, "time": {"steps": 101, "ramp": 30}}
        return flow(tmp_path / name, cells, boundaries=openings | boundaries, **sections)

    whole = run("whole", [20, 16, 16], {})
    quarter = run("quarter", [20, 8, 8], {"y_max": "slip", "z_max": "slip"})
    assert quarter.field("velocity") == approx(whole.field("velocity")[:8, :8], abs=1e-9)
    drags = [each.summary["obstacles"]["ball"]["force"][0] for each in (whole, quarter)]
    assert drags[0] == approx(4 * drags[1])


def test_an_inlet_delivers_its_flow_and_starts_no_lasting_wave(tmp_path):
    def swing(name, **ramp):
        run = flow(
            tmp_path / name,
            [60, 4],
            lattice={"tau": 0.53, "outlets": "fixed"},
            fluid={"density": 1, "viscosity": 0.01},
            boundaries={
                "x_min": {"velocity": [0.02, 0]},
                "x_max": {"pressure": 0},
                "default": "slip",
            },
            time={"steps": 2500} | ramp,
            output={"history_steps": 10},
        )
        return np.abs(run.history()["mean_velocity.x"][-100:] / 0.02 - 1).max()

    assert swing("gentle") < 2e-3
    assert swing("sudden", ramp=0) > 0.3


def test_an_inlet_follows_its_formula_in_time(tmp_path):
    pulse = ["boundaries.x_min.velocity.0=0.02*(t < 5)", "output.history_steps=10"]
    lbm(CASES / "stream.yaml", tmp_path, *pulse, "time={end: 100}")
    history = Result(tmp_path).history()
    assert (history["probes.inlet.velocity.x"] == 0.02 * (history["time"] < 5)).all()
    assert np.trapz(history["mean_velocity.x"], history["time"]) == approx(0.1, rel=5e-3)


def test_no_pressure_is_ramped_if_one_follows_a_formula_in_time(tmp_path):
    pulse = ["boundaries.x_min={pressure: 0.5*(t < 5)}", "probes.outlet=[0.4, 0.05]"]
    lbm(CASES / "stream.yaml", tmp_path, *pulse, "time={end: 30}")
    history = Result(tmp_path).history()
    assert (history["probes.inlet.pressure"] == 0.5 * (history["time"] < 5)).all()
    assert (history["probes.outlet.pressure"] == 0).all()
    assert history["mean_velocity.x"].min() > -1e-9


def test_a_square_duct(tmp_path):
    sections = {"acceleration": [0, 0, 1e-5], "probes": {"axis": [10.5, 10.5, 0]}}
    summary = flow(tmp_path, [21, 21, 2], periodic="z", time=STEADY, **sections).summary
    assert summary["permeability"] == approx(0.0351443 * 21**2, rel=3e-3)
    assert summary["probes"]["axis"]["velocity"][2] == approx(0.0736714e-4 * 21**2, rel=3e-3)


def test_a_wall_between_cells_stays_put_whatever_the_viscosity(tmp_path):
    profiles = []
    for tau in (0.6, 1, 3):
        run = flow(
            tmp_path / str(tau),
            [2, 24],
            periodic="xy",
            lattice={"tau": tau},
            acceleration=[1e-6, 0],
            obstacles={"banks": {"shape": {"where": "y < 2.2 or y > 21.1"}}},
            probes={"near": [1, 2.4], "surface": [1, 21.1]},
            time=STEADY,
        )
        profiles.append(run.field("velocity")[0, 2:21, 0, 0])
        assert run.summary["obstacles"]["banks"]["force"] == approx([38e-6, 0], abs=1e-12)
        assert run.summary["probes"]["near"]["velocity"][0] == approx(5e-6 * 0.2 * 18.7, rel=0.06)
        assert run.summary["probes"]["surface"]["velocity"] == [0, 0]
    y = centers(24)[2:21]
    assert profiles[0] == approx(5e-6 * (y - 2.2) * (21.1 - y), abs=2e-6)
    assert profiles[1] == approx(profiles[0], rel=1e-3)
    assert profiles[2] == approx(profiles[0], rel=1e-3)


@pytest.mark.parametrize(("stencil", "collision"), MODELS)
def test_a_closed_box_keeps_its_mass(tmp_path, stencil, collision):
    count = int(stencil[1])
    run = flow(
        tmp_path,
        [20, 12, 9][:count],
        lattice={"stencil": stencil, "collision": collision, "tau": 0.6},
        fluid={"density": 1, "viscosity": 1 / 30},
        boundaries={"y_max": {"wall": {"velocity": [0.1, 0, 0.03][:count]}}, "x_max": "slip"},
        obstacles={
            "step": {"shape": {"box": {"min": [4, 0, 2][:count], "max": [9, 5, 6][:count]}}},
            "at_lid": {"shape": {"box": {"min": [0, 9, 0][:count], "max": [3, 12, 4][:count]}}},
        },
        time={"steps": 1000},
        output={"history_steps": 33},
    )
    history = run.history()
    assert history["kinetic_energy"][-1] > 0.01
    assert history["mass"] == approx((1 - run.field("solid")).sum(), rel=1e-13)


def test_the_flow_in_a_sealed_box_neither_drifts_nor_alternates(tmp_path):
    run = flow(
        tmp_path,
        [24, 24],
        boundaries={"y_max": {"wall": {"velocity": [0.05, 0]}}},
        obstacles={"mound": {"shape": {"sphere": {"center": [10.3, 0], "radius": 14.9}}}},
        probes={"above": [12, 19]},
        time={"steps": 60_000},
        output={"history_steps": 9999},  # an odd count shows what alternates from step to step
    )
    history = run.history()
    assert history["mass"][-1] != approx(history["mass"][4], rel=1e-5)
    for column in ("probes.above.pressure", "obstacles.mound.force.y"):
        assert history[column][4:] == approx(history[column][-1], rel=1e-8)
    assert run.field("pressure").sum() == approx(0, abs=1e-12)


@pytest.mark.parametrize(("stencil", "collision"), [("D2Q9", "regularized"), ("D3Q27", "cumulant")])
def test_the_sturdier_interpolation_finds_the_wall(tmp_path, stencil, collision):
    count = int(stencil[1])
    run = flow(
        tmp_path,
        [2, 24, 2][:count],
        periodic="xyz"[:count],
        lattice={"stencil": stencil, "collision": collision, "tau": 0.8},
        acceleration=along(0, 1e-6, count),
        obstacles={"banks": {"shape": {"where": "y < 2.2 or y > 21.3"}}},
        time=STEADY,
    )
    y = centers(24)[2:21]
    assert run.field("velocity")[0, 2:21, 0, 0] == approx(5e-6 * (y - 2.2) * (21.3 - y), abs=3e-6)


def test_a_thin_wing_is_stable_up_to_the_warning(tmp_path):
    coarse = ["domain.cells=[48,24,20]", "fluid.viscosity=5.1e-4", "time.end=1", "output=null"]
    summary = lbm(INPUTS / "wing.yaml", tmp_path, "lattice.collision=regularized", *coarse)
    assert 0 < summary["obstacles"]["wing"]["drag_coefficient"] < 1


def test_a_run_that_stops_early_has_not_converged(tmp_path):
    result = launch(
        "cartwright-lbm", INPUTS / "cavity.yaml", "--output", tmp_path, "--set", "time.end=1"
    )
    assert result.returncode == 0
    assert "stopped before the steady state" in result.stderr
    assert '"converged": false' in (tmp_path / "summary.json").read_text()


def test_the_picture_of_vorticity_shows_its_sign(tmp_path):
    lbm(INPUTS / "decaying_vortex.yaml", tmp_path, "time={steps: 1}")
    pixels = np.array(Image.open(tmp_path / "fields_00000001.png").convert("RGB"), int)
    warmth = pixels[..., 0] - pixels[..., 2]
    rows, columns = np.nonzero(np.abs(warmth[:, : warmth.shape[1] * 3 // 4]) > 30)
    quarter = (rows.max() - rows.min()) // 4
    # 2 k sin(kx) sin(ky), with y upward
    assert warmth[rows.max() - quarter, columns.min() + quarter] > 50
    assert warmth[rows.min() + quarter, columns.min() + quarter] < -50


def test_every_input_is_valid_and_draws_no_warning():
    cases = [path for path in INPUTS.glob("*.yaml") if "fluid:" in path.read_text()]
    assert len(cases) >= 9
    for case in cases:
        result = launch("cartwright-lbm", case, "--check", ranks=2, env={"OMP_NUM_THREADS": "1"})
        assert (result.returncode, result.stderr) == (0, ""), case
        assert "tau = " in result.stdout
