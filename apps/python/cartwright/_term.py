"""What a kernel computes with in place of numbers, so that one call of it yields its formula."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias, Union

import numpy as np

from . import _arguments as check
from . import _core
from ._errors import InputError

if TYPE_CHECKING:
    from ._field import Field
    from ._grid import Grid

Value: TypeAlias = Union["Term", float]


class Trace:
    """The grid and the inputs of the kernels that are being called. Their terms belong to it."""

    current: ContextVar[Trace | None] = ContextVar("cartwright_trace", default=None)

    def __init__(self, grid: Grid, purpose: str, on_draw: Callable[[], None] | None = None) -> None:
        self.grid = grid
        self.inputs: list[Field] = []
        self._purpose = purpose
        self._seeds = 0
        self._on_draw = on_draw
        self._digest = 0

    def note(self, constant: object) -> None:
        self._digest = zlib.crc32(repr(constant).encode(), self._digest)

    def require_same_constants(self) -> None:
        comm, own = self.grid._handle.comm, str(self._digest).encode()
        fault = (
            "the kernel has other numbers on some ranks, as it does if they come from .values, "
            "which is only this rank's block; use u.max(), cw.reduce or a field in their place"
        )
        comm.refuse_together("" if comm.share(own) == own else fault)

    def index_of(self, field: Field) -> int:
        if field.grid is not self.grid:
            raise InputError(
                f"the field '{field.name}' is on another grid than the others; make all on one Grid"
            )
        if field not in self.inputs:
            self.inputs.append(field)
        return self.inputs.index(field)

    def next_seed(self) -> int:
        """It differs between fields and between uses, and is the same in every run."""
        self._seeds += 1
        if self._on_draw is not None:
            self._on_draw()
        return zlib.crc32(f"{self._purpose}/{self._seeds}".encode())

    @staticmethod
    def active(name: str) -> Trace:
        trace = Trace.current.get()
        if trace is None:
            raise TypeError(f"{name} works only inside a kernel, while Cartwright calls it")
        return trace


def raw(value: Any) -> _core.Term:
    """The library's term for a traced value or a number."""
    if isinstance(value, Term):
        if value._trace is not Trace.current.get():
            raise TypeError("a traced value works only inside the call of the kernel that made it")
        return value._formula()
    if check.is_number(value):
        if (trace := Trace.current.get()) is not None:
            trace.note(float(value))
        return _core.Term(float(value))
    if isinstance(value, np.ndarray):
        raise TypeError(
            f"a kernel computes one cell, so it cannot use {check.shown(value)}; put the array "
            "in a Field, and pass that after the kernel"
        )
    if type(value).__name__ == "Field":
        raise TypeError(
            f"a kernel cannot use the field '{value.name}' directly; pass it after the kernel, "
            "and give the kernel an argument for it"
        )
    raise TypeError(f"a kernel computes with real numbers, not with {check.shown(value)}")


def traced(term: _core.Term) -> Term:
    return Term(term, Trace.active("a traced value"))


def apply(name: str, *operands: Any) -> Term:
    return traced(_core.Term.apply(name, [raw(each) for each in operands]))


def _operator(name: str) -> Callable[[Any, Value], Term]:
    return lambda self, other: apply(name, self, other)


def _reflected(name: str) -> Callable[[Any, Value], Term]:
    return lambda self, other: apply(name, other, self)


class Term:
    """A number that a kernel computes for each cell.

    It has Python's arithmetic and comparisons, and & | ~ for and, or and not. True is 1 and false
    is 0. NumPy's elementwise functions take it, and so do np.where, np.select and np.clip.
    """

    def __init__(self, term: _core.Term, trace: Trace) -> None:
        self._term = term
        self._trace = trace

    def _formula(self) -> _core.Term:
        return self._term

    def __call__(self, *offset: int) -> Term:
        """The same value in the cell that lies `offset` away, with x first."""
        dimension = self._trace.grid.dimension
        if len(offset) not in (0, dimension):
            raise TypeError(
                f"an offset has an entry for each axis, so {dimension} here, not {len(offset)}"
            )
        if any(isinstance(each, Term) for each in offset):
            raise TypeError("an offset must be the same in all cells; choose with cw.where")
        steps = [check.integer(each, "an offset", -1000, 1000) for each in offset] + [0, 0, 0]
        return traced(raw(self).shifted(steps[0], steps[1], steps[2]))

    def along(self, axis: int, steps: int) -> Term:
        """The same value so many cells away along one axis, with 0 for x."""
        dimension = self._trace.grid.dimension
        axis = check.integer(axis, "the axis", 0, dimension - 1)
        return self(*(steps if each == axis else 0 for each in range(dimension)))

    __add__, __radd__ = _operator("+"), _reflected("+")
    __sub__, __rsub__ = _operator("-"), _reflected("-")
    __mul__, __rmul__ = _operator("*"), _reflected("*")
    __truediv__, __rtruediv__ = _operator("/"), _reflected("/")
    __pow__, __rpow__ = _operator("^"), _reflected("^")
    __mod__, __rmod__ = _operator("mod"), _reflected("mod")
    __and__, __rand__ = _operator("and"), _reflected("and")
    __or__, __ror__ = _operator("or"), _reflected("or")
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")

    def __eq__(self, other: Value) -> Term:  # type: ignore[override]
        return apply("==", self, other)

    def __ne__(self, other: Value) -> Term:  # type: ignore[override]
        return apply("!=", self, other)

    def __floordiv__(self, other: Value) -> Term:
        return apply("floor", self / other)

    def __rfloordiv__(self, other: Value) -> Term:
        return apply("floor", other / self)

    def __neg__(self) -> Term:
        return traced(raw(self).negated())

    def __pos__(self) -> Term:
        return traced(raw(self))

    def __abs__(self) -> Term:
        return apply("abs", self)

    def __invert__(self) -> Term:
        return apply("not", self)

    def __floor__(self) -> Term:
        return apply("floor", self)

    def __ceil__(self) -> Term:
        return apply("ceil", self)

    def __round__(self, digits: int | None = None) -> Term:
        scale = 10.0 ** (digits or 0)
        return _nearest(self * scale) / scale

    def __xor__(self, other: Value) -> NoReturn:
        raise TypeError("^ is no power in Python; write a ** b, or a != b for an exclusive or")

    __rxor__ = __xor__

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a kernel is called once for all cells, so `if`, `and`, `or`, `not`, `max` and `min` "
            "cannot look at its values; write cw.where(condition, a, b), (a < b) & (b < c), "
            "| and ~, or np.maximum(a, b) and np.minimum(a, b)"
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a kernel is called once for all cells, so its values cannot become a float or an "
            "int; use NumPy's functions, as in np.sin(a) for math.sin(a) and np.floor(a) for int(a)"
        )

    __int__ = __index__ = __float__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Term:
        name = ufunc.__name__
        if method != "__call__" or options:
            raise TypeError(f"in a kernel, np.{name} takes only its operands, for one cell")
        if name in _NAMES:
            return apply(_NAMES[name], *operands)
        if name in _COMPOSED:
            return _COMPOSED[name](*(traced(raw(each)) for each in operands))
        raise TypeError(_refusal(name))

    def __array_function__(
        self, function: Any, types: Any, operands: tuple[Any, ...], options: dict[str, Any]
    ) -> Term:
        if function.__name__ not in _ARRAY_FUNCTIONS:
            raise TypeError(_refusal(function.__name__))
        return _ARRAY_FUNCTIONS[function.__name__](*operands, **options)

    def __repr__(self) -> str:
        return "<a traced value>"


def _along_axis(make: Callable[[int], _core.Term], axis: int, name: str) -> Callable[[Near], Term]:
    def get(near: Near) -> Term:
        dimension = near._trace.grid.dimension
        if axis >= dimension:
            raise InputError(f"a grid with {dimension} of the 3 axes has no {name}")
        return traced(make(axis))

    return get


class Near(Term):
    """A kernel's argument: a field around the cell that is being computed.

    `n` or `n()` is the cell's own value, `n(1, 0)` a neighbor's, and `n[c]` a component.
    """

    def __init__(self, field: Field, trace: Trace, component: int | None = None) -> None:
        self._field = field
        self._component = 0 if field.components == 1 else component
        super().__init__(_core.Term.input(trace.index_of(field), component or 0), trace)

    def _formula(self) -> _core.Term:
        if self._component is None:
            raise TypeError(
                f"the field '{self._field.name}' has {self._field.components} components; "
                "choose one, as in n[0] or n[0](1, 0)"
            )
        return self._term

    def __getitem__(self, component: int) -> Near:
        if isinstance(component, tuple):
            raise TypeError("n[c] is a component; a neighbor has round brackets, as in n(1, 0)")
        count = self._field.components
        if not 0 <= check.integer(component, "a component") < count:
            raise IndexError(
                f"the field '{self._field.name}' has the components 0 to {count - 1}, not "
                f"{component}; a neighbor has round brackets, as in n(1, 0)"
            )
        return Near(self._field, self._trace, int(component))

    def __iter__(self) -> Iterator[Near]:
        return (self[component] for component in range(self._field.components))

    x = property(_along_axis(_core.Term.coordinate, 0, "x"), doc="Where the new value lies.")
    y = property(_along_axis(_core.Term.coordinate, 1, "y"), doc="Where the new value lies.")
    z = property(_along_axis(_core.Term.coordinate, 2, "z"), doc="Where the new value lies.")
    dx = property(_along_axis(_core.Term.spacing, 0, "dx"), doc="The cell's length along x.")
    dy = property(_along_axis(_core.Term.spacing, 1, "dy"), doc="The cell's length along y.")
    dz = property(_along_axis(_core.Term.spacing, 2, "dz"), doc="The cell's length along z.")

    @property
    def cell(self) -> tuple[Term, ...]:
        """The cell's index in the whole grid, with x first."""
        axes = range(self._trace.grid.dimension)
        return tuple(traced(_core.Term.cell_index(axis)) for axis in axes)

    @property
    def t(self) -> Term:
        """The time at the start of the step, or of the Runge-Kutta substep."""
        return traced(_core.Term.time())

    time = t

    @property
    def dt(self) -> Term:
        """The length of the step. A sweep or a reduction has none."""
        return traced(_core.Term.dt())

    @property
    def step(self) -> Term:
        """The number of steps before this one."""
        return traced(_core.Term.step())


def _nearest(a: Term) -> Term:
    """A half goes to the even neighbor."""
    below = apply("floor", a)
    return below + ((a - below > 0.5) | ((a - below == 0.5) & (below % 2 == 1)))


def _where(condition: Value, a: Value, b: Value) -> Term:
    return apply("if", condition, a, b)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, **limits: Any) -> Term:
    for name, limit in (("max", limits.pop("min", a_min)), ("min", limits.pop("max", a_max))):
        a = a if limit is None else apply(name, a, limit)
    if limits:
        raise TypeError("in a kernel, np.clip takes only a value and its limits")
    return traced(raw(a))


def _select(condlist: list[Value], choicelist: list[Value], default: Value = 0) -> Term:
    for condition, value in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where(condition, value, default)
    return traced(raw(default))


def _interp(x: Value, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Term:
    rows = list(zip(check.reals(xp, "xp"), check.reals(fp, "fp"), strict=True))
    Trace.active("np.interp").note(rows)
    result = traced(raw(x).looked_up(rows))
    result = result if left is None else _where(x < rows[0][0], left, result)
    return result if right is None else _where(x > rows[-1][0], right, result)


def _log1p(a: Term) -> Term:
    """The quotient makes up for the rounding of 1 + a."""
    near = 1 + a
    return _where(near == 1, a, apply("log", near) * (a / (near - 1)))


def _refusal(name: str) -> str:
    if name in _INSTEAD:
        return f"a kernel computes one cell, so it cannot use np.{name}; {_INSTEAD[name]}"
    known = sorted([*_NAMES, *_COMPOSED, *_ARRAY_FUNCTIONS])
    return f"a kernel cannot use the function '{name}'; {check.offer(name, known)}"


# NumPy's functions by their names in formulas.
_NAMES = {
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "log10")},
    **{name: name for name in ("sqrt", "sign", "floor", "ceil", "erf", "erfc")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2")},
    **{f"logical_{name}": name for name in ("and", "or", "not")},
    **{"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "true_divide": "/"},
    **{"power": "^", "float_power": "^", "remainder": "mod", "absolute": "abs", "fabs": "abs"},
    **{"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="},
    **{"equal": "==", "not_equal": "!=", "minimum": "min", "maximum": "max"},
    **{"bitwise_and": "and", "bitwise_or": "or", "invert": "not"},
}

_COMPOSED: dict[str, Callable[..., Term]] = {
    "negative": lambda a: -a,
    "positive": lambda a: a,
    "square": lambda a: a * a,
    "reciprocal": lambda a: 1 / a,
    "floor_divide": lambda a, b: a // b,
    "rint": _nearest,
    "trunc": lambda a: apply("sign", a) * apply("floor", abs(a)),
    "cbrt": lambda a: apply("sign", a) * abs(a) ** (1 / 3),
    "hypot": lambda a, b: apply("sqrt", a * a + b * b),
    "expm1": lambda a: apply("tanh", a / 2) * (apply("exp", a) + 1),
    "log1p": _log1p,
    "exp2": lambda a: 2**a,
    "log2": lambda a: apply("log", a) / math.log(2),
    "deg2rad": lambda a: a * (math.pi / 180),
    "rad2deg": lambda a: a * (180 / math.pi),
    "heaviside": lambda a, at_zero: _where(a == 0, at_zero, a > 0),
    "logical_xor": lambda a, b: (a != 0) != (b != 0),
}

_ARRAY_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "where": _where,
    "clip": _clip,
    "select": _select,
    "interp": _interp,
    "round": lambda a, decimals=0: round(a, decimals),
    "around": lambda a, decimals=0: round(a, decimals),
    "round_": lambda a, decimals=0: round(a, decimals),
    "zeros_like": lambda a: traced(raw(0)),
    "ones_like": lambda a: traced(raw(1)),
}

_INSTEAD = {
    "roll": "read a neighbor as n(1, 0)",
    **dict.fromkeys(("gradient", "diff"), "write cw.d_dx(n), or n(1, 0) - n"),
    **dict.fromkeys(
        ("sum", "mean", "min", "max", "amin", "amax"),
        "find that number before the call, with u.mean() or cw.reduce",
    ),
}
