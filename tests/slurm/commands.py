"""Runs Slurm's commands on the login node."""

import os
import subprocess

from programs import PATIENCE


def attempt(*words, env=None):
    return subprocess.run(
        [str(word) for word in words],
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120 * PATIENCE,
    )


def output_of(*words, env=None):
    result = attempt(*words, env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
