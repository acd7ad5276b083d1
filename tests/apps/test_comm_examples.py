import math
import re

import numpy as np
import pytest
from programs import launch


def steps_and_value(program, ranks):
    result = launch(program, ranks=ranks)
    assert result.returncode == 0, result.stderr
    steps, value = re.fullmatch(r"steps (\d+), [a-z ]+ (\S+)\n", result.stdout).groups()
    return int(steps), float(value)


@pytest.fixture(scope="module")
def serial_jacobi():
    """The steps and the largest error of the neighborhood example."""
    x = np.arange(26) / 25
    exact = np.subtract.outer(x**2, x**2)
    u = exact.copy()
    u[1:-1, 1:-1] = 0
    steps, change = 0, math.inf
    while change >= 1e-8:
        sides = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        corners = u[:-2, :-2] + u[:-2, 2:] + u[2:, :-2] + u[2:, 2:]
        new = (4 * sides + corners) / 20
        steps, change = steps + 1, abs(new - u[1:-1, 1:-1]).max()
        u[1:-1, 1:-1] = new
    return steps, abs(u - exact).max()


@pytest.mark.parametrize("ranks", [1, 5, 9])
def test_the_neighborhood_loop_matches_a_serial_one(serial_jacobi, ranks):
    steps, error = steps_and_value("example-neighborhood", ranks)
    assert (steps, error) == pytest.approx(serial_jacobi, rel=1e-5)
    assert error < 1e-6


@pytest.mark.parametrize("ranks", [2, 3, 7])
def test_the_coupled_plates_follow_the_closed_form(ranks):
    steps, cold = steps_and_value("example-coupled", ranks)
    decay = 1 - 0.02 - 0.06
    assert steps == math.ceil(math.log(1e-3 / 80, decay))
    assert cold == pytest.approx(80 - 60 * decay**steps, rel=1e-10)


def test_the_coupled_plates_need_two_ranks():
    result = launch("example-coupled")
    assert result.returncode == 2
    assert "2 or more" in result.stderr


@pytest.mark.parametrize(("nodes", "algorithm"), [("1x4", "mpi"), ("1x2/1x2", "wide-area")])
def test_the_broadcast_follows_the_sites(nodes, algorithm):
    lines = launch("example-sites", ranks=4, env={"CARTWRIGHT_NODES": nodes}).stdout.splitlines()
    assert (lines[0].split(":")[0], lines[1]) == (algorithm, "sum 2")
