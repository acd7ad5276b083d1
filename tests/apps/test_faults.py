"""What befalls a job on a cluster ends in a clear message or a clean restart."""

import fcntl
import random
import shutil
import signal
import time

import h5py
import pytest
from jobs import (
    FOR_EVER,
    Case,
    ending_of,
    paused_in_a_checkpoint,
    ranks_of,
    results,
    saved_step,
    send,
    state_of,
    wait_for_change,
    wait_for_checkpoint,
    wait_until,
)
from programs import IS_SLOW_RUN, command, contents, on_small_disk, only_message

# Most of the time then goes into writing, where a kill can do harm.
BUSY = ("checkpoint.every_steps=7", "output={every_steps: 25, history_steps: 3, picture: true}")


def test_kills_at_random_moments(case, tmp_path):
    chance = random.Random(9)
    folder = tmp_path / "killed"
    # The launcher gives the ranks that are left no second of grace.
    env = {"OMPI_MCA_odls_base_sigkill_timeout": "0", "TMPDIR": str(tmp_path)}
    ranks, start_seconds = 0, 0
    for kill in range(50 if IS_SLOW_RUN else 6):
        ranks = chance.choice([count for count in (1, 2, 3, 4, 8) if count != ranks])
        words = [*BUSY, FOR_EVER, *["--restart"] * (kill > 0)]
        with case.running(folder, *words, ranks=ranks, env=env) as job:
            began = time.monotonic()
            if kill % 4 == 3:  # while it takes up the folder
                time.sleep(chance.uniform(0.6, 1) * start_seconds)
            else:
                wait_for_checkpoint(job, folder)
                start_seconds = time.monotonic() - began
                time.sleep(chance.uniform(0, 0.15))
            everyone = [*ranks_of(job), job.pid]
            send(signal.SIGKILL, *(everyone if kill % 2 else everyone[:1]))
            result = ending_of(job)
        wait_until(lambda gone=everyone: all(state_of(each) in "ZX" for each in gone))
        assert result.returncode not in (0, 2), result.stderr
        assert "error:" not in result.stderr
    words = [*BUSY, f"time.steps={saved_step(folder) + 11}"]
    case.run(folder, *words, "--restart", ranks=2)
    case.run(tmp_path / "left alone", *words)
    assert results(folder) == results(tmp_path / "left alone")


@pytest.mark.parametrize("option", ["--restart", "--overwrite"])
def test_the_next_run_removes_what_a_kill_left(block, tmp_path, option):
    case, folder = Case("cartwright-heat", block, "checkpoint={}"), tmp_path / "run"
    case.run(folder, "time.steps=5")
    left = {".checkpoint.h5.partial-2102198273-4530.lock", "checkpoint.h5.locktest.2"}
    left |= {".fields_00000007.hdf.partial", ".fields_00000007.hdf.partial.locktest.0"}
    left |= {"checkpoint.h5-17-4.lock"}
    users = {"checkpoint.h5-old.lock", "notes-1-2.lock", "checkpoint.h5-1"}
    for name in left | users:
        (folder / name).touch()
    case.run(folder, option)
    assert {path.name for path in folder.iterdir()} & (left | users) == users


def test_a_full_disk_keeps_the_earlier_checkpoint(block, tmp_path):
    case = Case("cartwright-heat", block, "domain.cells=[40,40,40]", "output.fields=[]")
    disk, rescued = tmp_path / "disk", tmp_path / "rescued"
    run = command(case.program, *case.arguments(disk, "--quiet", "checkpoint.every_steps=10"))
    result = on_small_disk(disk, "900k", f'"$@"; echo $?; cp -r "{disk}" "{rescued}"', *run)
    assert result.stdout == "1\n"
    assert "checkpoint.h5': it needs" in only_message(result)
    assert set(contents(rescued)) - {"report.html"} == {"checkpoint.h5", "history.csv"}
    assert case.run(rescued, "--restart", "checkpoint={}")["first_step"] == 10
    case.run(tmp_path / "whole", "checkpoint={}")
    assert results(rescued) == results(tmp_path / "whole")


def test_a_folder_that_vanishes(case, tmp_path):
    folder, moved = tmp_path / "run", tmp_path / "moved"
    with case.running(folder, *BUSY, FOR_EVER, ranks=3) as job:
        wait_for_checkpoint(job, folder)
        folder.rename(moved)
        result = ending_of(job)
    assert result.returncode == 1
    assert str(folder) in only_message(result)
    words = [*BUSY, f"time.steps={saved_step(moved) + 11}"]
    case.run(moved, *words, "--restart")
    case.run(tmp_path / "whole", *words)
    assert results(moved) == results(tmp_path / "whole")


def test_a_damaged_checkpoint(case, tmp_path):
    folder = tmp_path / "run"
    case.run(folder, "checkpoint={}", "time.steps=5")
    checkpoint = folder / "checkpoint.h5"
    whole = checkpoint.read_bytes()
    with h5py.File(checkpoint) as file:
        datasets = [file["header"], *file["fields"].values()]
        places = [each.id.get_offset() + each.nbytes // 2 for each in datasets]
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in [20, *places]]
    for damaged in [whole[:-1], b"", *flipped]:
        checkpoint.write_bytes(damaged)
        before = contents(folder)
        env = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
        result = case.attempt(folder, "--restart", ranks=2, env=env)
        assert result.returncode == 2
        assert "checkpoint.h5" in only_message(result)
        assert contents(folder) == before


@pytest.mark.parametrize("option", ["--restart", "--overwrite"])
def test_a_second_run_in_the_folder(block, tmp_path, option):
    case, folder = Case("cartwright-heat", block, *BUSY, FOR_EVER), tmp_path / "run"
    with case.running(folder) as first:
        wait_for_checkpoint(first, folder)
        second = case.attempt(folder, option, ranks=2)
        assert second.returncode == 2
        assert f"in use by another run (process {first.pid} on" in only_message(second)
        # This is the kind of lock that GPFS shares among its nodes.
        with (folder / ".lock").open("r+") as lock, pytest.raises(BlockingIOError):
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        wait_for_checkpoint(first, folder)
        send(signal.SIGTERM, first.pid)
        assert ending_of(first).returncode == 0


def test_a_run_on_another_node_where_locks_are_local(block, tmp_path):
    """Its file is then all that shows of it."""
    case, folder = Case("cartwright-heat", block), tmp_path / "run"
    lock = folder / ".lock"
    with case.running(folder, *BUSY, FOR_EVER) as first:
        wait_for_checkpoint(first, folder)
        wait_for_change(first, lock)
    lock.write_text("process 7 on another-node\n")
    with case.running(folder, "--overwrite") as second:
        wait_until(lambda: lock.touch() or second.poll() is not None)
        assert "another run (process 7 on another-node)" in only_message(ending_of(second))
    case.run(folder, "--overwrite")  # that node has died
    assert not lock.exists()


def test_a_lock_file_of_the_users(block, tmp_path):
    (tmp_path / ".lock").write_text("held by my script")
    Case("cartwright-heat", block).run(tmp_path)
    assert (tmp_path / ".lock").read_text() == "held by my script"


def test_a_history_that_was_lost_or_edited(block, tmp_path):
    case, folder = Case("cartwright-heat", block, "checkpoint={}"), tmp_path / "run"
    case.run(folder, "time.steps=5")
    shutil.copy(block, folder / "history.csv")
    assert "history.csv: this is not as the run" in only_message(case.attempt(folder, "--restart"))
    (folder / "history.csv").unlink()
    result = case.attempt(folder, "--restart")
    assert result.returncode == 0
    assert "it will have a gap" in result.stderr


def test_files_that_are_deleted_during_a_run(block, tmp_path):
    case, folder = Case("cartwright-heat", block, *BUSY, FOR_EVER), tmp_path / "run"
    with case.running(folder) as job:
        wait_for_checkpoint(job, folder)
        with paused_in_a_checkpoint(job.pid, folder):
            (folder / ".lock").unlink()
            (folder / "history.csv").unlink()
        for _ in range(3):
            wait_for_checkpoint(job, folder)
        assert (folder / ".lock").exists()
        send(signal.SIGUSR1, job.pid)
        assert ending_of(job).returncode == 0
    case.run(folder, "--restart", f"time.steps={saved_step(folder) + 1}")


def test_a_damaged_snapshot_is_left_out_of_the_series(block, tmp_path):
    case, folder = Case("cartwright-heat", block, *BUSY), tmp_path / "run"
    case.run(folder, "time.steps=26")
    (folder / "fields_00000025.hdf").write_bytes(b"")
    result = case.attempt(folder, "--restart", ranks=2)
    assert result.returncode == 0
    assert "fields_00000025.hdf" in result.stderr
    series = (folder / "fields.xmf").read_text()
    assert [f'"step {step}"' in series for step in (0, 25, 37)] == [True, False, True]
