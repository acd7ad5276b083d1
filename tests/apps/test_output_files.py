"""What a run leaves in its folder, and what it prints."""

import csv
import os
import pty
import subprocess

import numpy as np
import pytest
from PIL import Image
from programs import BUILD, INPUTS, contents, heat, launch, read_field, settings


def test_snapshots_and_rows_come_when_asked_and_change_nothing(block, tmp_path):
    time = "time={end: 0.0105, step: 0.0002}"
    folder = tmp_path / "often"
    summary = heat(block, folder, time, "output={every: 0.003, history_steps: 20}")
    assert (summary["steps"], summary["time"]) == (53, 0.0105)
    steps = sorted(int(path.stem[7:]) for path in folder.glob("*.hdf"))
    assert steps == [0, 15, 30, 45, 53]
    rows = list(csv.DictReader((folder / "history.csv").open()))
    assert [row["step"] for row in rows] == ["0", "20", "40", "53"]
    assert float(rows[-1]["faces.x_min.heat_flow"]) == summary["faces"]["x_min"]["heat_flow"]
    assert not list(folder.glob(".*"))

    heat(block, tmp_path / "once", time)
    last = "fields_00000053.hdf"
    assert np.array_equal(read_field(folder / last), read_field(tmp_path / "once" / last))


def test_names_stay_text(block, tmp_path):
    name = '=a, "b" <é>'
    summary = heat(block, tmp_path / "out", f"probes={{'{name}': [1.5, 2.5, -2.5]}}")
    row = list(csv.DictReader((tmp_path / "out/history.csv").open(encoding="utf-8")))[-1]
    assert float(row[f"probes.{name}.temperature"]) == summary["probes"][name]["temperature"]


def corner_of_the_axes(gray):
    """Of the pixel to the right of the upright axis, on the other axis."""
    is_ink = gray == 41
    return is_ink.sum(axis=0).argmax() + 1, is_ink.sum(axis=1).argmax()


def test_the_axes_have_ticks_at_round_lengths(tmp_path):
    domain = "domain={size: [0.036, 0.018], cells: [36, 18], origin: [-0.002, 0.001]}"
    heat(INPUTS / "nafems_t4.yaml", tmp_path, domain, "time={steps: 0}", "probes=null")
    gray = np.array(Image.open(tmp_path / "fields_00000000.png").convert("L"))
    left, bottom = corner_of_the_axes(gray)
    across = np.nonzero(gray[bottom + 2, left : left + 720] < 255)[0]
    up = np.nonzero(gray[bottom - 360 : bottom, left - 3][::-1] < 255)[0]
    assert -2 + across / 20 == pytest.approx(range(0, 35, 5), abs=0.1)
    assert 1 + up / 20 == pytest.approx([5, 10, 15], abs=0.1)


def test_the_picture_has_x_to_the_right_and_y_up(tmp_path):
    domain = "domain={size: [4, 1], cells: [32, 8], origin: [1, 2]}"
    start = ["initial.temperature=x + 2*y", "time={steps: 0}", "probes=null"]
    heat(INPUTS / "nafems_t4.yaml", tmp_path, domain, *start, ranks=3)
    gray = np.array(Image.open(tmp_path / "fields_00000000.png").convert("L")).astype(int)
    left, bottom = corner_of_the_axes(gray)
    field = gray[bottom - 180 : bottom, left : left + 720]
    assert (np.diff(field, axis=1) >= 0).all()
    assert (np.diff(field, axis=0) <= 0).all()
    assert field[0, -1] - field[-1, 0] > 200


def test_a_folder_with_results_is_replaced_only_on_request(block, tmp_path):
    folder = tmp_path / "output/block"
    assert launch("cartwright-heat", block, cwd=tmp_path).returncode == 0
    (folder / "fields_notes.png").write_text("mine")
    before = contents(folder)
    refused = launch("cartwright-heat", block, cwd=tmp_path, ranks=2)
    assert (refused.returncode, contents(folder)) == (2, before)
    assert "--overwrite" in refused.stderr

    again = [block, "--overwrite", "--quiet", *settings("time.steps=3")]
    quiet = launch("cartwright-heat", *again, cwd=tmp_path)
    assert (quiet.returncode, quiet.stdout, quiet.stderr) == (0, "", "")
    kept = {"fields_notes.png", "fields_00000003.hdf", "fields.xmf", "history.csv", "summary.json"}
    assert set(contents(folder)) == {*kept, "report.html"}


def test_check_plans_a_case_larger_than_the_machine(tmp_path):
    huge = settings("domain.cells=[20480,2048,2048]")
    result = launch("cartwright-heat", INPUTS / "cooling_cube.yaml", "--check", *huge, cwd=tmp_path)
    assert result.returncode == 0
    assert "85899345920 cells" in result.stdout
    assert "1.38 TB" in result.stdout
    assert not list(tmp_path.iterdir())


def test_a_material_that_covers_no_cell_gets_a_warning(block):
    outside = settings("materials.1.shape.sphere.center=[99, 99, 99]")
    result = launch("cartwright-heat", block, "--check", *outside, ranks=2)
    assert result.returncode == 0
    assert result.stderr.count("block.yaml:4: materials[1] covers no cell") == 1


def test_progress_redraws_a_terminal_and_is_plain_elsewhere(block, tmp_path):
    plain = launch("cartwright-heat", block, "--output", tmp_path / "plain").stderr
    assert "step 37 of 37" in plain
    assert "MLUP/s" in plain
    assert "\x1b" not in plain
    ours, theirs = pty.openpty()
    command = [BUILD / "bin/cartwright-heat", block, "--output", tmp_path / "terminal"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True, timeout=60)
    os.write(theirs, b"the end")  # a terminal hands its text over in pieces
    shown = b""
    while not shown.endswith(b"the end"):
        shown += os.read(ours, 4096)
    assert b"\r\x1b[Kstep 37 of 37" in shown


@pytest.mark.parametrize(("flag", "text"), [("--help", "Examples:"), ("--version", "Kokkos: ")])
def test_help_and_version_are_printed_once(flag, text):
    result = launch("cartwright-heat", flag, ranks=2)
    assert (result.returncode, result.stdout.count(text)) == (0, 1)


def test_a_long_series_lists_every_snapshot(tmp_path):
    often = ["domain.cells=[4]", "time={steps: 150}", "output.every_steps=1"]
    heat(INPUTS / "nafems_t3.yaml", tmp_path, *often)
    assert (tmp_path / "fields.xmf").read_text().count("<Time ") == 151
