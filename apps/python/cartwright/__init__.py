"""Stencil codes on clusters, from Python.

    grid = cw.Grid(cells=[400, 300], stencil="D2Q5")
    u = cw.Field("u", grid)
    cw.iterate(u, 100, lambda n: 0.25 * (n(1, 0) + n(-1, 0) + n(0, 1) + n(0, -1)))

A script runs as it is, or under mpirun, with the same bits on any number of ranks. All ranks must
make each call, unless its description says that it is local.
"""

from . import _core, _job
from ._cases import run
from ._elliptic import EllipticSolver, Solution
from ._errors import Error, InputError, NotFiniteError
from ._field import Field, fill
from ._files import read_checkpoint, write_checkpoint, write_hdf5
from ._functions import (
    around,
    d2_dx2,
    d2_dy2,
    d2_dz2,
    d_dx,
    d_dy,
    d_dz,
    div_grad,
    erf,
    erfc,
    laplace,
    normal,
    random,
    where,
)
from ._grid import Grid
from ._job import rank, ranks
from ._placement import Placement, place, place_comm
from ._results import Result
from ._stages import Rate, Stage, rate_of, reduce, runge_kutta, stage, sweep
from ._steps import iterate
from ._term import Near, Term

__version__: str = _core.version()

__all__ = [
    "EllipticSolver",
    "Error",
    "Field",
    "Grid",
    "InputError",
    "Near",
    "NotFiniteError",
    "Placement",
    "Rate",
    "Result",
    "Solution",
    "Stage",
    "Term",
    "around",
    "d2_dx2",
    "d2_dy2",
    "d2_dz2",
    "d_dx",
    "d_dy",
    "d_dz",
    "div_grad",
    "erf",
    "erfc",
    "fill",
    "iterate",
    "laplace",
    "normal",
    "place",
    "place_comm",
    "random",
    "rank",
    "ranks",
    "rate_of",
    "read_checkpoint",
    "reduce",
    "run",
    "runge_kutta",
    "stage",
    "sweep",
    "where",
    "write_checkpoint",
    "write_hdf5",
]

_job.watch_for_uncaught_exceptions()
