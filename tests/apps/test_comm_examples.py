import math
import re

import numpy as np
import pytest
from programs import INPUTS, launch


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


def test_the_particles_come_back_as_the_midpoint_rule_says_on_any_ranks():
    outputs = {launch("example-particles", ranks=ranks).stdout for ranks in (1, 3, 4)}
    assert len(outputs) == 1
    count, error = re.fullmatch(r"particles (\d+), error (\S+)\n", outputs.pop()).groups()
    step = 2j * math.pi / 200
    assert count == "1000"
    assert float(error) == pytest.approx(0.9 * abs((1 + step + step**2 / 2) ** 200 - 1))


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_ensemble_cools_as_the_closed_form_says(ranks):
    _, steps, *middles = launch("example-ensemble", ranks=ranks).stdout.split()
    rates = math.pi**2 * 1e-5 * 2 / np.arange(1, ranks + 1)
    assert int(steps) == 500 * math.ceil(math.log(2) / rates[-1] / 500)
    assert list(map(float, middles)) == pytest.approx(100 * np.exp(-rates * int(steps)), rel=1e-3)


def norms_of(path, ranks=1):
    result = launch("example-spmv", path, ranks=ranks)
    assert result.returncode == 0, result.stderr
    return [float(word) for word in result.stdout.split()]


def dense_norms(matrix):
    y = matrix @ np.arange(1, matrix.shape[1] + 1)
    return pytest.approx([np.linalg.norm(y), np.linalg.norm(matrix.T @ y)], rel=1e-13)


@pytest.mark.parametrize(("shape", "ranks"), [((41, 29), 1), ((29, 41), 4), ((2, 3), 8)])
def test_the_sparse_products_match_dense_ones(tmp_path, shape, ranks):
    random = np.random.default_rng(ranks)
    matrix = random.normal(size=shape) * (random.random(shape) < 3 / shape[1])
    lines = ["%%MatrixMarket matrix coordinate real general"]
    lines.append(f"{shape[0]} {shape[1]} {np.count_nonzero(matrix)}")
    lines += [f"{i + 1} {j + 1} {matrix[i, j].item()}" for i, j in np.argwhere(matrix)]
    (tmp_path / "a.mtx").write_text("\n".join(lines))
    assert norms_of(tmp_path / "a.mtx", ranks) == dense_norms(matrix)


NETWORK = (INPUTS / "network.mtx").read_text()


def test_a_matrix_as_people_save_it_gives_the_same(tmp_path):
    text = NETWORK.upper().replace(" 4.0", "\t+4.").replace("\n", " \r\n\r\n")
    (tmp_path / "réseau 1.mtx").write_bytes(text.encode("utf-8-sig"))
    assert norms_of(tmp_path / "réseau 1.mtx") == norms_of(INPUTS / "network.mtx")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%%MatrixMarket", "", ":1: expected '%%MatrixMarket"),
        ("coordinate", "array", ":1: expected '%%MatrixMarket"),
        ("general", "symmetric", ":1: expected '%%MatrixMarket"),
        ("9 6 18", "9 6 19", ":22: expected entry 19"),
        ("9 6 18", "9 6 17", ":22: expected the end, after 17"),
        ("1 1 2.0", "0 1 2.0", ":5: expected a row and a column of the matrix"),
        ("1 1 2.0", "1 1 2,0", ":5: expected entry 1: a row, a column and a value with a decimal"),
        ("1 1 2.0", "1 1", ":5: expected entry 1"),
        ("%%", "%\0%\0", ": this is no text in UTF-8"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_line(tmp_path, old, new, message):
    (tmp_path / "a.mtx").write_text(NETWORK.replace(old, new))
    result = launch("example-spmv", tmp_path / "a.mtx", ranks=3 if new == "array" else 1)
    assert result.returncode == 2
    assert result.stderr.count("a.mtx" + message) == 1
