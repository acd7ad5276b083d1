"""inputs/requeue.sbatch, with its own options but for the number of ranks."""

import json
import signal
import time

import pytest
import yaml
from commands import output_of
from jobs import Case, results, saved_step, send
from programs import BLOCK, BUILD, INPUTS, PATIENCE

CAVITY = """\
domain: {size: [1, 1], cells: [16, 16]}
fluid: {density: 1, viscosity: 0.05}
reference: {velocity: 1, length: 1}
boundaries:
  y_max: {wall: {velocity: ["sin(t)", 0]}}
  default: wall
probes:
  middle: [0.5, 0.5]
"""


class Job:
    def __init__(self, program, file, folder):
        self.folder, self.log = folder, folder.with_suffix(".log")
        options = ["--parsable", "--nodes=2", "--ntasks=2", f"--output={self.log}"]
        script = [INPUTS / "requeue.sbatch", BUILD / "bin" / program, file, folder]
        self.id = output_of("sbatch", *options, *script).strip()

    def __getitem__(self, field):
        listing = ["squeue", "--noheader", "--states=all", f"--jobs={self.id}"]
        return output_of(*listing, f"--Format={field}").strip()

    def set_time_limit(self, minutes):
        output_of("scontrol", "update", f"JobId={self.id}", f"TimeLimit={minutes}")

    def rows(self):
        history = self.folder / "history.csv"
        return history.read_text().count("\n") if history.exists() else 0

    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    def wait_until(self, condition):
        deadline = time.monotonic() + 240 * PATIENCE
        while not condition():
            assert self["State"] != "FAILED" or condition(), self.log.read_text()
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.5)


def let_jobs_start(may):
    output_of("scontrol", "update", "PartitionName=all", f"State={'UP' if may else 'DOWN'}")


@pytest.fixture(autouse=True)
def idle_cluster_afterwards():
    yield
    output_of("scancel", "--partition=all")
    let_jobs_start(True)


def end_at(step, text, file):
    case = yaml.safe_load(text) | {"time": {"steps": step}, "checkpoint": {}}
    file.write_text(yaml.safe_dump(case, sort_keys=False))


def run_into_the_time_limit(job):
    """Slurm signals a job that has less than five minutes left. It then stays in the queue."""
    rows = job.rows()
    let_jobs_start(True)
    job.wait_until(lambda: job.rows() > rows + 2)
    let_jobs_start(False)
    job.set_time_limit(5)
    job.wait_until(lambda: job["State"] == "PENDING")
    job.set_time_limit(60)


# The second time shows that Slurm signals a job again after it was requeued.
@pytest.mark.parametrize(
    ("program", "text", "limits"),
    [("cartwright-heat", BLOCK, 2), ("cartwright-lbm", CAVITY, 1)],
    ids=["heat", "lbm"],
)
def test_a_requeued_job_gives_the_bits_of_an_unbroken_run(program, text, limits, tmp_path):
    file, folder = tmp_path / "case.yaml", tmp_path / "job"
    # The case has no end until the job has met its limits, so no machine is too fast or too slow.
    end_at(10**12, text, file)
    job = Job(program, file, folder)
    saved = 0
    for _ in range(limits):
        run_into_the_time_limit(job)
        summary = job.summary()
        assert (summary["first_step"], summary["stopped_by"]) == (saved, "SIGUSR1")
        saved = saved_step(folder)
    end_at(saved + 250, text, file)
    let_jobs_start(True)
    job.wait_until(lambda: job["State"] == "COMPLETED")

    assert job["RestartCnt"] == str(limits)
    assert (job.summary()["first_step"], job.summary()["finished"]) == (saved, True)
    Case(program, file).run(tmp_path / "unbroken", "checkpoint.every_minutes=15")
    assert results(folder) == results(tmp_path / "unbroken")


def test_a_killed_rank_ends_the_job(tmp_path):
    end_at(10**12, BLOCK, tmp_path / "case.yaml")
    job = Job("cartwright-heat", tmp_path / "case.yaml", tmp_path / "job")
    job.wait_until(lambda: job.rows() > 2)
    # Only the cluster's processes can be seen from here.
    send(signal.SIGKILL, int(output_of("pgrep", "--newest", "--exact", "cartwright-heat")))
    job.wait_until(lambda: job["State"] == "FAILED")
    assert job["RestartCnt"] == "0"
