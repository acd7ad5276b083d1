"""Runs that are stopped, killed and taken up again."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import h5py
from programs import command, launch, settings

FOR_EVER = "time.steps=1e12"


class Case:
    """A program with a case file, and assignments that all its runs share."""

    def __init__(self, program, file, *assignments):
        self.program, self.file, self.assignments = program, file, assignments

    def arguments(self, folder, *words):
        """Words that begin with "--" are options, and the others assignments."""
        options = [part for word in words if word.startswith("--") for part in word.split("=")]
        assignments = [word for word in words if not word.startswith("--")]
        return [self.file, "--output", folder, *settings(*self.assignments, *assignments), *options]

    def attempt(self, folder, *words, **how):
        return launch(self.program, *self.arguments(folder, *words), **how)

    def run(self, folder, *words, **how):
        result = self.attempt(folder, *words, **how)
        assert result.returncode == 0, result.stderr
        return json.loads((folder / "summary.json").read_text())

    @contextmanager
    def running(self, folder, *words, ranks=1, env=None):
        line = command(self.program, *self.arguments(folder, "--quiet", *words), ranks=ranks)
        environment = os.environ | (env or {})
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, env=environment) as job:
            try:
                yield job
            finally:
                if job.poll() is None:
                    send(signal.SIGKILL, *ranks_of(job), job.pid)


def ranks_of(job):
    """The processes that a launcher has started."""
    children = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == job.pid:
                children.append(int(stat.parent.name))
    return children


def send(number, *processes):
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, number)


def ending_of(job):
    errors = job.communicate(timeout=120)[1]
    return subprocess.CompletedProcess(job.args, job.returncode, "", errors)


def wait_for_checkpoint(job, folder):
    """Until the job has written a new one."""

    def stamp():
        with suppress(FileNotFoundError):
            return (folder / "checkpoint.h5").stat().st_mtime_ns

    before, deadline = stamp(), time.monotonic() + 120
    while stamp() == before:
        assert job.poll() is None, ending_of(job).stderr
        assert time.monotonic() < deadline
        time.sleep(0.005)


def header_of(checkpoint):
    with h5py.File(checkpoint) as file:
        return file["header"][...].tobytes().decode()


def saved_step(folder):
    lines = header_of(folder / "checkpoint.h5").splitlines()
    with_step = ("value flow.step ", "field temperature ")
    return max(int(line.split()[2]) for line in lines if line.startswith(with_step))


def results(folder):
    """All files that do not tell how long the run took."""
    files = [path for path in folder.iterdir() if path.name != "summary.json"]
    return {path.name: sha256(path.read_bytes()).hexdigest() for path in files}
