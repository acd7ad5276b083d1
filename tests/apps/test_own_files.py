"""Only what a run wrote is ever removed or replaced."""

import io
import shutil

import h5py
import pytest
from jobs import TIMED, Case, results
from PIL import Image
from programs import contents, only_message

PICTURES = "output={every_steps: 5, history_steps: 5, picture: true}"


def users_files():
    """With the names of results, and as like them as chance might have it."""
    picture, data = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (800, 600)).save(picture, "PNG")
    with h5py.File(data, "w") as file:
        file["VTKHDF/CellData/temperature"] = file["fields/temperature"] = [[[1.0]]]
    return {
        "history.csv": b"step,time,temperature\n0,0,20\n1,0.5,21\n",
        "summary.json": b'{\n  "version": "2",\n  "steps": 5\n}\n',
        "report.html": b'<!DOCTYPE html>\n<html lang="en">\n<head>\n<title>Mine</title>\n',
        "line_axis.csv": b"distance,x,y,z,temperature\n0,0,0,0,20\n",
        "checkpoint.h5": data.getvalue(),
        "fields.xmf": b'<?xml version="1.0" encoding="UTF-8"?>\n<Xdmf Version="2.0"/>\n',
        "fields_00000000.hdf": data.getvalue(),
        "fields_00000010.hdf": data.getvalue(),
        "fields_00000010.png": picture.getvalue(),
        "fields_20240101.hdf": data.getvalue(),
        "fields_20240101.png": picture.getvalue(),
        "fields_2024.png": picture.getvalue(),
    }


def fill(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


@pytest.mark.parametrize("name", ["history.csv", "summary.json", "checkpoint.h5", "fields.xmf"])
def test_a_file_in_the_way_is_refused(block, tmp_path, name):
    folder, mine = tmp_path / "run", {name: users_files()[name]}
    fill(folder, mine)
    result = Case("cartwright-heat", block).attempt(folder)
    assert (result.returncode, contents(folder)) == (2, mine)
    assert f"{name}' has the name of a result, but no run wrote it" in only_message(result)


@pytest.mark.parametrize("option", ["--overwrite", "--restart"])
def test_files_in_the_way_get_another_name_and_others_stay(case, tmp_path, option):
    folder, mine = tmp_path / "run", users_files()
    case.run(folder, PICTURES, "checkpoint={}", "time.steps=5")
    mine["fields_20250101.hdf"] = (folder / "fields_00000005.hdf").read_bytes()
    if option == "--restart":
        del mine["history.csv"], mine["checkpoint.h5"], mine["fields_00000000.hdf"]
    mine["summary.kept.json"] = b"from the time before"
    fill(folder, mine)
    result = case.attempt(folder, option, PICTURES, "checkpoint={}", "time.steps=10", ranks=2)
    assert result.returncode == 0, result.stderr

    case.run(tmp_path / "alone", PICTURES, "checkpoint={}", "time.steps=10")
    own = results(tmp_path / "alone")
    assert own.items() <= results(folder).items()
    kept = {name: name.replace(".", ".kept.") if name in {*own, *TIMED} else name for name in mine}
    kept["summary.json"] = "summary.kept-2.json"
    assert {name: contents(folder)[kept[name]] for name in mine} == mine
    assert set(contents(folder)) == {*own, *kept.values(), *TIMED}
    for name in set(kept.values()) - set(mine):
        assert result.stderr.count(f"it is kept as '{folder / name}'") == 1


def test_a_restart_does_not_take_up_another_table(block, tmp_path):
    case, folder = Case("cartwright-heat", block, "checkpoint={}"), tmp_path / "run"
    case.run(folder, "time.steps=5")
    (folder / "history.csv").write_bytes(users_files()["history.csv"])
    before = contents(folder)
    assert "history.csv: this is not as the run" in only_message(case.attempt(folder, "--restart"))
    assert contents(folder) == before


@pytest.mark.parametrize("kind", ["folder", "file", "link"])
def test_what_the_user_has_named_replaced(block, tmp_path, kind):
    case, folder, archive = Case("cartwright-heat", block), tmp_path / "run", tmp_path / "archive"
    case.run(archive, "time.steps=5")
    shutil.copytree(archive, folder)
    theirs = folder / ".replaced"
    if kind == "folder":
        fill(shutil.copytree(archive, theirs), {"notes.txt": b"mine"})
    elif kind == "file":
        theirs.write_text("mine")
    else:
        theirs.symlink_to(archive)
    look = theirs.read_text if kind == "file" else lambda: contents(theirs)
    before = look()
    case.run(folder, "--overwrite", "--max-minutes=1e-6", "time.steps=1e6")
    assert (contents(folder / ".replaced-2"), look()) == (contents(archive), before)
    case.run(folder, "--overwrite")
    assert ([path.name for path in folder.glob(".*")], look()) == ([".replaced"], before)


def test_a_history_without_results_is_still_a_runs(block, tmp_path):
    bare = ["domain.periodic=[x,y,z]", "boundaries=null", "probes=null", "checkpoint={}"]
    case, folder = Case("cartwright-heat", block, *bare), tmp_path / "run"
    case.run(folder, "time.steps=5")
    for word in ("--restart", "--overwrite"):
        (folder / "history.csv").write_text("step,time\n0,0\n")  # as the release wrote it
        case.run(folder, word)
        assert (folder / "history.csv").read_text().startswith("step,time,materials.")
    assert not list(folder.glob("*.kept*"))
