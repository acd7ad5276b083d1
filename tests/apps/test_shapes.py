"""Materials from STL and voxel files, and across periodic faces."""

import itertools
import struct

import numpy as np
import pytest
from programs import BUILD, INPUTS, heat, launch, lbm, read_field, settings

CASE = """\
domain: {size: [1.3, 1.0, 0.9], cells: [13, 10, 9], periodic: [x]}
materials:
  - {conductivity: 2, density: 3, heat_capacity: 4}
  - conductivity: 30
    density: 2
    heat_capacity: 5
    shape: %s
initial: {temperature: "sin(7*x*y) + z"}
time: {steps: 5}
"""
Z, Y, X = (np.indices((9, 10, 13)) + 0.5) / 10
SIGNS = itertools.product((1, -1), repeat=3)
OCTAHEDRON = [np.diag(signs)[:: np.prod(signs)] for signs in SIGNS]
QUICK_EXIT = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}


def stl(triangles):
    facets = [struct.pack("<12x9f2x", *np.ravel(triangle)) for triangle in triangles]
    return struct.pack("<80sI", b"solid, yet binary", len(facets)) + b"".join(facets)


def case_with(folder, shape, content=None):
    """The file lies beside the case, and the program runs elsewhere."""
    if content is not None:
        (folder / "body").write_bytes(content)
    (folder / "case.yaml").write_text(CASE % shape)
    return folder / "case.yaml"


def material_on_one_and_three_ranks(case):
    fields = []
    for ranks in (1, 3):
        output = case.parent / str(ranks)
        heat(case, output, ranks=ranks)
        (path,) = output.glob("fields_*.hdf")
        fields.append((read_field(path, "material"), read_field(path)))
    assert all(one.tobytes() == three.tobytes() for one, three in zip(*fields, strict=True))
    return fields[0][0]


def refusal(result):
    messages = [line for line in result.stderr.splitlines() if line.startswith("cartwright-heat:")]
    assert (result.returncode, len(messages)) == (2, 1), result.stderr
    return messages[0]


def test_a_mesh_comes_back_in_through_a_periodic_face(tmp_path):
    shape = "{stl: {file: body, scale: 0.42, translate: [1.2, 0.5, 0.4]}}"
    material = material_on_one_and_three_ranks(case_with(tmp_path, shape, stl(OCTAHEDRON)))
    along = np.minimum(abs(X - 1.2), abs(X + 0.1))
    assert np.array_equal(material, along + abs(Y - 0.5) + abs(Z - 0.4) < 0.42)
    assert material[:, :, 0].any()


def test_each_part_of_a_combination_has_its_periodic_images(tmp_path):
    mesh = "stl: {file: body, scale: 0.42, translate: [1.2, 0.5, 0.4]}"
    bore = "outside: {cylinder: {center: [0, 0.5, 0.4], axis: z, radius: 0.17}}"
    shape = f"{{union: [intersection: [{mesh}, {bore}], where: y > 0.9]}}"
    material = material_on_one_and_three_ranks(case_with(tmp_path, shape, stl(OCTAHEDRON)))
    in_mesh = np.minimum(abs(X - 1.2), abs(X + 0.1)) + abs(Y - 0.5) + abs(Z - 0.4) < 0.42
    in_bore = np.hypot(np.minimum(X, 1.3 - X), Y - 0.5) < 0.17
    assert np.array_equal(material, in_mesh & ~in_bore | (Y > 0.9))


BOXES = [
    f"{{box: {{min: [{low}, 0.13, 0.22], max: [{high}, 0.77, 0.61]}}}}"
    for low, high in [(0.21, 1.04), (0.21, 0.55), (0.55, 1.04), (1.04, 1.2), (0.21, 1.2)]
]
BALL = "{sphere: {center: [0.1, 0.5, 0.4], radius: 0.33}}"


@pytest.mark.parametrize(
    ("plain", "combined"),
    [
        (BOXES[0], f"{{union: [{BOXES[1]}, {BOXES[2]}]}}"),
        (BOXES[0], f"{{intersection: [{BOXES[4]}, outside: {BOXES[3]}]}}"),
        (BALL, f"{{outside: {{outside: {BALL}}}}}"),
        (BALL, f"{{union: [{BALL}, {BALL}]}}"),
    ],
)
def test_cut_cells_do_not_depend_on_how_a_shape_is_put_together(tmp_path, plain, combined):
    fields = []
    for index, shape in enumerate((plain, combined)):
        heat(case_with(tmp_path, shape), tmp_path / str(index), "time={steps: 5, step: 1e-4}")
        fields.append(read_field(tmp_path / f"{index}/fields_00000005.hdf"))
    # A seam through a cut cell moves the point that stands for it, within the grid's error.
    np.testing.assert_allclose(*fields, atol=2e-4 if BOXES[1] in combined else 1e-9)


@pytest.mark.parametrize(
    ("shape", "text"),
    [
        ("{union: []}", "shape.union: a union needs a shape"),
        (f"{{union: [{BALL}, outside: {{spere: 1}}]}}", "did you mean 'sphere'"),
        (f"{{outside: [{BALL}]}}", "shape.outside: "),
    ],
)
def test_a_bad_combination_gets_one_message(tmp_path, shape, text):
    arguments = [case_with(tmp_path, shape), "--check"]
    assert text in refusal(launch("cartwright-heat", *arguments, ranks=2, env=QUICK_EXIT))


PIPE = """\
parameters: {R: 0.42}
domain: {size: [0.2, 1, 1], cells: [4, 20, 20], periodic: [x]}
lattice: {tau: 0.8}
fluid: {density: 1, viscosity: 1}
acceleration: [1, 0, 0]
obstacles:
  wall:
    shape: {outside: {cylinder: {center: [0.1, 0.5, 0.5], axis: x, radius: R, length: 0.2}}}
time: {end: 0.5}
lines:
  radius: {from: [0, 0.5, 0.5], to: [0, 0.5 + 0.6*R, 0.5 + 0.8*R]}
"""


def test_the_outside_of_a_cylinder_is_a_pipe_with_open_ends(tmp_path):
    (tmp_path / "pipe.yaml").write_text(PIPE)
    flow = lbm(tmp_path / "pipe.yaml", tmp_path / "run", ranks=2)["mean_velocity"][0]
    formula = "obstacles.wall.shape={where: (y - 0.5)^2 + (z - 0.5)^2 > R^2}"
    same = lbm(tmp_path / "pipe.yaml", tmp_path / "formula", formula)["mean_velocity"][0]
    assert flow == pytest.approx(same, rel=1e-9)
    r, u = np.loadtxt(tmp_path / "run/line_radius.csv", delimiter=",", skiprows=1, usecols=(0, 4)).T
    np.testing.assert_allclose(u, (0.42**2 - r**2) / 4, atol=0.02 * 0.42**2 / 4)


def test_a_hole_is_small_or_not_by_the_cells(tmp_path):
    first, second, third = OCTAHEDRON[0]
    near = first + 0.02 * (second + third - 2 * first)  # a sliver is missing, 0.01 m wide
    holed = [*OCTAHEDRON[1:], [near, second, third], [first, near, third]]
    shape = "{stl: {file: body, scale: 0.42, translate: [0.6, 0.5, 0.4]}}"
    case = case_with(tmp_path, shape, stl(holed))
    material = material_on_one_and_three_ranks(case)
    assert np.array_equal(material, abs(X - 0.6) + abs(Y - 0.5) + abs(Z - 0.4) < 0.42)
    finer = launch("cartwright-heat", case, "--check", *settings("domain.cells.1=100"))
    assert "not closed: 3 edges are open" in refusal(finer)


@pytest.mark.parametrize("value", [None, 200])
def test_voxels(tmp_path, value):
    labels = np.random.default_rng(5).choice(np.uint8([0, 1, 200]), X.shape)
    shape = f"{{voxels: {{file: body, value: {value}}}}}" if value else "{voxels: {file: body}}"
    material = material_on_one_and_three_ranks(case_with(tmp_path, shape, labels.tobytes()))
    assert np.array_equal(material, labels == value if value else labels != 0)


def test_the_wing_has_the_volume_of_its_profile(tmp_path):
    case = case_with(tmp_path, f"{{stl: {{file: '{INPUTS / 'wing.stl'}'}}}}")
    domain = "domain={size: [0.22, 0.07, 0.32], cells: [110, 70, 16], origin: [-0.01, -0.05, 0]}"
    heat(case, tmp_path / "out", domain)
    (path,) = (tmp_path / "out").glob("fields_*.hdf")
    # A closed four-digit NACA profile fills 0.681 of its chord times its thickness.
    volume = 0.681 * 0.15 * 0.3 * (0.2**2 + 0.2 * 0.12 + 0.12**2) / 3
    assert read_field(path, "material").sum() * 2e-3 * 1e-3 * 2e-2 == pytest.approx(volume, 0.01)


STL = "{stl: {file: body}}"
BAD = [
    (STL, None, "body': No such file"),
    (STL, b"", "it is empty"),
    (STL, stl(OCTAHEDRON)[:-20], "cut short in triangle 8"),
    (STL, stl([*OCTAHEDRON, np.full(9, np.nan)]), "triangle 9 has the vertex (nan"),
    (STL, stl(OCTAHEDRON[1:]), "not closed: 3 edges are open"),
    (STL, b"solid\nfacet normal 0 0 1\nloop\n", "body:3: expected 'outer'"),
    ("{stl: {file: [a, b]}}", None, "expected the name of a file"),
    ("{voxels: {file: body}}", bytes(512), "domain.cells of [8, 8, 8] would fit"),
    ("{voxels: {file: body, value: 256}}", bytes(1170), "255"),
    ("{where: 'sqrt(1.22 - x - y)'}", None, "is NaN at x = 1.25, y = 0.05, z = 0.05"),
]


@pytest.mark.parametrize(("shape", "content", "text"), BAD, ids=[bad[2] for bad in BAD])
def test_a_bad_shape(tmp_path, shape, content, text):
    arguments = [case_with(tmp_path, shape, content), "--check", *settings("parallel.dims=[3,1,1]")]
    message = refusal(launch("cartwright-heat", *arguments, ranks=3, env=QUICK_EXIT, cwd=tmp_path))
    assert "case.yaml:7: materials[1].shape." in message
    assert text in message


def test_a_file_that_only_the_first_rank_finds(tmp_path):
    case_with(tmp_path, STL, stl(OCTAHEDRON))
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    case_with(elsewhere, STL)
    script = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || cd elsewhere; exec "$@"'
    command = ["-c", script, "sh", BUILD / "bin/cartwright-heat", "case.yaml", "--check"]
    result = launch("/bin/sh", *command, ranks=3, env=QUICK_EXIT, cwd=tmp_path)
    assert "cannot read the STL file 'body'" in refusal(result)
