"""Steps in time."""

import math
from typing import Any, overload

import numpy as np

from . import _arguments as check
from . import _core
from ._errors import NotFiniteError
from ._field import Field
from ._stages import Stage, stage
from ._tracing import Kernel

# Looking at the values costs as much as a few steps.
STEPS_WORTH_A_CHECK = 32


@overload
def iterate(
    u: Field, steps: int, kernel: Kernel, /, *others: Field, dt: float = 1, check_finite: bool = ...
) -> None: ...
@overload
def iterate(steps: int, /, *stages: Stage, dt: float = 1, check_finite: bool = ...) -> None: ...
def iterate(*arguments: Any, dt: float = 1, check_finite: bool | None = None) -> None:
    """Takes time steps of the length `dt`. Many steps in one call are fastest.

    `iterate(u, steps, kernel, *others)` replaces `u` by `kernel(u, *others)` in each step.
    `iterate(steps, *stages)` runs the stages in their order in each step.

    Ctrl-C stops all ranks after a whole step. NotFiniteError tells where steps have turned finite
    values into NaN or infinity. Calls of 32 steps or more look for that, unless `check_finite` says
    otherwise.
    """
    if len(arguments) >= 3 and isinstance(arguments[0], Field):
        u, steps, kernel, *others = arguments
        stages = [stage(u, kernel, u, *others)]
    elif len(arguments) >= 2 and all(isinstance(each, Stage) for each in arguments[1:]):
        steps, *stages = arguments
    else:
        raise TypeError(
            "call iterate(u, steps, kernel, *other_fields), or iterate(steps, *stages) with "
            "stages from cw.stage or cw.runge_kutta"
        )
    steps = check.integer(steps, "the number of steps", 0, 2**62)
    dt = check.number(dt, "dt")
    outputs = list(dict.fromkeys(field for each in stages for field in each._outputs))
    checks = steps >= STEPS_WORTH_A_CHECK if check_finite is None else check_finite
    outputs[0].grid._meet_for("iterate")
    loss = _core.iterate(
        outputs[0].grid._handle,
        [one for each in stages for one in each._passes],
        steps,
        dt,
        [field._handle for field in outputs] if checks else [],
    )
    if loss is not None:
        raise NotFiniteError(_describe_loss(outputs[loss[0]], loss[1], dt))


def _describe_loss(field: Field, steps: int, dt: float) -> str:
    cell, value = _core.first_not_finite(field._handle)
    part = tuple(slice(index, index + 1) for index in reversed(cell[: field.grid.dimension]))
    place = field.grid._coordinates(part, field._staggered)
    where = ", ".join(
        f"{name} = {np.ravel(at)[0]:.6g}" for name, at in zip("xyz", place, strict=False)
    )
    return (
        f"the field '{field.name}' is {'NaN' if math.isnan(value) else 'infinite'} at {where} "
        f"after step {field.step} (t = {field.time:.6g}), and was finite after step "
        f"{field.step - steps}; if the values grew without bound, take shorter steps than "
        f"dt = {dt:g}, or else look for a division by 0 or the root of a negative value"
    )
