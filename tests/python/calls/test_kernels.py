"""Each kernel runs on a field, and as it is on NumPy's arrays."""

import math

import numpy as np
import pytest
from arrays import near, noise
from numpy.testing import assert_allclose, assert_array_equal

import cartwright as cw

EXACT = [
    lambda a, b: (a + b) * (1 - a) / (2 + b) - 3 / b,
    lambda a, b: -a + +b * abs(a),
    lambda a, b: np.float64(2) * a - np.float32(0.5) / b + np.int64(3) * np.array(1.5) * a,
    lambda a, b: (np.float64(0.2) < a) * 1 + (a <= b) * 2 + (a > 0) * 4 + (0.5 >= b) * 8,  # noqa: SIM300
    lambda a, b: (a == b) * 1 + (a != 0) * 2 + (np.sign(a) == np.sign(b)) * 4,
    lambda a, b: ((a > 0) & (b > 0)) * 1 + ((a > 0) | ~(b > 0)) * 2 + np.logical_xor(a > 0, b > 0),
    lambda a, b: np.where(a > b, a, 2) + np.select([a > 0.5, b > 0], [1, b], default=a),
    lambda a, b: np.clip(a, -0.3, b) + np.clip(a, None, 0.1) + np.maximum(a, b) * np.minimum(0, b),
    lambda a, b: np.floor(5 * a) + np.ceil(5 * b) + np.trunc(7 * a) + np.rint(np.floor(9 * b) / 2),
    lambda a, b: a**2 + np.square(b) + np.sqrt(np.fabs(a)) + np.reciprocal(b) + np.negative(a),
    lambda a, b: np.heaviside(np.floor(2 * a), 0.25) + (5 * a) // b + 3 // b,
    lambda a, b: sum([a, b, a]),
]
CLOSE = [
    lambda a, b: (5 * a) % b + 3 % b + 2**a + abs(a) ** b + a**3 + b**-2,
    lambda a, b: np.sin(a) + 2 * np.cos(b) + 3 * np.tan(a) + 4 * np.arctan2(a, b),
    lambda a, b: np.arcsin(a) + 2 * np.arccos(b) + 3 * np.arctan(a),
    lambda a, b: np.sinh(a) + 2 * np.cosh(b) + 3 * np.tanh(a) + 4 * np.exp(b) + 5 * np.exp2(a),
    lambda a, b: np.log(2 + a) + 2 * np.log10(2 + b) + 3 * np.log2(2 + a),
    lambda a, b: np.hypot(a, b) + np.cbrt(a) + np.deg2rad(a) + np.rad2deg(b),
]


@pytest.mark.parametrize("kernel", EXACT + CLOSE)
def test_operators_and_functions(kernel):
    grid = cw.Grid([11, 9])
    (u, a), (v, b), out = noise("u", grid), noise("v", grid, seed=2), cw.Field("out", grid)
    cw.sweep(out, kernel, u, v)
    tolerance = 0 if kernel in EXACT else 1e-12
    assert_allclose(out.gather(), kernel(a, b), rtol=tolerance, atol=tolerance)


def test_error_functions():
    u, whole = noise("u", cw.Grid([20]))
    cw.sweep(u, lambda n: cw.erf(n) + 2 * cw.erfc(n), u)
    assert_allclose(u.gather(), [math.erf(each) + 2 * math.erfc(each) for each in whole])


def test_offsets_components_and_coefficients():
    grid = cw.Grid([11, 9, 7], [(2, 0, -1), (0, 1, 0), (-1, 0, 0)], periodic=["x", "z"])
    (u, a), (k, c) = noise("u", grid, 2), noise("k", grid, seed=2)
    cw.iterate(u, 3, lambda n, k: [n[1](2, 0, -1) * k, (n[0] + k).along(1, 1) - k(-1, 0, 0)], k)
    for _ in range(3):
        first = near(a[..., 1], grid, 2, 0, -1) * c
        a = np.stack([first, near(a[..., 0] + c, grid, 0, 1) - near(c, grid, -1)], axis=-1)
    assert_array_equal(u.gather(), a)


def test_place_and_time():
    grid = cw.Grid([11, 9], size=[22, 36], origin=[1, 2])
    u = cw.Field("u", grid, 8)
    cw.iterate(u, 3, lambda n: [n.x, n.y, n.dx * n.dy, *n.cell, n.t, n.dt(), n.step], dt=0.25)
    expected = [*grid.coordinates(whole=True), 8, *np.indices(grid.shape)[::-1], 0.5, 0.25, 2]
    assert_array_equal(u.gather(), np.stack(np.broadcast_arrays(*expected), axis=-1))


def test_life_moves_a_glider():
    grid = cw.Grid([12, 12], "moore", periodic=True)
    board, whole = cw.Field("board", grid), np.zeros(grid.shape)
    whole[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    board.set(whole)
    cw.iterate(board, 40, lambda n: (cw.around(n) == 3) | ((cw.around(n) == 2) & n))
    assert_array_equal(board.gather(), np.roll(whole, (10, 10), axis=(0, 1)))


def test_a_text_is_a_kernel_too():
    grid = cw.Grid([11, 9])
    (u, a), (k, c) = noise("u", grid), noise("k", grid, seed=2)
    cw.iterate(u, 1, "u + dt*k*u[1,0]", k, dt=0.5)
    assert_array_equal(u.gather(), a + 0.5 * c * near(a, grid, 1))


@pytest.mark.parametrize("order", [2, 4, 6, 8])
def test_derivatives_show_their_order(order):
    def errors(cells):
        grid = cw.Grid([cells] * 2, "von-neumann:7", periodic=True, size=[2 * np.pi] * 2)
        u, k = cw.Field("u", grid), cw.Field("k", grid)
        cw.fill(u, lambda x, y: np.sin(x + 2 * y))
        cw.fill(k, lambda x: 2 + np.sin(x))
        kernels = [
            lambda n, k: cw.d_dx(n, order) - np.cos(n.x + 2 * n.y),
            lambda n, k: cw.d_dy(n, order) - 2 * np.cos(n.x + 2 * n.y),
            lambda n, k: cw.d2_dx2(n, order) + n,
            lambda n, k: cw.d2_dy2(n, order) + 4 * n,
            lambda n, k: cw.laplace(n, order) + 5 * n,
            lambda n, k: cw.div_grad(k, n, order) + 5 * k * n - np.cos(n.x) * np.cos(n.x + 2 * n.y),
        ]
        return np.array([cw.reduce(max, lambda n, k, f=f: abs(f(n, k)), u, k) for f in kernels])

    assert_allclose(np.log2(errors(32) / errors(64)), order, atol=0.2)


def test_random_numbers_do_not_depend_on_the_ranks():
    from mpi4py import MPI

    def drawn(name, comm=None):
        u = cw.Field(name, cw.Grid([100, 100], comm=comm), 4)
        cw.fill(u, lambda: [cw.random(), cw.random(), cw.normal(), cw.random(seed=7)])
        return u.gather().reshape(-1, 4).T

    u, v = drawn("u"), drawn("v")
    assert_array_equal(u, drawn("u", MPI.COMM_SELF))
    assert_array_equal(u[3], v[3])
    assert_allclose(np.corrcoef([*u, *v[:3]]), np.eye(7), atol=0.05)
    assert_allclose(
        [u[0].mean(), u[0].var(), u[2].mean(), u[2].var()], [0.5, 1 / 12, 0, 1], atol=0.04
    )


def test_reductions():
    grid = cw.Grid([11, 9])
    u, a = noise("u", grid)
    assert (u.sum(), u.min(), u.max()) == (math.fsum(a.flat), a.min(), a.max())
    assert u.mean() == math.fsum(a.flat) / 99
    assert cw.reduce("sum", lambda n: n * n(0, 1), u) == math.fsum((a * near(a, grid, 0, 1)).flat)


def test_each_sweep_draws_anew():
    u = cw.Field("u", cw.Grid([4000]))
    for _ in range(9):
        cw.sweep(u, lambda n: n + cw.normal(), u)
    assert u.gather().std() == pytest.approx(3, rel=0.05)


def test_numbers_that_differ_between_ranks_are_refused():
    u = cw.Field("u", cw.Grid([11]))
    cw.fill(u, lambda x: x)
    scale = u.values.max()
    if cw.ranks() == 1:
        cw.sweep(u, lambda n: n / scale, u)
        assert u.max() == 1
        return
    with pytest.raises(cw.InputError, match="other numbers on some ranks"):
        cw.iterate(u, 1, lambda n: n / scale)


@pytest.mark.parametrize(
    "function",
    [
        lambda a: np.interp(a, [-0.5, 0.1, 0.7], np.array([3, -1, 2])),
        lambda a: np.interp(a, (0, 0.5), [1, 2], left=-4, right=9),
        lambda a: np.expm1(a**9) + 0 * np.ones_like(a),
        lambda a: np.log1p(a**9) + np.zeros_like(a),
        lambda a: np.round(a, 1),
    ],
)
def test_data_and_small_arguments(function):
    u = cw.Field("u", cw.Grid([100], size=[2], origin=[-1.003]))
    cw.fill(u, lambda x: function(x))
    assert_allclose(u.gather(), function(*u.grid.coordinates(whole=True)), rtol=1e-12)
