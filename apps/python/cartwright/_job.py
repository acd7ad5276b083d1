"""The ranks of the job. MPI starts with the first call that needs it, unless mpi4py has."""

import contextlib
import sys
import traceback
from types import TracebackType
from typing import Any

from . import _core
from ._arguments import shown
from ._errors import Error, InputError

ALONE = object()  # as a communicator: this rank by itself


def rank() -> int:
    """This process's rank in the job: 0 without mpirun. Local, after any other call."""
    return _core.world().rank


def ranks() -> int:
    """The number of ranks in the job: 1 without mpirun. Local, after any other call."""
    return _core.world().size


def require_mpi() -> None:
    """MPI would end the process at a call that comes after its own end."""
    if _core.mpi_has_ended():
        raise Error("MPI has been finalized; call MPI.Finalize() last, or leave it out")


def mpi4py_module() -> Any:
    from mpi4py import MPI

    theirs, ours = (
        text.strip("\0").split("\n")[0].split(",")[0]
        for text in (MPI.Get_library_version(), _core.mpi_library())
    )
    if theirs != ours:
        raise Error(
            f"mpi4py uses {theirs}, and cartwright {ours}; build it for the same library, with "
            "pip install --force-reinstall --no-binary mpi4py mpi4py"
        )
    return MPI


def handle_of(comm: Any) -> int:
    """The Fortran handle of an mpi4py communicator."""
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise TypeError(f"comm must be a communicator of mpi4py, not {shown(comm)}")
    require_mpi()
    if comm == mpi4py_module().COMM_NULL:
        raise InputError("comm is MPI.COMM_NULL, so this rank has no part in it")
    if comm.Is_inter():
        raise InputError("comm joins two groups; pass one of them, or comm.Merge()")
    return int(comm.py2f())


def communicator(comm: Any) -> _core.Communicator:
    if comm is ALONE:
        return _core.alone()
    return _core.world() if comm is None else _core.adopt(handle_of(comm))


def watch_for_uncaught_exceptions() -> None:
    """Else a rank that fails alone would wait in MPI_Finalize, and the others for that rank."""
    earlier = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        if not _core.is_in_a_job():
            earlier(kind, error, at)
            return
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        text = "".join(traceback.format_exception(kind, error, at))
        _core.report_uncaught(text.encode(errors="replace"))

    sys.excepthook = report
