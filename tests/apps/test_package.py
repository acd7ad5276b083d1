"""The installed package, used as a user would."""

import subprocess

import numpy as np
import pytest
from programs import BUILD, ROOT, launch, read_field


def cmake(*arguments):
    subprocess.run(["cmake", *arguments], check=True, timeout=600)


def smoothed(line, upper_wall_sign):
    """The example's 1000 steps for a field that varies along one axis only."""
    for _ in range(1000):
        padded = np.concatenate([line[:1], line, upper_wall_sign * line[-1:]])
        line = 0.8 * line + 0.1 * (padded[:-2] + padded[2:])
    return line


def test_the_heat_example_builds_against_a_moved_installation(tmp_path):
    cmake("--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    build = tmp_path / "build"
    cmake(
        "-S", ROOT / "apps/examples/heat", "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    cmake("--build", build)
    assert launch(build / "heat", ranks=2, cwd=tmp_path).returncode == 0

    # Far from the cooled wall the solution depends on x alone, and far from the edge on z alone.
    values = read_field(tmp_path / "heat.hdf", "u")
    assert values[0, 9, :] == pytest.approx(smoothed(1.0 * (np.arange(256) < 128), 1), abs=1e-10)
    assert values[:, 9, 0] == pytest.approx(smoothed(np.ones(256), -1), abs=1e-10)

    case = prefix / "share/cartwright/inputs/nafems_t3.yaml"
    assert launch(prefix / "bin/cartwright-heat", case, cwd=tmp_path).returncode == 0
