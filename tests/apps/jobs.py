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
from programs import PATIENCE, command, launch, settings

FOR_EVER = "time.steps=1e12"
TIMED = {"summary.json", "report.html"}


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
    errors = job.communicate(timeout=120 * PATIENCE)[1]
    return subprocess.CompletedProcess(job.args, job.returncode, "", errors)


def wait_until(condition):
    """The limit only ends a test that hangs."""
    deadline = time.monotonic() + 120 * PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_for_change(job, file):
    def stamp():
        assert job.poll() is None, ending_of(job).stderr
        with suppress(FileNotFoundError):
            return file.stat().st_mtime_ns

    before = stamp()
    wait_until(lambda: stamp() != before)


def wait_for_checkpoint(job, folder):
    wait_for_change(job, folder / "checkpoint.h5")


def state_of(process):
    """As ps has it: T if it is stopped, Z or X if it has ended."""
    with suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0]
    return "X"


@contextmanager
def paused_in_a_checkpoint(process, folder):
    """The process that writes the folder's other files is then at none of them."""

    def is_caught():
        send(signal.SIGSTOP, process)
        wait_until(lambda: state_of(process) == "T")
        if (folder / ".checkpoint.h5.partial").exists():
            return True
        send(signal.SIGCONT, process)
        return False

    wait_until(is_caught)
    yield
    send(signal.SIGCONT, process)


def header_of(checkpoint):
    with h5py.File(checkpoint) as file:
        return file["header"][...].tobytes().decode()


def saved_step(folder):
    lines = header_of(folder / "checkpoint.h5").splitlines()
    with_step = ("value flow.step ", "field temperature ")
    return max(int(line.split()[2]) for line in lines if line.startswith(with_step))


def results(folder):
    """All files that do not tell how long the run took."""
    files = [path for path in folder.iterdir() if path.name not in TIMED]
    return {path.name: sha256(path.read_bytes()).hexdigest() for path in files}
