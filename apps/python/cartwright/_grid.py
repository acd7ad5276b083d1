"""Grids."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _arguments as check
from . import _core, _job
from ._arguments import AXES, Array, PeriodicLike, StencilLike
from ._errors import InputError


class Grid:
    """A Cartesian grid of cells, cut into one block for each rank.

    Lists have an entry for each axis, with x first. Arrays have x last.

    Args:
        cells: their number along each of 1 to 3 axes.
        stencil: the neighbors that kernels may read. A name such as "D2Q9", "moore" or
            "von-neumann:2", or a list of offsets. By default the nearest along each axis.
        periodic: True or False for all axes or for each, or the names of the periodic ones.
        size: the lengths. By default a cell is 1 long.
        origin: the lowest corner. By default 0.
        dims: the ranks along each axis. By default they are chosen.
        mapping: how the ranks are placed on the machine; "none" keeps their order.
        comm: a communicator of mpi4py. By default all ranks.

    The attributes, which are local, hold those values, and:
        dimension: the number of axes.
        spacing: a cell's length along each axis.
        shape: that of an array of all cells, which is `cells` in reverse.
        owned: the slices of such an array that this rank has.
        rank, ranks: this rank's number after the placement, and how many there are.
        walls: the outer faces that are not periodic, such as "x_min".
    """

    def __init__(
        self,
        cells: Iterable[int],
        stencil: StencilLike = "von-neumann",
        *,
        periodic: PeriodicLike = False,
        size: Iterable[float] | None = None,
        origin: Iterable[float] | None = None,
        dims: Iterable[int] | None = None,
        mapping: str = "best",
        comm: Any = None,
    ) -> None:
        self.cells = tuple(check.integers(cells, "cells"))
        self.dimension = count = len(self.cells)
        if not 1 <= count <= 3:
            raise InputError(f"a grid has 1 to 3 axes, and cells has {count} entries")
        self.periodic = tuple(check.periods(periodic, count))
        self._stencil = check.stencil_of(stencil, count)
        ranks = _job.communicator(comm)
        ranks.meet_for("Grid")
        self._made = _core.Grid(
            ranks,
            self.cells,
            self._stencil,
            self.periodic,
            check.reals(size, "size"),
            check.reals(origin, "origin"),
            check.integers(dims, "dims"),
            check.instance(mapping, str, "mapping"),
        )
        self.stencil = tuple(tuple(offset) for offset in self._stencil.offsets)
        self.size = tuple(self._made.size[:count])
        self.origin = tuple(self._made.origin[:count])
        self.spacing = tuple(self._made.spacing[:count])
        self.dims = tuple(self._made.dims)
        self.shape = self.cells[::-1]
        self.owned = slices_of(self._made.owned, count)
        self.rank = self._made.comm.rank
        self.ranks = self._made.comm.size
        self.walls = tuple(
            f"{axis}_{end}"
            for axis, wraps in zip(AXES, self.periodic, strict=False)
            for end in ("min", "max")
            if not wraps
        )

    @property
    def _handle(self) -> _core.Grid:
        _job.require_mpi()
        return self._made

    def _meet_for(self, call: str) -> None:
        self._handle.comm.meet_for(call)

    def coordinates(self, whole: bool = False) -> tuple[Array, ...]:
        """x, y and z of the centers of this rank's cells, or of the `whole` grid's. Local.

        There is an array for each axis, and they broadcast against a field's values.
        """
        every = tuple(slice(0, count) for count in self.shape)
        return self._coordinates(every if whole else self.owned, staggered=0)

    def _coordinates(self, part: tuple[slice, ...], staggered: int) -> tuple[Array, ...]:
        """`staggered` has a bit for each axis along which the values lie on the faces."""
        result = []
        for axis, cells in enumerate(reversed(part)):
            index = np.arange(cells.start, cells.stop) + (0.0 if staggered >> axis & 1 else 0.5)
            shape = [1] * self.dimension
            shape[-1 - axis] = -1
            result.append((self.origin[axis] + index * self.spacing[axis]).reshape(shape))
        return tuple(result)

    def make_cartesian(self) -> Any:
        """A new Cartcomm of mpi4py, with this grid's ranks and their coordinates."""
        mpi = _job.mpi4py_module()
        return mpi.Cartcomm(mpi.Comm.f2py(self._handle.make_cartesian()))

    def __repr__(self) -> str:
        cells, ranks = "x".join(map(str, self.cells)), check.counted(self.ranks, "rank")
        return f"<Grid of {cells} cells, stencil {self._stencil.name}, on {ranks}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Grid belongs to the ranks that made it, and cannot be copied or pickled")


def slices_of(box: tuple[list[int], list[int]], dimension: int) -> tuple[slice, ...]:
    begin, end = box
    return tuple(slice(begin[axis], end[axis]) for axis in reversed(range(dimension)))
