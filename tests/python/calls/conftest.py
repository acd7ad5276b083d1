import shutil
import tempfile
from pathlib import Path

import pytest
from mpi4py import MPI


@pytest.fixture
def folder(monkeypatch):
    """An empty working directory, the same on all ranks."""
    world = MPI.COMM_WORLD
    path = Path(world.bcast(tempfile.mkdtemp() if world.rank == 0 else None))
    monkeypatch.chdir(path)
    yield path
    world.Barrier()
    if world.rank == 0:
        shutil.rmtree(path)
