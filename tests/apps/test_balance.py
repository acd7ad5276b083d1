"""Uneven cuts change no bit of any result, and follow the work."""

import h5py
import pytest
from programs import contents, heat, launch, lbm, only_message, settings

OUTPUT = "output={picture: true, history_steps: 9}"
SLIVERS = [
    (3, "{x: [1, 2]}"),
    (4, "{y: [9], z: [1]}"),
    (6, "{x: [12], z: [7, 8]}"),
]
SMALL_CACHES = {"HWLOC_SYNTHETIC": "l3:1(size=262144) l2:2(size=65536) core:1 pu:1"}
SOLID = "conductivity: 2, density: 3, heat_capacity: 4"
BALL = "shape: {sphere: {center: [1.3, 2.2, -2.8], radius: 0.25}}"
IN_AIR = [
    "domain={cells: [48, 40, 36], size: [1.3, 0.9, 0.7], origin: [1, 2, -3]}",
    f"materials=[{{void: {{convection: {{coefficient: 9, ambient: -1}}}}}}, {{{SOLID}, {BALL}}}]",
    "initial.temperature=-x*(y > 2.3)",
    "source=7",
    "boundaries=null",
    "probes=null",
    "checkpoint={}",
]


def arrays_in(path):
    arrays = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and item.ndim >= 3:
            arrays[name] = item[...].tobytes()

    with h5py.File(path) as file:
        file.visititems(keep)
    assert arrays
    return arrays


def results(folder):
    files = {name: data for name, data in contents(folder).items() if name.endswith(("png", "csv"))}
    return files | {path.name: arrays_in(path) for path in folder.glob("*.h[d5]*")}


@pytest.mark.parametrize(
    "variant",
    [
        ["time.steps_per_pass=5", "source=7"],
        ["time={scheme: implicit, end: 0.4, steps: 3}"],
        ["time={steady: 1e-8}", "source=7", "boundaries.x_min.temperature=1"],
    ],
    ids=["explicit", "implicit", "steady"],
)
def test_heat_on_slivers(block, tmp_path, variant):
    heat(block, tmp_path / "serial", OUTPUT, *variant)
    for ranks, cuts in SLIVERS if "per_pass" in variant[0] else SLIVERS[:2]:
        heat(block, tmp_path / str(ranks), OUTPUT, *variant, f"parallel.cuts={cuts}", ranks=ranks)
        assert results(tmp_path / str(ranks)) == results(tmp_path / "serial"), cuts


@pytest.mark.parametrize("variant", [[], ["thermal=null", "obstacles.ball.temperature=null"]])
def test_a_flow_on_slivers(duct, tmp_path, variant):
    common = [OUTPUT, "time.steps_per_pass=3", *variant]
    lbm(duct, tmp_path / "serial", *common)
    cuts = "parallel.cuts={x: [2, 35], z: [9]}"
    lbm(duct, tmp_path / "cut", *common, cuts, ranks=6, env=SMALL_CACHES)
    assert results(tmp_path / "cut") == results(tmp_path / "serial")


def test_a_restart_takes_other_cuts(block, tmp_path):
    heat(block, tmp_path / "whole", "checkpoint={}")
    first = ["checkpoint={}", "time.steps=20", f"parallel.cuts={SLIVERS[0][1]}"]
    heat(block, tmp_path / "cut", *first, ranks=3)
    second = settings("checkpoint={}", f"parallel.cuts={SLIVERS[1][1]}")
    launch("cartwright-heat", block, "--output", tmp_path / "cut", "--restart", *second, ranks=4)
    assert arrays_in(tmp_path / "cut/checkpoint.h5") == arrays_in(tmp_path / "whole/checkpoint.h5")


def test_the_cuts_follow_a_part_in_air(block, tmp_path):
    # With a row after each step, no step passes the void by.
    heat(block, tmp_path / "serial", *IN_AIR, "output.history_steps=1")
    mappings = {}
    for cuts in ("even", "balanced"):
        folder = tmp_path / cuts
        summary = heat(block, folder, *IN_AIR, f"parallel.cuts={cuts}", ranks=4, env=SMALL_CACHES)
        mappings[cuts] = summary["mapping"]
        assert arrays_in(folder / "checkpoint.h5") == arrays_in(tmp_path / "serial/checkpoint.h5")
    assert mappings["even"]["cuts"] == [[], [20], [18]]
    assert mappings["even"]["imbalance"] > 2
    assert mappings["balanced"]["imbalance"] < 1.15
    plan = launch("cartwright-heat", block, "--check", *settings(*IN_AIR), ranks=4).stdout
    assert f"has {mappings['balanced']['imbalance']:.2f} times the mean work" in plan


@pytest.mark.parametrize(
    ("cuts", "message"),
    [
        ("{x: [3, 5]}", "the cuts make 3x1x1 blocks, and the job has 2 ranks"),
        ("{y: 10}", "the cuts [10] do not fit y"),
        ("evenly", "'even'"),
    ],
)
def test_bad_cuts_get_one_message(block, cuts, message):
    result = launch("cartwright-heat", block, "--check", "--set", f"parallel.cuts={cuts}", ranks=2)
    assert result.returncode == 2
    assert "parallel.cuts" in only_message(result)
    assert message in only_message(result)


def test_the_example_rebalances_and_keeps_its_result():
    alone, shared = (launch("example-rebalance", ranks=ranks).stdout for ranks in (1, 4))
    *changes, last = shared.splitlines()
    assert [last] == alone.splitlines()
    assert len(changes) > 1
    for _, before, _, after in map(str.split, changes):
        assert float(after) < float(before)
