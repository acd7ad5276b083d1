import numpy as np
import pytest
from arrays import near, noise
from numpy.testing import assert_allclose, assert_array_equal

import cartwright as cw


def test_a_stage_sees_what_the_one_before_wrote():
    grid = cw.Grid([11, 9], periodic="y")
    (u, a), (v, b), flux = noise("u", grid), noise("v", grid, seed=2), cw.Field("flux", grid)
    first = cw.stage(flux, lambda u: u(1, 0) - u, u)
    second = cw.stage([u, v], lambda u, v, f: (v(0, 1) + 0.1 * f(-1, 0), u(0, -1)), u, v, flux)
    cw.iterate(300, first, second)  # more than one batch
    for _ in range(300):
        a, b = (
            near(b, grid, 0, 1) + 0.1 * near(near(a, grid, 1) - a, grid, -1),
            near(a, grid, 0, -1),
        )
    assert_array_equal(u.gather(), a)
    assert_array_equal(v.gather(), b)
    assert u.step == v.step == 300


def test_two_time_levels():
    grid = cw.Grid([30])
    (now, a), (before, b) = noise("now", grid), noise("before", grid, seed=2)
    held = before.values
    cw.iterate(7, cw.stage(now, lambda n, old: n(1) + n(-1) - old, now, before).keeping(before))
    for _ in range(7):
        a, b = near(a, grid, 1) + near(a, grid, -1) - b, a
    assert_array_equal(now.gather(), a)
    assert_array_equal(held, b[before.owned])


def test_a_stage_at_half_a_step():
    grid = cw.Grid([9])
    e, h = cw.Field("e", grid), cw.Field("h", grid)
    cw.iterate(4, cw.stage(h, lambda h: h + 1, h).at(0.5), cw.stage(e, np.add, e, h), dt=2)
    assert (h.time, e.time, e.max()) == (7, 8, 10)


@pytest.mark.parametrize(("scheme", "order"), [("euler", 1), ("rk2", 2), ("rk3", 3), ("rk4", 4)])
def test_schemes_show_their_order(scheme, order):
    grid = cw.Grid([6])

    def error(steps):
        """A rotation by the angle t + t^2."""
        u, v, pull = (cw.Field(name, grid) for name in ("u", "v", "pull"))
        cw.fill(v, 1)
        step = cw.runge_kutta(
            cw.stage(pull, lambda u: -u, u),
            cw.rate_of(u, lambda v: (1 + 2 * v.t) * v, v),
            cw.rate_of(v, lambda p: (1 + 2 * p.t) * p, pull),
            scheme=scheme,
        )
        cw.iterate(steps, step, dt=1 / steps)
        return np.hypot(u.max() - np.sin(2), v.max() - np.cos(2))

    assert np.log2(error(40) / error(80)) == pytest.approx(order, abs=0.1)


def test_the_elliptic_solver_inverts_the_operator():
    grid = cw.Grid([24, 20], size=[1, 2])
    (exact, whole), a, f = noise("exact", grid), cw.Field("a", grid), cw.Field("f", grid)
    exact.set_boundary("x_min", value=lambda y: y)
    exact.set_boundary("y_max", gradient=2)
    cw.fill(a, lambda x: 1 + x)
    cw.sweep(f, lambda u, a: a * u - 3 * cw.laplace(u), exact, a)
    u = exact.like("u")
    solution = cw.EllipticSolver(u, a=a, b=3, tolerance=1e-12).solve(f)
    assert 0 < solution.iterations < 30
    assert solution.residual <= 1e-12
    assert_allclose(u.gather(), whole, atol=1e-8)
