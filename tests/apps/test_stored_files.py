"""What a release has written opens in every later one. The files in stored/ never change."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from flows import centers
from jobs import Case, header_of

STORED = sorted(Path(__file__).parent.glob("stored/*/*"))
each_run = pytest.mark.parametrize("stored", STORED, ids=lambda at: f"{at.parent.name}/{at.name}")


def fields_in(snapshot):
    with h5py.File(snapshot) as file:
        return {name: values[...] for name, values in file["VTKHDF/CellData"].items()}


@each_run
def test_a_stored_run_goes_on(stored, tmp_path):
    case = Case(f"cartwright-{stored.name}", stored / "case.yaml")
    old = shutil.copytree(stored, tmp_path / "old")
    assert case.run(old, "--restart", "time.steps=9", ranks=2)["first_step"] == 5
    as_then = ["lattice.outlets=fixed"] if stored.name == "lbm" else []
    case.run(tmp_path / "new", "time.steps=9", "output.every_steps=5", *as_then)
    for name in ("fields_00000005.hdf", "fields_00000009.hdf"):
        assert name in (old / "fields.xmf").read_text()
        expected = fields_in(tmp_path / "new" / name)
        assert fields_in(old / name).keys() == expected.keys()
        # Another C library may round the initial state otherwise.
        for field, values in fields_in(old / name).items():
            if (stored.name, field) == ("lbm", "temperature"):
                continue  # the stored run's inlet did not bring the initial temperature
            assert values == pytest.approx(expected[field], rel=1e-10, abs=1e-12)


@each_run
def test_a_stored_run_is_replaced_whole(stored, tmp_path):
    old = shutil.copytree(stored, tmp_path / "old")
    case = Case(f"cartwright-{stored.name}", stored / "case.yaml", "checkpoint=null")
    case.run(old, "--overwrite", "time.steps=2")
    left = {"case.yaml", "fields_00000002.hdf", "fields.xmf", "history.csv", "summary.json"}
    left.add("report.html")
    assert {path.name for path in old.iterdir()} == left


def test_the_temperature_of_a_stored_flow_comes_back(tmp_path):
    stored = Path(__file__).parent / "stored/format-1/lbm"
    old = shutil.copytree(stored, tmp_path / "old")
    (old / "fields_00000005.hdf").unlink()
    # The heat capacity that the run took for granted may be spelled out.
    Case("cartwright-lbm", stored / "case.yaml").run(old, "--restart", "thermal.heat_capacity=1")
    before, after = (fields_in(at / "fields_00000005.hdf") for at in (stored, old))
    # The checkpoint holds the temperatures before the last step, which is taken anew.
    is_fluid = before["solid"] == 0
    assert after["temperature"][is_fluid] == pytest.approx(
        before["temperature"][is_fluid], abs=6e-3
    )
    assert (
        np.abs(before["temperature"] - np.outer(centers(6, 0.1), centers(10, 0.1)))[is_fluid].max()
        > 0.02
    )


def checksum(words):
    """As docs/files.md defines it."""
    words = words.ravel().view(f"u{words.itemsize}").astype(np.uint64)
    z = words + np.arange(1, words.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return f"{(z ^ z >> np.uint64(31)).sum():016x}"


@each_run
def test_the_manual_describes_the_checkpoint(stored):
    *lines, seal = header_of(stored / "checkpoint.h5").splitlines(keepends=True)
    assert lines[0] == f"cartwright-checkpoint {stored.parent.name.removeprefix('format-')}\n"
    assert seal == f"checksum {checksum(np.frombuffer(''.join(lines).encode(), np.uint8))}\n"
    listed = {line.split()[1]: line.split()[3] for line in lines if line.startswith("field ")}
    with h5py.File(stored / "checkpoint.h5") as file:
        assert listed == {name: checksum(each[...]) for name, each in file["fields"].items()}
