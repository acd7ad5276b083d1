"""Each mistake raises on all ranks, and leaves the fields fit for use."""

import copy
import math
import re

import numpy as np
import pytest
from arrays import noise
from numpy.testing import assert_array_equal

import cartwright as cw

KERNELS = [
    (lambda n: 1 if n > 0 else 0, TypeError, "cw.where"),
    (lambda n: n > 0 and n < 1, TypeError, "cw.where"),
    (lambda n: max(n, 0), TypeError, "np.maximum"),
    (lambda n: math.sin(n), TypeError, "np.sin"),
    (lambda n: n ^ 2, TypeError, "a ** b"),
    (lambda n: np.arcsinh(n), TypeError, "'arcsinh'; did you mean 'arcsin'"),
    (lambda n: np.roll(n, 1), TypeError, "np.roll; read a neighbor as n(1, 0)"),
    (lambda n: n - np.mean(n), TypeError, "cw.reduce"),
    (lambda n: np.interp(n, [1, 0], [0, 1]), cw.InputError, "rise"),
    (lambda n: None, TypeError, "returned None"),
    (lambda n: np.zeros(3), TypeError, "array of the shape (3,)"),
    (lambda n: np.ones((6, 9)) * n, TypeError, "put the array in a Field"),
    (lambda n: n * 1j, TypeError, "real numbers"),
    (lambda n: [n, n], cw.InputError, "returns 2 values, and must return 1"),
    (lambda n, k: n, TypeError, "takes (n, k), and gets 1 argument"),
    (lambda: 1, TypeError, "takes (), and gets 1 argument"),
    (lambda n: n(1, 1), cw.InputError, "u[1,1]"),
    (lambda n: n(99, 0), cw.InputError, "99"),
    (lambda n: n(1), TypeError, "so 2 here, not 1"),
    (lambda n: n(0.5, 0), TypeError, "an offset must be an integer"),
    (lambda n: n(n, 0), TypeError, "the same in all cells"),
    (lambda n: n[1, 0], TypeError, "round brackets"),
    (lambda n: n[1], IndexError, "components 0 to 0"),
    (lambda n: n.z, cw.InputError, "no z"),
    (lambda n: cw.d_dz(n), cw.InputError, "along z"),
    (lambda n: cw.laplace(n, order=3), cw.InputError, "2, 4, 6 or 8"),
    ("laplce(u)", cw.InputError, "laplace"),
    (3, TypeError, "a kernel is a function"),
]

CALLS = [
    (lambda u: cw.Grid([]), cw.InputError, "1 to 3 axes"),
    (lambda u: cw.Grid(100), TypeError, "cells must be a list"),
    (lambda u: cw.Grid([10.5]), TypeError, "must be an integer"),
    (lambda u: cw.Grid([-3, 4]), cw.InputError, "-3"),
    (lambda u: cw.Grid([10**12]), cw.InputError, "at most"),
    (lambda u: cw.Grid([9, 9], "D2Q8"), cw.InputError, "D2Q8"),
    (lambda u: cw.Grid([9, 9], [(1, 0, 0)]), cw.InputError, "3"),
    (lambda u: cw.Grid([9, 9], periodic=[True]), cw.InputError, "each of the 2 axes"),
    (lambda u: cw.Grid([9, 9], periodic="z"), cw.InputError, "periodic axis 'z'"),
    (lambda u: cw.Grid([9, 9], size=[1]), cw.InputError, "size"),
    (lambda u: cw.Grid([9, 9], dims=[5, 1]), cw.InputError, "5"),
    (lambda u: cw.Grid([9, 9], mapping="bset"), cw.InputError, "best"),
    (lambda u: cw.Grid([9, 9], comm=0), TypeError, "mpi4py"),
    (lambda u: cw.Field("big", cw.Grid([10**5] * 3)), cw.InputError, "big"),
    (lambda u: cw.Field(u.grid, "v"), TypeError, "its name"),
    (lambda u: cw.Field("v", u.grid, 0), cw.InputError, "components"),
    (lambda u: cw.Field("v", u.grid, at="centres"), cw.InputError, "'centers'?"),
    (lambda u: u.set(np.zeros((9, 6))), cw.InputError, "indexed [y, x], not (9, 6); pass array.T"),
    (lambda u: u.set(np.zeros((6, 9 + (cw.rank() == cw.ranks() - 1)))), ValueError, "(6, 10)"),
    (lambda u: u.set(np.zeros((6, 9), complex)), cw.InputError, "complex128"),
    (lambda u: u.sample([1, 2, 3]), cw.InputError, "(..., 2)"),
    (lambda u: u.sample([100, 1]), cw.InputError, "100"),
    (lambda u: u.set_boundary("xmin", value=0), cw.InputError, "'x_min'?"),
    (lambda u: u.set_boundary("z_min", value=0), cw.InputError, "no wall z_min"),
    (lambda u: u.set_boundary("x_min"), TypeError, "one of value="),
    (lambda u: u.load("missing.npy"), cw.InputError, "missing.npy"),
    (lambda u: u.save("u.txt"), cw.InputError, ".npy"),
    (lambda u: np.sin(u), TypeError, ".values"),
    (lambda u: np.mean(u), TypeError, ".gather()"),
    (lambda u: 2 * u[0, 0], TypeError, ".values"),
    (lambda u: u.set(np.ma.masked_less(np.eye(6, 9), 1)), cw.InputError, "filled(0)"),
    (lambda u: cw.sweep(u, lambda n: n + n.dt, u), cw.InputError, "has no dt"),
    (lambda u: copy.copy(u), TypeError, "like()"),
    (lambda u: cw.fill(u, lambda x, y, z: x), TypeError, "any of x, y, t"),
    (lambda u: cw.iterate(u, -1, abs), cw.InputError, "0 or more"),
    (lambda u: cw.iterate(u, 1, abs, dt=math.nan), cw.InputError, "nan"),
    (lambda u: cw.iterate(5, u, abs), TypeError, "iterate(u, steps, kernel"),
    (lambda u: cw.iterate(u, 1, lambda n: n + u), TypeError, "pass it after the kernel"),
    (lambda u: cw.iterate(u, 1, np.add, 2.0), TypeError, "must be a Field"),
    (lambda u: cw.sweep(u, lambda n: n(1, 0), u), cw.InputError, "'u'"),
    (lambda u: cw.sweep(u, abs, cw.Field("v", cw.Grid([9, 6]))), cw.InputError, "another grid"),
    (lambda u: cw.sweep(u, abs, cw.Field("v", u.grid, 2)), TypeError, "choose one"),
    (lambda u: cw.reduce("mean", abs, u), cw.InputError, "sum, min, max"),
    (lambda u: cw.runge_kutta(cw.rate_of(u, abs, u), scheme="rk5"), cw.InputError, "rk4"),
    (lambda u: cw.laplace(u), TypeError, "only inside a kernel"),
    (lambda u: cw.EllipticSolver(u).solve(1), cw.InputError, "no solution"),
    (lambda u: cw.EllipticSolver(u, b=u.values), TypeError, "a number or a Field"),
    (lambda u: cw.place([5, 5], nodes="4x4"), cw.InputError, "25"),
]


@pytest.fixture(scope="module")
def field():
    return noise("u", cw.Grid([9, 6]))


@pytest.mark.parametrize(("kernel", "kind", "words"), KERNELS)
def test_kernel(field, kernel, kind, words):
    u, whole = field
    with pytest.raises(kind, match=re.escape(words)):
        cw.iterate(u, 2, kernel)
    assert_array_equal(u.gather(), whole)


@pytest.mark.parametrize(("call", "kind", "words"), CALLS)
def test_call(field, call, kind, words):
    u, whole = field
    with pytest.raises(kind, match=re.escape(words)):
        call(u)
    assert_array_equal(u.gather(), whole)


def test_a_value_from_another_kernel(field):
    u, kept = field[0], []
    cw.reduce("sum", lambda n: kept.append(n) or n, u)
    with pytest.raises(TypeError, match="the kernel that made it"):
        cw.reduce("sum", lambda n: n + kept[0], u)


def test_a_formula_without_end(field):
    def kernel(n):
        for _ in range(10**6):
            n = n * n + 1
        return n

    with pytest.raises(cw.InputError, match="5000"):
        cw.reduce("sum", kernel, field[0])


def test_steps_that_make_a_nan_tell_where():
    u = cw.Field("u", cw.Grid([9, 6], size=[18, 6]), 2)

    def kernel(n):
        return [n[0], np.sqrt(1 - 2 * (n.step >= 20) * (n.x > 14) * (n.y > 4))]

    message = r"'u' is NaN at x = 15, y = 4.5 after step 50 .* finite after step 0.* dt = 0.1"
    with pytest.raises(FloatingPointError, match=message):
        cw.iterate(u, 50, kernel, dt=0.1)
    cw.iterate(u, 50, kernel)  # it was no longer finite to begin with
    assert u.step == 100


def test_an_unstable_run_stops_early():
    u, _ = noise("u", cw.Grid([9, 6]))
    with pytest.raises(cw.NotFiniteError, match="shorter steps"):
        cw.iterate(u, 10**12, lambda n: n + n.dt * cw.laplace(n), dt=10**6)
    assert u.step < 1000
