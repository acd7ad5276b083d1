"""Results must not depend on the ranks or on where they are placed."""

import pytest
from programs import contents, heat, read_field

NODES = {2: "2x1", 3: "1x1+1x2", 4: "2x2", 7: "1x3+2x2", 8: "2x4"}
UNIFORM = [
    "materials=[{conductivity: 2, density: 3, heat_capacity: 4}]",
    "source=null",
    "boundaries={x_min: {temperature: 3}, y_max: {convection: {coefficient: 9, ambient: 1}}}",
]


def results(folder):
    fields = read_field(folder / "fields_00000037.hdf").tobytes()
    files = contents(folder)
    return fields, files["history.csv"], files["fields_00000037.png"], files["fields.xmf"]


@pytest.mark.parametrize("variant", [[], UNIFORM], ids=["mixed", "uniform"])
def test_explicit_steps(block, tmp_path, variant):
    common = [*variant, "output={picture: true, history_steps: 5}"]
    heat(block, tmp_path / "serial", *common)
    for ranks, nodes in NODES.items():
        for mapping in ("blocked", "hyperplane"):
            folder = tmp_path / f"{ranks} {mapping}"
            chosen = f"parallel.mapping={mapping}"
            env = {"CARTWRIGHT_NODES": nodes}
            summary = heat(block, folder, *common, chosen, ranks=ranks, env=env)
            assert (summary["ranks"], summary["mapping"]["method"]) == (ranks, mapping)
            assert results(folder) == results(tmp_path / "serial"), folder.name


@pytest.mark.parametrize(
    "variant", [["source=7"], [], UNIFORM], ids=["mixed", "changing", "uniform"]
)
def test_several_steps_in_a_pass(block, tmp_path, variant):
    common = [*variant, "output={picture: true}"]
    heat(block, tmp_path / "single", *common, "time.steps_per_pass=1")
    for ranks, depth in [(1, 5), (2, 3), (4, 64)]:
        heat(block, tmp_path / str(ranks), *common, f"time.steps_per_pass={depth}", ranks=ranks)
        assert results(tmp_path / str(ranks)) == results(tmp_path / "single")


SPOT = "source=900*exp(-((x - 1.2 - 500*t)^2 + (y - 2.4)^2)/0.01) + 7*(z > -2.6)*(x > 2)*sin(1e4*t)"


@pytest.mark.parametrize(
    "variant",
    [
        UNIFORM,
        [*UNIFORM, SPOT],
        ["source=7*(x > 1.5)*(y < 2.5)"],
        ["source=null", "domain.size=[1.5,3,3]"],
    ],
    ids=["uniform", "moving spot", "mixed", "mixed in cubes"],
)
def test_steps_in_one_buffer_on_small_caches(block, tmp_path, variant):
    common = ["domain={cells: [48,96,96], size: [1.3,0.9,0.7], origin: [1,2,-3]}"]
    common += [*variant, "output={picture: true}"]
    heat(block, tmp_path / "single", *common, "time.steps_per_pass=1")
    small = {"HWLOC_SYNTHETIC": "l3:1(size=2097152) l2:2(size=131072) core:1 pu:1"}
    for dims in ([1, 1, 1], [1, 2, 2]):
        folder, cut = tmp_path / str(dims), f"parallel.dims={dims}"
        heat(block, folder, *common, cut, ranks=dims[1] * dims[2], env=small)
        assert results(folder) == results(tmp_path / "single")


def test_implicit_steps(block, tmp_path):
    common = ["time={scheme: implicit, end: 0.4, steps: 37}", "output={picture: true}"]
    for ranks in (1, 3, 8):
        heat(block, tmp_path / str(ranks), *common, ranks=ranks)
        assert results(tmp_path / str(ranks)) == results(tmp_path / "1")


def test_sites_change_no_bit(block, tmp_path):
    heat(block, tmp_path / "serial", "output={picture: true}")
    env = {"CARTWRIGHT_NODES": "1x2/1x1+1x2/1x1"}
    heat(block, tmp_path / "sites", "output={picture: true}", ranks=6, env=env)
    assert results(tmp_path / "sites") == results(tmp_path / "serial")


def test_a_placement_that_moves_ranks(block, tmp_path):
    common = ["output={picture: true}"]
    sent = {}
    for mapping in ("blocked", "best"):
        parallel = f"parallel={{mapping: {mapping}, dims: [2, 4, 1]}}"
        env = {"CARTWRIGHT_NODES": "2x4"}
        wide = [*common, "domain.cells=[13,40,9]"]
        summary = heat(block, tmp_path / mapping, *wide, parallel, ranks=8, env=env)
        sent[mapping] = summary["mapping"]["j_sum"]
    assert sent == {"blocked": 2 * 40 * 9 * 8, "best": 2 * 13 * 9 * 8}
    assert results(tmp_path / "best") == results(tmp_path / "blocked")
