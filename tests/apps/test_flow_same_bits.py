"""A flow's results must not depend on how the grid is cut."""

import numpy as np
import pytest
from flows import CASES, box_triangles, write_stl
from jobs import Case
from jobs import results as files_in
from programs import INPUTS, IS_SLOW_RUN, contents, lbm, read_field

OUTPUT = "output={every_steps: 20, picture: vorticity, history_steps: 7}"
CUTS = [[2, 1, 1], [1, 3, 1], [1, 2, 2], [4, 1, 1], [2, 2, 2]]
CLOSED = [
    "domain.periodic=[]",
    "boundaries={y_max: {wall: {velocity: [1, 0, 0.5]}}, z_min: slip}",
    "lattice={stencil: D3Q27, collision: cumulant, precision: float, smagorinsky: 0.1}",
]
PERIODIC = [
    "domain.periodic=[x, y, z]",
    "boundaries=null",
    "thermal.boundaries=null",
    "lattice.collision=regularized",
]
OPEN = ["domain.periodic=[]", "lattice.stencil=D3Q27", "boundaries.default={pressure: 5}"]
PLATES = [*PERIODIC, "obstacles.plates.shape.stl.file=plates.stl"]


# So that blocked passes have many tiles.
SMALL_CACHES = {"HWLOC_SYNTHETIC": "l3:1(size=262144) l2:2(size=65536) core:1 pu:1"}


def results(case, folder, dims, *assignments):
    cut = f"parallel.dims={dims}"
    env = SMALL_CACHES if any("steps_per_pass" in each for each in assignments) else None
    summary = lbm(case, folder, OUTPUT, cut, *assignments, ranks=int(np.prod(dims)), env=env)
    files = {name: data for name, data in contents(folder).items() if name.endswith(("png", "csv"))}
    has_heat = "thermal" in case.read_text() and "thermal=null" not in assignments
    for path in folder.glob("*.hdf"):
        for name in ["velocity", "pressure", "solid"] + ["temperature"] * has_heat:
            files[path.name, name] = read_field(path, name).tobytes()
    assert len(files) > 8
    return files, summary["residual"]


each_variant = pytest.mark.parametrize(
    "variant",
    [[], CLOSED, PERIODIC, OPEN, PLATES],
    ids=["duct", "closed", "periodic", "open", "plates"],
)


def write_plates(folder):
    """Thinner than a cell, along the borders between ranks and along a periodic face."""
    plates = [([0.88, 0.1, 2.2], [0.91, 1.2, 3]), ([-1.01, 0.3, 2.3], [-0.98, 0.9, 2.8])]
    plates += [([-0.5, 0.69, 2.1], [0.3, 0.72, 2.9]), ([0, 0.2, 2.4], [0.2, 0.4, 2.6])]
    write_stl(folder / "plates.stl", [each for box in plates for each in box_triangles(*box)])


@each_variant
def test_several_steps_in_a_pass_in_three_dimensions(duct, tmp_path, variant):
    write_plates(tmp_path)
    common = [*variant, "thermal=null", "obstacles.ball.temperature=null", "acceleration.0=sin(z)"]
    single = results(duct, tmp_path / "single", [1, 1, 1], *common, "time.steps_per_pass=1")
    for depth, dims in enumerate([[1, 1, 1], *(CUTS if IS_SLOW_RUN else CUTS[::2])]):
        blocked = f"time.steps_per_pass={5 - depth % 4}"
        assert results(duct, tmp_path / str(dims), dims, *common, blocked) == single, dims


@each_variant
def test_three_dimensions(duct, tmp_path, variant):
    write_plates(tmp_path)
    serial = results(duct, tmp_path / "serial", [1, 1, 1], *variant)
    for dims in CUTS if IS_SLOW_RUN or not variant else CUTS[1::3]:
        assert results(duct, tmp_path / str(dims), dims, *variant) == serial, dims


@pytest.mark.parametrize("variant", [OPEN, PERIODIC], ids=["open", "periodic"])
def test_a_rank_with_26_neighbors(duct, tmp_path, variant):
    serial = results(duct, tmp_path / "serial", [1, 1, 1], *variant)
    assert results(duct, tmp_path / "cut", [3, 3, 3], *variant) == serial


def test_a_rank_border_through_the_cylinder(tmp_path):
    case, short = INPUTS / "cylinder.yaml", ["time={steps: 401, steady: 1e-9, ramp: 0.02}"]
    serial = results(case, tmp_path / "serial", [1, 1], *short)
    for dims in ([1, 2], [3, 1], [2, 2], [4, 2]):
        assert results(case, tmp_path / str(dims), dims, *short) == serial, dims
    assert results(case, tmp_path / "blocked", [2, 1], *short, "time.steps_per_pass=4") == serial


def test_a_body_across_periodic_faces_is_the_body_in_the_middle(tmp_path):
    def run(name, center):
        shape = f"obstacles.grain.shape.sphere={{center: {center}, radius: 4.6}}"
        box = ["domain.cells=[16,16,16]", "domain.size=[16,16,16]", "acceleration=[1e-16,2e-16,0]"]
        summary = lbm(
            INPUTS / "sphere_packing.yaml", tmp_path / name, shape, *box, "time={steps: 9}"
        )
        return summary["obstacles"]["grain"]["force"], read_field(
            tmp_path / name / "fields_00000009.hdf", "velocity"
        )

    middle, corner = run("middle", [8.25, 8, 8]), run("corner", [0.25, 0, 16])
    assert corner[0] == middle[0]
    assert (np.roll(corner[1], 8, (0, 1, 2)) == middle[1]).all()


def test_a_rotor_with_heat_and_averages_on_any_ranks_and_across_restarts(tmp_path):
    case = Case("cartwright-lbm", CASES / "mixer.yaml")

    def outcome(folder):
        names = [
            "velocity",
            "temperature",
            "solid",
            "vorticity",
            "average_pressure",
            "rms_velocity",
        ]
        last = [read_field(folder / "fields_00000245.hdf", name).tobytes() for name in names]
        return last, files_in(folder)["history.csv"]

    case.run(tmp_path / "serial")
    for dims, depth in ([2, 2, 1], 1), ([1, 1, 3], 4):
        words = [f"parallel.dims={dims}", f"time.steps_per_pass={depth}"]
        case.run(tmp_path / str(depth), *words, ranks=int(np.prod(dims)), env=SMALL_CACHES)
        assert outcome(tmp_path / str(depth)) == outcome(tmp_path / "serial")
    case.run(tmp_path / "parts", "time.steps=70", ranks=2)
    for steps, ranks in (105, 3), (140, 1), (210, 2), (245, 1):
        case.run(tmp_path / "parts", "--restart", f"time.steps={steps}", ranks=ranks)
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "serial")
