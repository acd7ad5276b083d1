"""Functions for kernels, beside NumPy's."""

from . import _arguments as check
from . import _core
from ._errors import InputError
from ._term import Term, Trace, Value, apply, raw, traced


def where(condition: Value, a: Value, b: Value) -> Term:
    """`a` in the cells where the condition holds, and `b` in the others."""
    Trace.active("cw.where")
    return apply("if", condition, a, b)


def erf(a: Value) -> Term:
    """The error function."""
    Trace.active("cw.erf")
    return apply("erf", a)


def erfc(a: Value) -> Term:
    """The complementary error function."""
    Trace.active("cw.erfc")
    return apply("erfc", a)


def _order(order: int) -> int:
    if check.integer(order, "the order") not in (2, 4, 6, 8):
        raise InputError(f"the order of a derivative is 2, 4, 6 or 8, not {order}")
    return order


def _derivative(of: Value, axis: int, order: int, is_second: bool = False) -> Term:
    dimension = Trace.active("a derivative").grid.dimension
    if axis >= dimension:
        raise InputError(f"a {dimension}-D grid has no derivative along {check.AXES[axis]}")
    take = _core.Term.second_derivative if is_second else _core.Term.derivative
    return traced(take(raw(of), axis, _order(order)))


def d_dx(of: Value, order: int = 2) -> Term:
    """The derivative along x, by a central difference that reaches `order` / 2 cells."""
    return _derivative(of, 0, order)


def d_dy(of: Value, order: int = 2) -> Term:
    """The derivative along y, as `d_dx`."""
    return _derivative(of, 1, order)


def d_dz(of: Value, order: int = 2) -> Term:
    """The derivative along z, as `d_dx`."""
    return _derivative(of, 2, order)


def d2_dx2(of: Value, order: int = 2) -> Term:
    """The second derivative along x, by a central difference that reaches `order` / 2 cells."""
    return _derivative(of, 0, order, is_second=True)


def d2_dy2(of: Value, order: int = 2) -> Term:
    """The second derivative along y, as `d2_dx2`."""
    return _derivative(of, 1, order, is_second=True)


def d2_dz2(of: Value, order: int = 2) -> Term:
    """The second derivative along z, as `d2_dx2`."""
    return _derivative(of, 2, order, is_second=True)


def laplace(of: Value, order: int = 2) -> Term:
    """The sum of the second derivatives. It reaches `order` / 2 cells along each axis."""
    dimension = Trace.active("cw.laplace").grid.dimension
    return traced(raw(of).laplace(dimension, _order(order)))


def div_grad(coefficient: Value, of: Value, order: int = 2) -> Term:
    """The divergence of `coefficient` times the gradient of `of`. It reaches `order` - 1 cells."""
    dimension = Trace.active("cw.div_grad").grid.dimension
    return traced(raw(coefficient).div_grad(raw(of), dimension, _order(order)))


def around(of: Value) -> Term:
    """The sum over the grid's stencil, without its center."""
    stencil = Trace.active("cw.around").grid._stencil
    return traced(raw(of).around(stencil))


def _seed(seed: int | None, name: str) -> int:
    trace = Trace.active(name)
    return trace.next_seed() if seed is None else check.integer(seed, "a seed", 0, 2**32 - 1)


def random(seed: int | None = None) -> Term:
    """A number between 0 and 1 that is new in each cell, step and sweep, whatever the ranks.

    Without a seed, each call in a kernel and each name of its output has a sequence of its own.
    """
    return traced(_core.Term.uniform_random(_seed(seed, "cw.random")))


def normal(seed: int | None = None) -> Term:
    """The same as `random`, from the normal distribution with the mean 0 and the deviation 1."""
    return traced(_core.Term.normal_random(_seed(seed, "cw.normal")))
