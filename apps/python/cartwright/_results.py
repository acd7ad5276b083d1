"""What a run has left in its folder."""

import base64
import csv
import html
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from ._errors import Error, InputError
from ._field import Field, PathLike
from ._grid import Grid
from ._job import ALONE

T = TypeVar("T")

# A larger snapshot is read only when it is asked for, since every rank would hold all of it.
BYTES_READ_AT_ONCE = 64 * 2**20


class Named(dict[str, T]):
    """A dict that offers the nearest name for one that it lacks."""

    def __missing__(self, name: str) -> T:
        raise KeyError(f"there is no {name!r}; {check.offer(str(name), list(self))}")


class NoSnapshot(dict[str, NDArray[Any]]):
    def __missing__(self, name: str) -> NDArray[Any]:
        raise KeyError(
            f"there is no {name!r}, as the run wrote no snapshot: it stopped before its end, and "
            "can go on with restart=True, or its output.fields is empty"
        )


class Snapshot(Mapping[str, NDArray[Any]]):
    """The fields of a snapshot by their names."""

    def __init__(self, path: Path) -> None:
        import h5py

        self._path = path
        self._identity = self._identify()
        with h5py.File(path) as file:
            self._arrays = Named[NDArray[Any] | None](dict.fromkeys(file["VTKHDF/CellData"]))
            self.dimension = int(np.ravel(file["Cartwright"].attrs["dimension"])[0])
            self.origin = file["VTKHDF"].attrs["Origin"][: self.dimension]
            self.spacing = file["VTKHDF"].attrs["Spacing"][: self.dimension]
        if path.stat().st_size <= BYTES_READ_AT_ONCE:
            self._arrays.update(self.items())

    def _identify(self) -> tuple[int, int] | None:
        status = self._path.stat() if self._path.exists() else None
        return status and (status.st_ino, status.st_mtime_ns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        import h5py

        array = self._arrays[name]
        if array is None:
            if self._identify() != self._identity:
                raise Error(f"'{self._path}' was replaced or deleted before '{name}' was read")
            with h5py.File(self._path) as file:
                array = np.asarray(file["VTKHDF/CellData"][name][(0,) * (3 - self.dimension)])
            self._arrays[name] = array
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"<the fields {', '.join(self)}>"

    def picture(self, name: str) -> bytes:
        values = self[name]
        cells = values.shape[: self.dimension][::-1]
        grid = Grid(cells, size=self.spacing * cells, origin=self.origin, comm=ALONE)
        field = Field(name, grid, values.shape[-1] if values.ndim > self.dimension else 1)
        field.set(values)
        return field._repr_png_()


class Result:
    """The results of a run. `Result(folder)` reads those of an earlier one. All of it is local.

    Attributes:
        folder: where the files are.
        summary: the contents of summary.json.
        history: an array for each column of history.csv, such as "time".
        lines: the same for each line of the case, by its name.
        fields: the whole arrays of the last snapshot, by their names. They are indexed [z, y, x],
            [y, x] or [x], and then by the component if there are several.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()
        try:
            text = (self.folder / "summary.json").read_bytes()
        except OSError as error:
            raise InputError(f"'{folder}' holds no run that has ended: {error}") from None
        self.summary: dict[str, Any] = json.loads(text, object_hook=Named)
        self.history = _columns_of(self.folder / "history.csv")
        self.lines: dict[str, dict[str, NDArray[Any]]] = Named()
        for path in sorted(self.folder.glob("line_*.csv")):
            name = path.stem.removeprefix("line_")
            if _is_line(path, name):
                self.lines[name] = _columns_of(path)
        steps = {
            int(hit[1]): path
            for path in self.folder.iterdir()
            if (hit := re.fullmatch(r"fields_(\d{8,})\.hdf", path.name))
            and int(hit[1]) <= self.summary["steps"]
        }
        self.fields: Mapping[str, NDArray[Any]] = (
            Snapshot(steps[max(steps)]) if steps else NoSnapshot()
        )
        drawn = self.folder / f"fields_{self.summary['steps']:08d}.png"
        self._picture = drawn.read_bytes() if drawn.is_file() else None

    def __repr__(self) -> str:
        steps, time = self.summary["steps"], self.summary["time"]
        stopped = "" if self.summary["finished"] else ", stopped before its end"
        return f"<Result of {steps} steps to t = {time:.6g}{stopped}, in {str(self.folder)!r}>"

    def _repr_png_(self) -> bytes | None:
        """The run's own picture, or else one of a field."""
        if self._picture is None and isinstance(self.fields, Snapshot):
            name = next((each for each in ("temperature", "velocity") if each in self.fields), None)
            self._picture = self.fields.picture(name or next(iter(self.fields)))
        return self._picture

    def _repr_html_(self) -> str:
        png = self._repr_png_()
        picture = (
            f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}">' if png else ""
        )
        rows = "".join(
            f"<tr><th>{html.escape(name)}</th><td>{column[-1]:.7g}</td></tr>"
            for name, column in self.history.items()
            if len(column) > 0
        )
        return f"<p>{html.escape(repr(self)[1:-1])}</p>{picture}<table>{rows}</table>"


def _is_line(path: Path, name: str) -> bool:
    """The folder may hold a user's own file of such a name."""
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return next(csv.reader(file), [])[:1] == [f"distance_along_{name}"]


def _columns_of(path: Path) -> dict[str, NDArray[Any]]:
    if not path.is_file():
        return Named()
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        names, *rows = [*csv.reader(file)] or [[]]
    table = np.array([[float(text or "nan") for text in row] for row in rows])
    columns = table.reshape(len(rows), len(names)).T
    return Named(
        (name, column.astype(np.int64) if name == "step" else column.copy())
        for name, column in zip(names, columns, strict=True)
    )
