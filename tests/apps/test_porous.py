"""Flows through porous samples: the fluid stored alone, connected pores, and short cuts."""

import json
from collections import deque

import h5py
import numpy as np
import pytest
from flows import CASES, box_triangles, write_stl
from jobs import Case
from programs import contents, launch, lbm, only_message, read_field, settings

WATER = {"density": 1000, "viscosity": 1e-6}
VOXEL = 1e-6
PRESSURES = ["domain.periodic=[]", "acceleration=null", "boundaries.x_min={pressure: 30}"]
PRESSURES += ["boundaries.x_max={pressure: 10}"]


def grains(shape, share, seed, blur=1):
    """Smoothed noise, of which that share is solid. The axes are z, y, x."""
    noise = np.random.default_rng(seed).random(shape)
    for axis in [*range(len(shape))] * blur:
        noise += np.roll(noise, 1, axis) + np.roll(noise, -1, axis)
    return noise > np.quantile(noise, 1 - share)


def sample(folder, solid):
    """A periodic sample with all defaults, driven along x."""
    np.save(folder / "solid.npy", solid.astype("u1"))
    case = {
        "domain": {
            "image": {"file": "solid.npy", "voxel_size": VOXEL},
            "periodic": list("xyz"[: solid.ndim]),
        },
        "fluid": WATER,
        "acceleration": [1000] + [0] * (solid.ndim - 1),
        "obstacles": {"rock": {"shape": {"voxels": {"value": 1}}}},
        "time": {"steady": 1e-4},
    }
    (folder / "sample.yaml").write_text(json.dumps(case))
    return Case("cartwright-lbm", folder / "sample.yaml")


def last(folder, name):
    return read_field(max(folder.glob("fields_*.hdf")), name)


def outcome(folder):
    found = {"history": contents(folder)["history.csv"]}
    with h5py.File(max(folder.glob("fields_*.hdf"))) as file:
        found |= {name: data[...].tobytes() for name, data in file["VTKHDF/CellData"].items()}
    with h5py.File(folder / "checkpoint.h5") as file:
        found |= {"/" + name: data[...].tobytes() for name, data in file["fields"].items()}
    return found


DUCTS = {
    "duct": [],
    "closed": [
        "domain.periodic=[]",
        "boundaries={y_max: {wall: {velocity: [1, 0, 0.5]}}, z_min: slip}",
        "lattice={stencil: D3Q27, collision: cumulant, precision: float, smagorinsky: 0.1}",
    ],
    "periodic": [
        "domain.periodic=[x, y, z]",
        "boundaries=null",
        "thermal.boundaries=null",
        "lattice.collision=regularized",
        "obstacles.plates.shape.stl.file=plates.stl",
        "output.average.from=0",
    ],
    "open": ["domain.periodic=[]", "lattice.stencil=D3Q27", "boundaries.default={pressure: 5}"],
}
SAVED = ["checkpoint.every_steps=1000", "output.history_steps=7"]


@pytest.mark.parametrize("variant", DUCTS)
def test_the_fluid_alone_has_the_bits_of_the_full_grid(duct, tmp_path, variant):
    """With curved, thin and ragged walls that meet every kind of face and the ranks' borders."""
    plates = [([0.88, 0.1, 2.2], [0.91, 1.2, 3]), ([-1.01, 0.3, 2.3], [-0.98, 0.9, 2.8])]
    write_stl(tmp_path / "plates.stl", [each for box in plates for each in box_triangles(*box)])
    solid = grains((11, 14, 37), 0.25, seed=1, blur=0)
    solid[:, :, :3] = False
    solid[:, :, 8:] &= variant != "duct"  # whose inlet must not feed a closed pore
    np.save(tmp_path / "grit.npy", solid.astype("u1"))
    common = [*DUCTS[variant], *SAVED, "obstacles.grit.shape.voxels.file=grit.npy"]
    case = Case("cartwright-lbm", duct, *common)
    case.run(tmp_path / "all", "lattice.stored=all")
    expected = outcome(tmp_path / "all")
    for dims in [1, 1, 1], [2, 2, 2] if variant != "closed" else [1, 3, 1]:
        folder = tmp_path / str(dims)
        words = ["lattice.stored=fluid", f"parallel.dims={dims}"]
        case.run(folder, *words, ranks=int(np.prod(dims)))
        assert outcome(folder) == expected, dims


@pytest.mark.parametrize("shape", [(14, 15, 16), (40, 47)], ids=["3-D", "2-D"])
def test_a_run_that_jumps_restarts_to_its_bits_on_any_ranks_and_storage(tmp_path, shape):
    solid = grains(shape, 0.55 if len(shape) == 3 else 0.25, seed=2)
    solid[..., 2:6, :] = False
    case = sample(tmp_path, solid)
    common = [*SAVED, "time.steady=1e-11", "output.history_steps=1"]
    whole = case.run(tmp_path / "whole", *common, "time.steps=333", "lattice.stored=all")
    assert whole["connected_porosity"] > 0
    parts = tmp_path / "parts"
    case.run(parts, *common, "time.steps=49", "lattice.stored=fluid", ranks=3)
    for steps, stored, ranks in (150, "all", 2), (210, "fluid", 1), (333, "fluid", 4):
        words = [f"time.steps={steps}", f"lattice.stored={stored}"]
        case.run(parts, "--restart", *common, *words, ranks=ranks)
    assert "/past_states" in outcome(parts)
    assert outcome(parts) == outcome(tmp_path / "whole")


def on_a_path(solid, is_periodic):
    """By a search from each cell, which counts how often it has gone around along x."""
    found, laps = np.zeros(solid.shape, bool), {}
    for start in map(tuple, np.argwhere(~solid)):
        if start in laps:
            continue
        laps[start], cells, queue, winds = 0, [start], deque([start]), False
        while queue:
            here = queue.popleft()
            for step in [*np.eye(3, dtype=int), *-np.eye(3, dtype=int)]:
                wraps, there = np.divmod(here + step, solid.shape)
                if solid[tuple(there)] or (wraps.any() and not is_periodic):
                    continue
                if tuple(there) not in laps:
                    laps[tuple(there)] = laps[here] + wraps[2]
                    cells.append(tuple(there))
                    queue.append(tuple(there))
                winds |= laps[tuple(there)] != laps[here] + wraps[2]
        xs = {cell[2] for cell in cells}
        found[tuple(np.transpose(cells))] = winds if is_periodic else len(xs) == solid.shape[2]
    return found


@pytest.mark.parametrize("is_periodic", [True, False], ids=["periodic", "open"])
def test_connected_pores_are_those_that_a_serial_search_finds(tmp_path, is_periodic):
    shares = []
    for seed, ranks in enumerate([1, 3, 4, 2]):
        solid = grains((7, 9, 12), [0.62, 0.66, 0.64, 0.8][seed], seed, blur=0)
        words = ["time.steps=0", *([] if is_periodic else PRESSURES)]
        summary = sample(tmp_path, solid).run(tmp_path / str(seed), *words, ranks=ranks)
        assert summary["porosity"] == np.mean(~solid)
        assert summary["connected_porosity"] == np.mean(on_a_path(solid, is_periodic))
        shares.append(summary["connected_porosity"] / summary["porosity"])
    assert 0 in shares and 0 < max(shares) < 1


def test_a_pore_that_is_longer_than_the_period_but_has_ends_is_no_path(tmp_path):
    solid = np.ones((12, 10), bool)
    solid[1:3, :7] = solid[1:7, 5:7] = solid[5:7, 5:] = solid[5:7, :3] = solid[1:3, 9] = False
    case = sample(tmp_path, solid)
    summary = case.run(tmp_path / "at once", ranks=2)
    assert (summary["steps"], summary["converged"]) == (0, True)
    assert (summary["permeability"], summary["connected_porosity"]) == (0, 0)
    weight = 1000 * 1000 * np.sum(~solid) * VOXEL**2
    assert summary["obstacles"]["rock"]["force"][0] == pytest.approx(weight, rel=1e-9)
    case.run(tmp_path / "stepped", "lattice={extrapolates: false}", "time.steady=1e-9")
    at_rest = last(tmp_path / "stepped", "pressure")
    assert np.allclose(last(tmp_path / "at once", "pressure"), at_rest, atol=1e-6 * at_rest.max())


def test_each_side_of_a_seal_has_the_pressure_of_its_opening(tmp_path):
    solid = np.zeros((6, 6, 14), bool)
    solid[:, :, 9] = True
    summary = sample(tmp_path, solid).run(
        tmp_path / "run", *PRESSURES, "domain.periodic=[y, z]", ranks=3
    )
    assert (summary["steps"], summary["converged"], summary["permeability"]) == (0, True, 0)
    heavy = sample(tmp_path, solid).run(tmp_path / "heavy", *PRESSURES, "acceleration=[-1e3, 0, 0]")
    assert heavy["steps"] == 0
    row = last(tmp_path / "heavy", "pressure").reshape(solid.shape)[0, 0]
    assert row[[0, 8, 10, 13]] == pytest.approx([29.5, 21.5, 13.5, 10.5])
    pressure = last(tmp_path / "run", "pressure").reshape(solid.shape)
    assert np.allclose(pressure[:, :, :9], 30) and np.allclose(pressure[:, :, 10:], 10)
    assert summary["obstacles"]["rock"]["force"][0] == pytest.approx(20 * 36 * VOXEL**2)


@pytest.mark.parametrize("drive", [[], PRESSURES], ids=["acceleration", "pressures"])
def test_slits_have_the_permeability_of_poiseuille_flow(tmp_path, drive):
    solid = np.ones((40, 16), bool)
    solid[1:4] = solid[8:20] = False
    solid[25:30, 3:9] = False  # closed
    summary = sample(tmp_path, solid).run(tmp_path / "run", "time.steady=1e-7", *drive)
    # The cells' centers sample each parabola, which adds half a cell squared to its width's square.
    expected = sum(width * (width**2 + 0.5) / 12 for width in (3, 12)) / 40 * VOXEL**2
    assert summary["permeability"] == pytest.approx(expected, rel=1e-6, abs=0)
    assert (summary["porosity"], summary["connected_porosity"]) == (270 / 640, 240 / 640)


def cavern_behind_a_throat():
    solid = np.ones((60, 60), bool)
    solid[2:5] = solid[14:58, 8:52] = False
    solid[5:14, 10] = solid[5:14, 48] = False
    return solid


@pytest.mark.parametrize(
    ("solid", "words"),
    [
        (grains((20, 20, 24), 0.7, seed=3), ["lattice.tau=1.5"]),
        (grains((16, 16, 24), 0.65, seed=4), PRESSURES),
        (grains((48, 48), 0.02, seed=5, blur=2), []),
        (cavern_behind_a_throat(), []),
    ],
    ids=["rock", "between pressures", "dilute", "cavern"],
)
def test_jumps_reach_the_steady_state_of_plain_steps_sooner(tmp_path, solid, words):
    case = sample(tmp_path, solid)
    quick = case.run(tmp_path / "quick", *words, "time.steady=1e-3")
    slow = [*words, "lattice.extrapolates=false"]
    plain = case.run(tmp_path / "plain", *slow, "time.steady=1e-3")
    exact = case.run(tmp_path / "exact", *slow, "time.steady=1e-5")
    assert quick["converged"] and exact["converged"]
    assert quick["steps"] < 0.7 * plain["steps"]
    error = last(tmp_path / "quick", "velocity") - last(tmp_path / "exact", "velocity")
    assert np.linalg.norm(error) < 1e-3 * np.linalg.norm(last(tmp_path / "exact", "velocity"))
    assert quick["permeability"] == pytest.approx(exact["permeability"], rel=1e-3, abs=0)


INLET = ["domain.periodic=[]", "acceleration=null", "lattice.tau=1"]
INLET += ["boundaries={x_min: {velocity: [1e-4, 0]}, x_max: {pressure: 0}}"]
BANKS = ["lattice.tau=0.6", "obstacles.rock.shape={where: 'y < 2.2e-6 or y > 21.1e-6'}"]


@pytest.mark.parametrize(
    ("solid", "words"),
    [
        (grains((16, 16, 24), 0.65, seed=4), PRESSURES),
        (grains((24, 100), 0.15, seed=4, blur=2) & (np.arange(100) > 3), INLET),
        (np.eye(24, 2, dtype=bool), BANKS),
    ],
    ids=["an alternating mode", "an outlet", "a drifting mass"],
)
def test_jumps_go_all_the_way_in_spite_of(tmp_path, solid, words):
    case = sample(tmp_path, solid)
    assert case.run(tmp_path / "quick", *words, "time={steady: 1e-8, steps: 8000}")["converged"]
    plain = ["lattice.extrapolates=false", "lattice.outlets=fixed", "time.steady=1e-9"]
    case.run(tmp_path / "plain", *words, *plain)
    exact = last(tmp_path / "plain", "velocity")
    error = last(tmp_path / "quick", "velocity") - exact
    assert np.linalg.norm(error) < 1e-8 * np.linalg.norm(exact)


def test_a_permeability_does_not_depend_on_the_drive(tmp_path):
    solid = grains((32, 32), 0.2, seed=6)
    case = sample(tmp_path, solid)
    weak = case.run(
        tmp_path / "weak", *PRESSURES, "boundaries.x_min.pressure=10.01", "lattice.tau=0.8"
    )
    hard = case.attempt(tmp_path / "hard", *PRESSURES, "boundaries.x_min.pressure=100010")
    assert hard.returncode == 0 and "too strong for Darcy's law" in hard.stderr
    found = json.loads((tmp_path / "hard/summary.json").read_text())
    assert found["permeability"] == pytest.approx(weak["permeability"], rel=1e-4, abs=0)
    speed = found["permeability"] * 1e5 / (1e-3 * 32 * VOXEL)
    assert found["mean_velocity"][0] == pytest.approx(speed, rel=1e-9)
    assert found["mass"] == pytest.approx(1000 * np.sum(~solid) * VOXEL**2, rel=1e-4)
    assert last(tmp_path / "hard", "pressure").max() == pytest.approx(1e5, rel=0.05)
    assert case.attempt(tmp_path / "gentle").stderr == ""
    inertial = case.attempt(tmp_path / "inertial", "acceleration.0=3e5", "lattice.tau=0.8")
    assert "inertia may have lowered" in inertial.stderr


def test_gravity_counts_along_the_openings_and_leaves_no_permeability_across_them(tmp_path):
    case = sample(tmp_path, grains((20, 24), 0.25, seed=6))
    plain = case.run(tmp_path / "plain", *PRESSURES)["permeability"]
    along = case.run(tmp_path / "along", *PRESSURES, "acceleration=[500, 0]")["permeability"]
    assert along == pytest.approx(plain, rel=1e-2, abs=0)
    short = [*PRESSURES, "lattice.tau=0.8", "time.steps=10"]
    assert "permeability" not in case.run(tmp_path / "across", *short, "acceleration=[0, -9.81]")
    balance = "acceleration=[-20/(1000*24e-6)*(1 + 1e-13), 0]"
    assert "permeability" not in case.run(tmp_path / "at rest", *short, balance)


def test_a_wide_slit_takes_a_fraction_of_its_viscous_time(tmp_path):
    summary = sample(tmp_path, np.arange(102)[:, None] + np.zeros(8) < 2).run(tmp_path / "run")
    assert summary["permeability"] == pytest.approx(
        (100**3 + 50) / 12 / 102 * VOXEL**2, rel=1e-4, abs=0
    )
    assert summary["steps"] < 20_000  # plain steps take over 100,000


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["time.end=1"], "stop at time.steady alone"),
        (["domain.periodic=[y]"], "make the axis of a constant acceleration periodic"),
        ([*PRESSURES, "acceleration=[0, -9.81]"], "take out the acceleration"),
        ([*PRESSURES, "boundaries.x_min.pressure=10"], "not equal ones"),
    ],
)
def test_what_keeps_a_case_from_a_permeability_is_named(tmp_path, words, cause):
    result = sample(tmp_path, grains((8, 8), 0.3, seed=8)).attempt(tmp_path / "run", *words)
    assert cause in only_message(result)


def test_a_low_tau_between_pressures_gets_a_warning(tmp_path):
    case = sample(tmp_path, grains((12, 12), 0.2, seed=6))
    words = [*PRESSURES, "boundaries.x_min.pressure=10.1", "lattice.tau=0.55"]
    assert "openings that cut through pores" in case.attempt(tmp_path / "run", *words).stderr


def test_a_long_assignment_is_named_by_its_key(tmp_path):
    spheres = [{"sphere": {"center": [0, 0], "radius": radius}} for radius in [1e-6] * 30 + [-1]]
    shape = f"obstacles.rock.shape={json.dumps({'union': spheres})}"
    result = sample(tmp_path, grains((8, 8), 0.3, seed=8)).attempt(tmp_path / "run", shape)
    assert "--set obstacles.rock.shape=...:" in only_message(result)


def test_an_array_of_one_slice_is_a_plane(tmp_path):
    solid = grains((12, 12), 0.2, seed=6)
    case = sample(tmp_path, solid)
    flat = case.run(tmp_path / "flat")["permeability"]
    np.save(tmp_path / "solid.npy", solid[None].astype("u1"))
    assert case.run(tmp_path / "slice")["permeability"] == flat


def test_the_ranks_share_the_fluid(tmp_path):
    solid = np.ones((24, 24, 24), bool)
    solid[:10, :12, :11] = grains((10, 12, 11), 0.3, seed=7)
    case = sample(tmp_path, solid)
    assert case.run(tmp_path / "cut", "time.steps=0", ranks=4)["mapping"]["imbalance"] < 1.15
    even = case.run(tmp_path / "even", "time.steps=0", "parallel.cuts=even", ranks=4)
    assert even["mapping"]["imbalance"] > 2


def test_a_moving_body_needs_all_cells():
    arguments = [CASES / "mixer.yaml", "--check", *settings("lattice.stored=fluid")]
    result = launch("cartwright-lbm", *arguments)
    assert result.returncode == 2
    assert "moves, so all cells must be stored; set lattice.stored to all" in only_message(result)


def test_voxels_that_are_no_cubes_are_refused(tmp_path):
    case = sample(tmp_path, grains((8, 8), 0.3, seed=8))
    result = case.attempt(tmp_path / "run", "domain.image.voxel_size=[1e-6, 2e-6]")
    assert "resample the image" in only_message(result)


def test_an_image_has_the_walls_of_the_boxes_that_it_shows(tmp_path):
    solid = np.zeros((9, 10, 11), bool)
    solid[2:5, 3:6, :4] = solid[5:8, 6:9, 2:7] = True  # they touch along an edge
    case = sample(tmp_path, solid)
    corners = [([0, 3, 2], [4, 6, 5]), ([2, 6, 5], [7, 9, 8])]
    boxes = [
        {"box": {"min": [VOXEL * x for x in low], "max": [VOXEL * x for x in high]}}
        for low, high in corners
    ]
    shape = f"obstacles.rock.shape={json.dumps({'union': boxes})}"
    lbm(case.file, tmp_path / "image", "time.steps=60")
    lbm(case.file, tmp_path / "boxes", "time.steps=60", shape)
    assert (last(tmp_path / "image", "velocity") == last(tmp_path / "boxes", "velocity")).all()
