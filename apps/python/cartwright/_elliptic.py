"""Elliptic equations."""

from dataclasses import dataclass

from . import _arguments as check
from . import _core
from ._field import Field


@dataclass(frozen=True)
class Solution:
    """How a solve went.

    Attributes:
        iterations: of the conjugate gradients.
        residual: its 2-norm over that of the right side.
        imbalance: the share that was taken out of the right side, so that there is a solution.
    """

    iterations: int
    residual: float
    imbalance: float


def _coefficient(value: float | Field, name: str) -> float | _core.Field:
    if isinstance(value, Field):
        return value._handle
    if check.is_number(value):
        return float(value)
    raise TypeError(
        f"{name} must be a number or a Field, not {check.shown(value)}; cw.fill sets a field"
    )


class EllipticSolver:
    """Solves a u - div(b grad u) = f with the walls of `u`, by multigrid. Make it once.

    Args:
        u: the unknown.
        a: a number or a field, 0 or more.
        b: a number or a field, above 0.
        tolerance: of the residual, as a share of the right side.
        most_imbalance: if neither `a` nor a wall fixes the level of `u`, then f and the walls'
            fluxes must add up to 0, within this share of their magnitudes.
    """

    def __init__(
        self,
        u: Field,
        a: float | Field = 0.0,
        b: float | Field = 1.0,
        *,
        tolerance: float = 1e-10,
        most_imbalance: float = 0.01,
    ) -> None:
        self._grid = check.instance(u, Field, "the unknown").grid
        self._grid._meet_for("EllipticSolver")
        self._made = _core.EllipticSolver(
            u._handle,
            _coefficient(a, "a"),
            _coefficient(b, "b"),
            check.number(tolerance, "the tolerance"),
            check.number(most_imbalance, "most_imbalance"),
        )

    def solve(self, f: float | Field) -> Solution:
        """Sets `u`, starting from its present values. It sees changed coefficients and walls.

        It leaves `u.time` as it is, so set that first if a wall depends on the time.
        """
        self._grid._meet_for("solve")
        return Solution(*self._made.solve(self._grid._handle, _coefficient(f, "f")))
