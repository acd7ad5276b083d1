"""Calls a user's function once, with traced values, and takes what it returns as formulas."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _arguments as check
from . import _core
from ._errors import InputError
from ._term import Near, Trace, raw, traced

if TYPE_CHECKING:
    from ._field import Field

Kernel: TypeAlias = Callable[..., Any] | str
Formula: TypeAlias = Kernel | float | Sequence[Any]


@contextmanager
def _inside(trace: Trace) -> Iterator[None]:
    token = Trace.current.set(trace)
    try:
        yield
    finally:
        Trace.current.reset(token)


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    try:
        return None if isinstance(function, np.ufunc) else inspect.signature(function)
    except (TypeError, ValueError):
        return None


def _flattened(result: Any) -> list[_core.Term]:
    if isinstance(result, Near):
        return [raw(each) for each in (result if result._component is None else [result])]
    if isinstance(result, np.ndarray) and result.dtype == object:
        return _flattened(result.tolist())
    if isinstance(result, list | tuple):
        return [term for each in result for term in _flattened(each)]
    if result is None:
        raise TypeError("the kernel returned None; it must return the cell's new value")
    return [raw(result)]


def _parsed(trace: Trace, text: str) -> list[_core.Term]:
    trace.note(text)
    names, grid = [field.name for field in trace.inputs], trace.grid
    seed = trace.next_seed() if "random" in text.lower() else 0
    return [_core.Term.parse(text, names, grid.dimension, grid._stencil, seed)]


def terms_of_kernel(trace: Trace, kernel: Kernel, inputs: Sequence[Field]) -> list[_core.Term]:
    arguments = [Near(field, trace) for field in inputs]
    if isinstance(kernel, str):
        return _parsed(trace, kernel)
    if not callable(kernel):
        raise TypeError(f"a kernel is a function or a formula's text, not {check.shown(kernel)}")
    if (signature := _signature(kernel)) is not None:
        try:
            signature.bind(*arguments)
        except TypeError:
            names = ", ".join(field.name for field in inputs) or "none"
            raise TypeError(
                f"the kernel takes {signature}, and gets {check.counted(len(inputs), 'argument')}: "
                f"one for each of its input fields ({names})"
            ) from None
    with _inside(trace):
        return _flattened(kernel(*arguments))


def terms_of_place(trace: Trace, formula: Formula, time: _core.Term) -> list[_core.Term]:
    """Of a number, a text, a function of the place and the time, or a list of those.

    A function may also name the trace's inputs.
    """
    if isinstance(formula, str):
        return _parsed(trace, formula)
    if isinstance(formula, list | tuple):
        return [term for each in formula for term in terms_of_place(trace, each, time)]
    if not callable(formula):
        if not check.is_number(formula):
            raise TypeError(
                f"expected a number or a function of the place, not {check.shown(formula)}"
            )
        return [raw(formula)]
    axes = check.AXES[: trace.grid.dimension]
    fields = {field.name: _core.Term.input(i, 0) for i, field in enumerate(trace.inputs)}
    place = {name: _core.Term.coordinate(axis) for axis, name in enumerate(axes)}
    known = fields | place | {"t": time}
    wanted = _wanted(formula, axes, list(fields))
    with _inside(trace):
        return _flattened(formula(*(traced(known[name]) for name in wanted)))


def _wanted(function: Callable[..., Any], axes: Sequence[str], fields: list[str]) -> Sequence[str]:
    """Arguments go by their names if all of those are known, and else by their order."""
    signature = _signature(function)
    if signature is None:
        return axes
    parameters = signature.parameters.values()
    if any(each.kind == each.VAR_POSITIONAL for each in parameters):
        return axes
    names = [
        each.name
        for each in parameters
        if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]
    known = [*axes, "t"]
    if set(names) <= {*known, *fields}:
        return names
    if len(names) >= len(axes) and len(names) <= len(known) and not set(names) <= set("xyzt"):
        return known[: len(names)]
    offered = ", ".join(known + fields)
    raise TypeError(f"a function of the place takes any of {offered} on this grid, not {signature}")


def assignments(
    outputs: Sequence[Field], terms: list[_core.Term]
) -> list[tuple[_core.Field, list[_core.Term]]]:
    """Deals the terms out to the fields' components."""
    wanted = sum(field.components for field in outputs)
    if len(terms) != wanted:
        names = ", ".join(f"'{field.name}'" for field in outputs)
        raise InputError(
            f"the kernel returns {check.counted(len(terms), 'value')}, and must return {wanted}: "
            f"one for each component of {names}"
        )
    left = iter(terms)
    return [(field._handle, [next(left) for _ in range(field.components)]) for field in outputs]
