"""Which rank takes which position of a process grid."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _core, _job
from ._arguments import PeriodicLike, StencilLike
from ._errors import InputError


@dataclass(frozen=True, eq=False)
class Placement:
    """Ranks on nodes. Costs count messages, or their bytes if the cells were given.

    Attributes:
        method: the one that found it.
        dims: the process grid.
        j_sum: all traffic between nodes.
        j_max: that which leaves the busiest node.
        j_site: that between sites or switches.
        blocked_j_sum: `j_sum` with the ranks in the order of their launch.
        lower_bound: no placement has a smaller `j_sum`.
        node_of, rank_at: each position's node and rank, indexed by its coordinates with x first.
    """

    method: str
    dims: tuple[int, ...]
    j_sum: int
    j_max: int
    j_site: int
    blocked_j_sum: int
    lower_bound: int
    description: str = field(repr=False)
    node_of: NDArray[np.int64] = field(repr=False)
    rank_at: NDArray[np.int64] = field(repr=False)

    def __str__(self) -> str:
        return self.description


def place(
    dims: Iterable[int] | None = None,
    stencil: StencilLike = "von-neumann",
    *,
    nodes: str,
    cells: Iterable[int] | None = None,
    periodic: PeriodicLike = False,
    method: str = "best",
    objective: str = "time",
    bytes_per_cell: int = 8,
) -> Placement:
    """Places a process grid on any machine, as cartwright-map does. Local, and without MPI.

    Args:
        dims: the ranks along each axis. With `cells`, they are chosen by default.
        stencil, periodic: as for a Grid.
        nodes: "50x48" is 50 nodes of 48 ranks, "25x48+30x40" is uneven, "4x8/4x8" has two sites.
        cells: of the whole grid. The costs are then bytes, with `bytes_per_cell`.
        method: "best" tries all that suit. Others are "blocked", "hyperplane", "metis" and more.
        objective: "time", "sum" or "max".
    """
    ranks, extents = check.integers(dims, "dims"), check.integers(cells, "cells")
    dimension = len(extents or ranks)
    if dimension == 0:
        raise TypeError("place needs dims, cells or both")
    found = _core.place(
        ranks,
        extents,
        check.stencil_of(stencil, dimension),
        check.periods(periodic, dimension),
        check.instance(nodes, str, 'nodes, such as "50x48",'),
        check.instance(method, str, "the method"),
        check.instance(objective, str, "the objective"),
        check.integer(bytes_per_cell, "bytes_per_cell", least=1),
    )
    for name in ("node_of", "rank_at"):
        found[name] = np.reshape(found[name], found["dims"])
    return Placement(**found)


def place_comm(
    comm: Any,
    dims: Iterable[int],
    stencil: StencilLike = "von-neumann",
    *,
    periodic: PeriodicLike = False,
) -> Any:
    """Like mpi4py's `comm.Create_cart`, but the ranks are placed to suit the stencil.

    It returns a new Cartcomm, which is yours to free. An entry 0 of `dims` is chosen.
    """
    handle, mpi = _job.handle_of(comm), _job.mpi4py_module()
    ranks = check.integers(dims, "dims")
    fixed = math.prod(each for each in ranks if each != 0)
    if not ranks or min(ranks) < 0 or (comm.size % fixed if 0 in ranks else comm.size != fixed):
        raise InputError(f"dims {ranks} cannot make a process grid of the {comm.size} ranks")
    ranks = mpi.Compute_dims(comm.size, ranks)
    offsets = check.stencil_of(stencil, len(ranks)).offsets
    text = ";".join(",".join(map(str, offset)) for offset in offsets)
    periods = [int(each) for each in check.periods(periodic, len(ranks))]
    return mpi.Cartcomm(mpi.Comm.f2py(_core.cart_create(handle, ranks, periods, text)))
