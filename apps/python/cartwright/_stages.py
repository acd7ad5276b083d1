"""Passes of kernels over the grid.

A kernel takes a `Near` for each input field, and returns the cell's new value, or a list with one
for each component. It is called once. The text of a formula in the fields' names will do as well.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from . import _arguments as check
from . import _core
from ._errors import InputError
from ._field import Field
from ._term import Trace
from ._tracing import Kernel, assignments, terms_of_kernel

SCHEMES = ("euler", "rk2", "rk3", "rk4")


class Stage:
    """A part of a time step, for `iterate`. `stage` and `runge_kutta` make one."""

    def __init__(self, passes: list[_core.Stage], outputs: list[Field]) -> None:
        self._passes = passes
        self._outputs = outputs

    def _only_pass(self, name: str) -> _core.Stage:
        if len(self._passes) > 1:
            raise InputError(f"`{name}` is for a single stage, not for a Runge-Kutta step")
        return self._passes[0]

    def keeping(self, older: Field) -> Stage:
        """The same stage, but `older` gets the former values of its first output, with no copy.

        The kernel may read the cell's own value in `older`. Make that field with `like`.
        """
        handle = check.instance(older, Field, "the argument of keeping")._handle
        return Stage([self._only_pass("keeping").keeping(handle)], self._outputs)

    def at(self, fraction: float) -> Stage:
        """The same stage, whose results belong to the time `fraction` of the way through a step."""
        fraction = check.number(fraction, "the fraction")
        return Stage([self._only_pass("at").at(fraction)], self._outputs)

    def __repr__(self) -> str:
        return f"<Stage that writes {', '.join(field.name for field in self._outputs)}>"


@dataclass(frozen=True)
class Rate:
    """How fast some fields change, for `runge_kutta`. `rate_of` makes one."""

    outputs: list[Field]
    kernel: Kernel
    inputs: list[Field]


def _outputs(out: Field | Sequence[Field]) -> list[Field]:
    fields = out if isinstance(out, list | tuple) and out else [out]
    return [check.instance(each, Field, "the output, before the kernel,") for each in fields]


def _inputs(inputs: Sequence[Field]) -> list[Field]:
    return [check.instance(each, Field, "each input, after the kernel,") for each in inputs]


def _traced(
    call: str, *parts: Rate
) -> tuple[list[tuple[_core.Field, list[_core.Term]]], list[_core.Field]]:
    """The kernels' formulas, and the inputs that those count."""
    first = parts[0].outputs[0]
    trace = first._trace_of_a_pass() if call == "sweep" else Trace(first.grid, first.name)
    formulas = []
    for part in parts:
        formulas += assignments(part.outputs, terms_of_kernel(trace, part.kernel, part.inputs))
    first.grid._meet_for(call)
    trace.require_same_constants()
    return formulas, [field._handle for field in trace.inputs]


def stage(out: Field | Sequence[Field], kernel: Kernel, *inputs: Field) -> Stage:
    """Describes a pass that sets `out` to `kernel(*inputs)` in each cell, for `iterate`.

    `out` may be an input too, and the kernel then sees its old values. If it is a list of fields,
    the kernel returns the new values of all.
    """
    part = rate_of(out, kernel, *inputs)
    return Stage([_core.Stage(*_traced("stage", part))], part.outputs)


def sweep(out: Field | Sequence[Field], kernel: Kernel, *inputs: Field) -> None:
    """Sets `out` to `kernel(*inputs)` in each cell, and counts no step.

    If `out` is an input too, the kernel can read only the cell's own value in it.
    """
    _core.sweep(*_traced("sweep", rate_of(out, kernel, *inputs)))


def rate_of(out: Field | Sequence[Field], kernel: Kernel, *inputs: Field) -> Rate:
    """Says that the derivative of `out` in time is `kernel(*inputs)`, for `runge_kutta`. Local."""
    return Rate(_outputs(out), kernel, _inputs(inputs))


def runge_kutta(*parts: Rate | Stage, scheme: str = "rk4") -> Stage:
    """A step in which fields change at their rates, for `iterate`. It takes memory, so keep it.

    Args:
        parts: from `rate_of`, and any stages that must run before the rates in each substep.
        scheme: "euler", "rk2", "rk3" or "rk4". The two in the middle keep the bounds that Euler's
            step keeps.
    """
    rates = [each for each in parts if isinstance(each, Rate)]
    before = [each for each in parts if isinstance(each, Stage)]
    if not rates or len(rates) + len(before) != len(parts):
        raise TypeError(
            "runge_kutta takes one cw.rate_of(...) or more, any stages that those need, and "
            'then a keyword such as scheme="rk3"'
        )
    index = check.choice(scheme, SCHEMES, "scheme")
    passes = [each for part in before for each in part._passes]
    outputs = [field for rate in rates for field in rate.outputs]
    return Stage(_core.runge_kutta(index, *_traced("runge_kutta", *rates), passes), outputs)


def reduce(op: str | Callable[..., Any], kernel: Kernel, *inputs: Field) -> float:
    """The "sum", "min" or "max" of `kernel(*inputs)` over the whole grid, on every rank.

    A sum is exact, and rounded once. A NaN in any cell makes the result NaN.
    """
    name = str(getattr(op, "__name__", op))
    check.choice(name, ("sum", "min", "max"), "reduction")
    fields = _inputs(inputs)
    if not fields:
        raise TypeError("reduce needs a field after the kernel, as in cw.reduce('max', abs, u)")
    trace = Trace(fields[0].grid, fields[0].name)
    terms = terms_of_kernel(trace, kernel, fields)
    if len(terms) != 1:
        raise InputError(f"the kernel of a reduction returns 1 value, not {len(terms)}")
    trace.grid._meet_for("reduce")
    trace.require_same_constants()
    return _core.reduce(name, terms[0], [field._handle for field in trace.inputs])
