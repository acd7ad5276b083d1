"""Fields."""

from __future__ import annotations

import math
import os
import tempfile
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _core, _job
from ._arguments import AXES, Array
from ._errors import InputError
from ._grid import Grid, slices_of
from ._term import Trace
from ._tracing import Formula, assignments, terms_of_place

PathLike: TypeAlias = str | os.PathLike[str]

# The index has a bit for each axis along which the values lie off the centers.
PLACES = ("centers", "x_faces", "y_faces", "z_edges", "z_faces", "y_edges", "x_edges", "nodes")
FACES = tuple(f"{axis}_{end}" for axis in AXES for end in ("min", "max"))


class Field:
    """Real values on a grid's cells. They start at 0, and nothing diffuses through the walls.

    Its arrays are indexed [z, y, x], [y, x] or [x], and then by the component if there are several.

    Args:
        name: for files, pictures and messages.
        grid: the cells.
        components: the values in each cell.
        at: where in a cell they lie: "centers", "x_faces", "z_edges", "nodes" and so on. A value
            that is off the center lies on its cell's lower side, and both walls have one.

    The attributes, which are local, hold those values, and:
        shape: that of an array of the whole field.
        owned: the slices of such an array that this rank has.
    """

    def __init__(self, name: str, grid: Grid, components: int = 1, *, at: str = "centers") -> None:
        self.name = check.instance(name, str, "the first argument of Field, its name,")
        self.grid = check.instance(grid, Grid, "the second argument of Field")
        self.components = check.integer(components, "components")
        self.at = at
        self._staggered = check.choice(at, PLACES, "place")
        self._draws = (0, 0)  # a step count, and the passes that drew random numbers at it
        self._made = _core.Field(name, grid._handle, self.components, self._staggered)
        self.owned = slices_of(self._made.owned, grid.dimension)
        whole = slices_of(self._made.domain, grid.dimension)
        self.shape: tuple[int, ...] = (*(part.stop for part in whole), *self._per_cell)

    @property
    def _handle(self) -> _core.Field:
        _job.require_mpi()
        return self._made

    @property
    def _per_cell(self) -> tuple[int, ...]:
        return (self.components,) if self.components > 1 else ()

    def _without_idle_axes(self, array: Array) -> Array:
        """From one that is indexed by z, y, x and the component."""
        return array.reshape(array.shape[3 - self.grid.dimension : 3] + self._per_cell)

    def like(self, name: str) -> Field:
        """A new field of zeros with this one's grid, components, walls, step count and time."""
        other = object.__new__(Field)
        other.__dict__.update(self.__dict__)
        other._made = self._handle.like(check.instance(name, str, "the name"))
        other.name, other._draws = name, (0, 0)
        return other

    @property
    def values(self) -> Array:
        """This rank's values as a NumPy array, not a copy. Local.

        The array always shows the present values, and stays valid when the field is gone. While it
        exists, a large 3-D field cannot take the fastest steps, so drop it before `iterate`.
        """
        return self._without_idle_axes(self._made.values())

    @values.setter
    def values(self, values: ArrayLike) -> None:
        self.values[...] = values

    @property
    def step(self) -> int:
        """The number of steps that `iterate` has taken. Local; set it on all ranks."""
        return self._made.step

    @step.setter
    def step(self, step: int) -> None:
        self._made.step = check.integer(step, "the step count", 0, 2**62)

    @property
    def time(self) -> float:
        """The time of the values, which each step advances. Local; set it on all ranks."""
        return self._made.time

    @time.setter
    def time(self, time: float) -> None:
        if not math.isfinite(check.number(time, "the time")):
            raise InputError(f"the time must be finite, not {time}")
        self._made.time = float(time)

    def coordinates(self) -> tuple[Array, ...]:
        """x, y and z of this rank's values, as arrays that broadcast against them. Local."""
        return self.grid._coordinates(self.owned, self._staggered)

    def set_boundary(
        self,
        face: str | None = None,
        *,
        value: Formula | None = None,
        gradient: Formula | None = None,
        mirror: bool = False,
        component: int | None = None,
    ) -> None:
        """Sets the condition at one wall, such as "x_min", or at all. Give one of these three.

        Args:
            value: of the field on the wall. A number, a function of any of x, y, z and t, or a
                formula's text. A list has one for each component.
            gradient: the same for the derivative along the outward normal. An argument with the
                field's name is its value on the wall, as in `lambda u: -5 * (u - 20)`.
            mirror: if True, nothing diffuses through the wall, as at first.
            component: the only one that gets the condition. By default all do.
        """
        if (value is not None) + (gradient is not None) + bool(mirror) != 1:
            raise TypeError("set_boundary needs one of value=, gradient= and mirror=True")
        walls = self.grid.walls if face is None else (face,)
        faces = [check.choice(wall, FACES, "face") for wall in walls]
        components = list(range(self.components))
        if component is not None:
            components = [check.integer(component, "the component", 0, self.components - 1)]
        formula = gradient if value is None else value
        if formula is None:
            for wall in faces:
                for each in components:
                    self._handle.set_mirror(wall, each)
            return
        trace = Trace(self.grid, self.name)
        if gradient is not None:
            trace.index_of(self)
        terms = terms_of_place(trace, formula, _core.Term.time())
        if len(terms) not in (1, len(components)):
            raise InputError(
                f"the wall's condition has {len(terms)} values, and is for "
                f"{check.counted(len(components), 'component')} of the field '{self.name}'"
            )
        for wall in faces:
            for each, term in zip(components, terms * len(components), strict=False):
                _core.set_wall(self._handle, wall, value is None, term, each)

    def gather(self) -> Array:
        """A copy of the whole field, on every rank."""
        self.grid._meet_for("gather")
        return np.ascontiguousarray(
            self._without_idle_axes(np.moveaxis(self._handle.gather(), 0, -1))
        )

    def set(self, whole: ArrayLike) -> None:
        """Takes the values from an array of the whole field, which all ranks must have."""
        array, fault = np.asarray(whole), ""
        self.grid._meet_for("set")
        if isinstance(whole, np.ma.MaskedArray) and np.ma.getmaskarray(whole).any():
            fault = "a field has no mask; give the masked cells a value, as array.filled(0) does"
        elif array.dtype.kind not in "biuf":
            fault = f"the field '{self.name}' holds real numbers, and the array has {array.dtype}"
        elif array.shape != self.shape:
            indices = [*AXES[: self.grid.dimension][::-1], *("component" for _ in self._per_cell)]
            fault = (
                f"the field '{self.name}' needs an array of the shape {self.shape}, indexed "
                f"[{', '.join(indices)}], not {array.shape}"
            )
            if array.shape == self.shape[::-1]:
                fault += "; pass array.T"
        self.grid._handle.comm.refuse_together(fault)
        self.values[...] = array[self.owned]

    def sample(self, points: ArrayLike) -> Array:
        """The values at one point or an array of points, each with x first, whoever owns them.

        They are interpolated linearly, and within half a cell of a wall extrapolated from the
        cells, whatever the wall's condition. Each rank may pass points of its own, or none.
        """
        self.grid._meet_for("sample")
        given, dimension = np.asarray(points, dtype=float), self.grid.dimension
        if given.size == 0:
            given = given.reshape(0, dimension)
        elif dimension == 1 and (given.ndim < 2 or given.shape[-1] != 1):
            given = given[..., np.newaxis]
        fits = given.shape[-1:] == (dimension,)
        fault = f"points on this grid need the shape (..., {dimension}), not {given.shape}"
        self.grid._handle.comm.refuse_together("" if fits else fault)
        padded = np.zeros((*given.shape[:-1], 3))
        padded[..., :dimension] = given
        return self._handle.sample(padded).reshape(given.shape[:-1] + self._per_cell)[()]

    def _reduced(self, name: str, component: int | None) -> float:
        if component is None and self.components > 1:
            raise InputError(
                f"the field '{self.name}' has {self.components} components; choose one, as in "
                f"{name}(0)"
            )
        index = check.integer(component or 0, "the component", 0, self.components - 1)
        self.grid._meet_for(name)
        return _core.reduce(
            "sum" if name == "mean" else name, _core.Term.input(0, index), [self._handle]
        )

    def sum(self, component: int | None = None) -> float:
        """The sum over the whole grid. It is exact, and rounded once."""
        return self._reduced("sum", component)

    def mean(self, component: int | None = None) -> float:
        """The mean over the whole grid."""
        return self._reduced("mean", component) / math.prod(self.shape[: self.grid.dimension])

    def min(self, component: int | None = None) -> float:
        """The least value in the whole grid."""
        return self._reduced("min", component)

    def max(self, component: int | None = None) -> float:
        """The greatest value in the whole grid."""
        return self._reduced("max", component)

    def save(self, path: PathLike) -> None:
        """Writes one file: .npy for NumPy, .hdf or .h5 for ParaView and h5py, or .png."""
        suffix = _suffix_of(path, (".npy", ".hdf", ".h5", ".png"))
        if suffix == ".png":
            self.save_picture(path)
            return
        self.grid._meet_for("save")
        if suffix == ".npy":
            _core.write_npy(os.fspath(path), self._handle)
        else:
            _core.write_hdf5(os.fspath(path), [self._handle])

    def load(self, path: PathLike, name: str | None = None) -> None:
        """Reads the values from a .npy file, or those called `name` from a snapshot."""
        self.grid._meet_for("load")
        if _suffix_of(path, (".npy", ".hdf", ".h5")) == ".npy":
            _core.read_npy(os.fspath(path), self._handle)
        else:
            _core.read_hdf5(
                os.fspath(path), self._handle, check.instance(name or self.name, str, "the name")
            )

    def save_picture(
        self,
        path: PathLike,
        *,
        component: int | None = None,
        normal: str = "z",
        at: float | None = None,
        title: str | None = None,
        signed: bool = False,
        limits: tuple[float, float] | None = None,
    ) -> None:
        """Writes a PNG with axes and a color bar.

        Args:
            component: the one to show. By default the length of the vector.
            normal, at: the axis across the plane of a 3-D field, and where; by default the middle.
            title: by default the field's name.
            signed: whether the scale is the same on both sides of 0.
            limits: the ends of the scale. By default those of the values.
        """
        if limits is not None and len(check.reals(limits, "limits")) != 2:
            raise InputError(f"limits has the two ends of the scale, not {check.shown(limits)}")
        self.grid._meet_for("save_picture")
        _core.write_png(
            os.fspath(path),
            self._handle,
            None if component is None else check.integer(component, "the component"),
            check.choice(normal, AXES, "axis"),
            None if at is None else check.number(at, "at"),
            str(title or ""),
            bool(signed),
            limits,
        )

    def _repr_png_(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "picture.png"
            self.save_picture(path)
            return self.grid._handle.comm.share(path.read_bytes() if self.grid.rank == 0 else b"")

    def __repr__(self) -> str:
        return f"<Field {self.name!r} of the shape {self.shape}, at step {self.step}>"

    def _refuse_as_an_array(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError(
            f"the field '{self.name}' is no array; use .values for this rank's part, or .gather() "
            "for all of it. To read it in a kernel, pass it after the kernel"
        )

    __array__ = __array_function__ = __getitem__ = __setitem__ = _refuse_as_an_array
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _refuse_as_an_array
    __truediv__ = __rtruediv__ = __pow__ = __neg__ = _refuse_as_an_array

    def _trace_of_a_pass(self) -> Trace:
        """Passes count no step, so their own count must make their random numbers new."""
        step, draws = self._draws
        draws = draws if step == self.step else 0

        def count_it() -> None:
            self._draws = (self.step, draws + 1)

        return Trace(self.grid, f"{self.name}/{draws}" if draws else self.name, count_it)

    def __reduce__(self) -> Any:
        raise TypeError("a Field cannot be copied or pickled; use like(), gather() or save()")


def _suffix_of(path: PathLike, known: tuple[str, ...]) -> str:
    return known[check.choice(Path(path).suffix.lower(), known, "kind of file")]


def fill(field: Field, value: Formula | Array) -> None:
    """Sets all values of a field.

    Args:
        value: a number, a function of any of x, y, z and t, or a formula's text; a list with one
            of those for each component; or a NumPy array of the whole field.
    """
    check.instance(field, Field, "the first argument of fill")
    if isinstance(value, np.ndarray) and value.ndim > 0:
        field.set(value)
        return
    field.grid._meet_for("fill")
    terms = terms_of_place(field._trace_of_a_pass(), value, _core.Term(field.time))  # type: ignore[arg-type]
    _core.sweep(assignments([field], terms * field.components if len(terms) == 1 else terms), [])
