"""Files of several fields."""

import os

from . import _arguments as check
from . import _core
from ._field import Field, PathLike


def _handles(call: str, fields: tuple[Field, ...]) -> list[_core.Field]:
    if not fields:
        raise TypeError("name one field or more after the path")
    for each in fields:
        check.instance(each, Field, "each argument after the path")
    fields[0].grid._meet_for(call)
    return [each._handle for each in fields]


def write_hdf5(path: PathLike, *fields: Field) -> None:
    """Writes fields of one grid to a snapshot, for ParaView, h5py and `Field.load`."""
    _core.write_hdf5(os.fspath(path), _handles("write_hdf5", fields))


def write_checkpoint(path: PathLike, *fields: Field) -> None:
    """Stores the fields under their names, with their step counts and times.

    The file replaces an earlier one only once it is complete.
    """
    _core.write_checkpoint(os.fspath(path), _handles("write_checkpoint", fields))


def read_checkpoint(path: PathLike, *fields: Field) -> None:
    """Gives the fields what `write_checkpoint` stored, on any number of ranks.

    A file that is damaged, or does not fit, leaves all fields as they were.
    """
    _core.read_checkpoint(os.fspath(path), _handles("read_checkpoint", fields))
