"""Snapshots that are smaller, and that are written while the steps go on."""

import re
import signal

import h5py
import numpy as np
import pytest
from jobs import FOR_EVER, Case, ending_of, results, saved_step, send, wait_for_change
from programs import BUILD, command, contents, launch, on_small_disk, only_message, read_field

OFTEN = "output.every_steps=10"
SMALL = ("output.precision=float", "output.compress=true", "output.stride=2")


def listed_in(folder):
    series = (folder / "fields.xmf").read_text()
    return [int(step) for step in re.findall(r'"step (\d+)"', series)]


def test_smaller_snapshots_hold_what_numpy_makes_of_whole_ones(case, tmp_path):
    case.run(tmp_path / "whole", OFTEN, "output.background=false")
    case.run(tmp_path / "small", OFTEN, *SMALL, ranks=3)
    assert listed_in(tmp_path / "small") == listed_in(tmp_path / "whole")
    for path in (tmp_path / "whole").glob("*.hdf"):
        with h5py.File(path) as whole, h5py.File(tmp_path / "small" / path.name) as small:
            for name, values in whole["VTKHDF/CellData"].items():
                kept = values[::2, ::2, ::2]
                kept = kept.astype(np.float32) if kept.dtype == np.float64 else kept
                stored = small["VTKHDF/CellData"][name]
                assert (stored.dtype, stored.compression) == (kept.dtype, "gzip")
                np.testing.assert_array_equal(stored[...], kept)


@pytest.mark.parametrize("options", [(), SMALL], ids=["whole", "small"])
def test_neither_waiting_nor_ranks_nor_a_restart_change_the_files(case, tmp_path, options):
    words = [OFTEN, "output.history_steps=10", "checkpoint={}", *options]
    case.run(tmp_path / "plain", *words, "output.background=false")
    case.run(tmp_path / "run", *words, "time.steps=20", ranks=4)
    case.run(tmp_path / "run", *words, "--restart", ranks=2)
    plain, run = results(tmp_path / "plain"), results(tmp_path / "run")
    del plain["checkpoint.h5"], run["checkpoint.h5"]  # it records the keys
    assert run == plain


def test_a_series_never_mixes_strides(block, tmp_path):
    case, folder = Case("cartwright-heat", block, OFTEN, "checkpoint={}"), tmp_path / "run"
    case.run(folder, "time.steps=20", "output.stride=3")
    result = case.attempt(folder, "--restart")
    assert (result.returncode, result.stderr.count("leaves out 3 earlier snapshots")) == (0, 1)
    assert listed_in(folder) == [30, 37]
    assert len(list(folder.glob("*.hdf"))) == 5


def test_a_limit_on_the_size_of_files_is_met_as_a_full_disk(block, tmp_path):
    case = Case("cartwright-heat", block, "domain.cells=[110, 110, 110]", "time.steps=0")
    program = [BUILD / "bin/cartwright-heat", *case.arguments(tmp_path / "run")]
    result = launch("/usr/bin/prlimit", "--fsize=9000000", *program, ranks=2)
    assert (result.returncode, result.stderr.count("File too large")) == (1, 1)


def test_compression_saves_room(block, tmp_path):
    case = Case("cartwright-heat", block, "domain.cells=[40,40,40]", "time.steps=0")
    case.run(tmp_path / "whole", "initial.temperature=x")
    case.run(tmp_path / "packed", "initial.temperature=x", "output.compress=true")
    whole, packed = (tmp_path / each / "fields_00000000.hdf" for each in ("whole", "packed"))
    assert packed.stat().st_size < whole.stat().st_size / 4
    assert (read_field(packed) == read_field(whole)).all()


@pytest.mark.parametrize("compress", ["false", "true"])
def test_a_signal_leaves_each_snapshot_up_to_the_checkpoint(block, tmp_path, compress):
    case, folder = Case("cartwright-heat", block, f"output.compress={compress}"), tmp_path / "run"
    with case.running(folder, "output.every_steps=1", FOR_EVER, ranks=2) as job:
        wait_for_change(job, folder / "fields.xmf")
        send(signal.SIGUSR1, job.pid)
        assert ending_of(job).returncode == 0
    assert listed_in(folder) == list(range(saved_step(folder) + 1))
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize("compress", ["false", "true"])
def test_a_full_disk_keeps_the_earlier_snapshots(block, tmp_path, compress):
    case = Case("cartwright-heat", block, "domain.cells=[40,40,40]", f"output.compress={compress}")
    disk, rescued = tmp_path / "disk", tmp_path / "rescued"
    words = case.arguments(disk, "--quiet", "output.every_steps=1", FOR_EVER)
    script = f'"$@"; echo $?; cp -r "{disk}" "{rescued}"'
    result = on_small_disk(disk, "2000k", script, *command(case.program, *words, ranks=2))
    assert result.stdout == "1\n"
    steps = listed_in(rescued)
    assert f"fields_{len(steps):08}.hdf': it needs" in only_message(result)
    names = {f"fields_{step:08}.hdf" for step in steps}
    assert set(contents(rescued)) - {"report.html", "history.csv", "fields.xmf"} == names
    case.run(tmp_path / "whole", "output.every_steps=1", f"time.steps={steps[-1]}")
    assert names <= {
        name for name, _ in results(rescued).items() & results(tmp_path / "whole").items()
    }


def test_a_run_that_fails_completes_its_last_sound_snapshot(block, tmp_path):
    dies = [
        "time={step: 1e-4, steps: 99}",
        "source=if(t > 14e-4, log(-1), 0)",
        "checkpoint.every_steps=2",
    ]
    for background in ("true", "false"):
        words = [*dies, "output.every_steps=1", f"output.background={background}"]
        result = Case("cartwright-heat", block).attempt(tmp_path / background, *words, ranks=2)
        assert result.returncode != 0
    assert listed_in(tmp_path / "true") == listed_in(tmp_path / "false")
    assert listed_in(tmp_path / "true")[-1] >= 14


def test_a_node_without_room_for_the_copy_waits_for_each_snapshot(block, tmp_path):
    """The solver takes 1.5 MB, and a compressed snapshot up to 1.2 MB, which is wanted twice."""
    plain = ["materials=[{conductivity: 1, density: 1, heat_capacity: 1}]", "source=null"]
    case = Case(
        "cartwright-heat", block, *plain, "domain.cells=[40,40,40]", OFTEN, "output.compress=true"
    )
    case.run(tmp_path / "roomy")
    memory = tmp_path / "meminfo"
    memory.write_text("MemAvailable: 2000 kB\n")
    script = f'mount --bind "{memory}" /proc/meminfo && "$@"'
    line = command(case.program, *case.arguments(tmp_path / "tight"))
    result = on_small_disk(tmp_path / "disk", "4k", script, *line)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("the steps wait for each snapshot") == 1
    assert results(tmp_path / "tight") == results(tmp_path / "roomy")


@pytest.mark.parametrize(("mode", "state"), [("sound", "under way"), ("threadless", "there")])
def test_a_program_that_never_waits_gets_its_snapshot(tmp_path, mode, state):
    result = launch(BUILD / "tests/bin/started_snapshot", tmp_path, mode, ranks=2)
    assert (result.returncode, result.stdout) == (0, f"{state}\n")
    assert listed_in(tmp_path) == [0]
    assert read_field(tmp_path / "fields_00000000.hdf", "u").shape == (1, 8, 16)


def test_a_program_that_never_waits_still_fails_with_its_snapshot(tmp_path):
    result = launch(BUILD / "tests/bin/started_snapshot", tmp_path / "run", "vanishing", ranks=3)
    assert result.returncode == 1
    assert result.stderr.count("error: cannot write") == 1


@pytest.mark.parametrize(
    ("assignment", "words"),
    [("stride=0", "1"), ("precision=half", "float"), ("compress=9", "true")],
)
def test_bad_values(block, tmp_path, assignment, words):
    result = Case("cartwright-heat", block).attempt(tmp_path / "run", f"output.{assignment}")
    assert result.returncode == 2
    assert f"output.{assignment.partition('=')[0]}" in only_message(result)
    assert words in only_message(result)
