"""How a script starts, is interrupted and ends."""

import pytest
from scripts import output_of, python

FIELD = """
import os, signal, sys
import cartwright as cw
u = cw.Field("u", cw.Grid([30, 20]))
"""


@pytest.mark.parametrize(
    ("before", "after", "ranks"),
    [
        ("", "", 1),
        ("from mpi4py import MPI", "", 2),
        ("", "from mpi4py import MPI; MPI.COMM_WORLD.Barrier()", 2),
        ("from mpi4py import MPI", "MPI.Finalize()", 2),
    ],
)
def test_an_array_is_valid_until_the_interpreter_ends(tmp_path, before, after, ranks):
    script = f"""
import atexit
atexit.register(lambda: print(str(values.max()) + ";", end=""))
{before}
{FIELD}
cw.iterate(u, 5, lambda n: n(1, 0) + 1)
values = u.values
{after}
del u
"""
    job = python("-c", script, ranks=ranks, cwd=tmp_path)
    assert (output_of(job), job.stderr) == ("5.0;" * ranks, "")


def test_some_ranks_alone_use_the_package(tmp_path):
    script = """
from mpi4py import MPI
if MPI.COMM_WORLD.rank == 1:
    import cartwright as cw
    u = cw.Field("u", cw.Grid([8], comm=MPI.COMM_SELF))
    cw.fill(u, 2)
    print(u.sum())
"""
    assert output_of(python("-c", script, ranks=2, cwd=tmp_path)) == "16.0\n"


def test_a_bad_setting_and_an_ended_mpi_raise(tmp_path):
    script = """
import cartwright as cw
from mpi4py import MPI
for then in (int, MPI.Finalize, int):
    try:
        cw.Grid([8])
    except cw.Error as error:
        print(error)
    then()
"""
    job = python("-c", script, ranks=1, cwd=tmp_path, env={"CARTWRIGHT_NODES": "many"})
    first, second, third = output_of(job).splitlines()
    assert "CARTWRIGHT_NODES" in first
    assert second == first
    assert "finalized" in third


def test_an_exception_on_all_ranks_is_printed_once(tmp_path):
    job = python("-c", FIELD + "cw.iterate(u, 1, lambda n: n or 1)", ranks=2, cwd=tmp_path)
    assert job.returncode == 1
    assert job.stderr.count("TypeError: a kernel is called once") == 1


@pytest.mark.parametrize(
    ("failure", "status", "words"),
    [("1 / 0", 1, "error on rank 1:\nTraceback"), ("sys.exit(3)", 3, "")],
)
def test_a_rank_that_fails_alone_ends_the_job(tmp_path, failure, status, words):
    job = python("-c", f"{FIELD}if cw.rank() == 1: {failure}\nu.sum()", ranks=2, cwd=tmp_path)
    assert job.returncode == status
    assert words in job.stderr


@pytest.mark.parametrize("first", ["", "from mpi4py import MPI"])
@pytest.mark.parametrize(("then", "words"), [("", "have ended"), ("u.max()", "make another call")])
def test_a_call_on_one_rank_alone_does_not_hang(tmp_path, first, then, words):
    script = f"{first}{FIELD}if cw.rank() == 1: print(u.mean())\n{then}"
    job = python("-c", script, ranks=3, cwd=tmp_path)
    assert job.returncode == 1
    assert job.stderr.count(f"calls mean, while others {words}; all ranks must") == 1


INTERRUPTED = (
    FIELD
    + """
import ctypes, functools, operator

def interrupted(name, call):
    \"""SIGINT comes to the last rank as it enters the extension, whose calls here do not end.\"""
    owner, _, member = name.rpartition(".")
    owner = getattr(cw._core, owner) if owner else cw._core
    inner, kill = getattr(owner, member), getattr(ctypes.PyDLL(None), "raise")
    send = functools.partial(kill, signal.SIGINT) if cw.rank() == cw.ranks() - 1 else int
    # No Python code runs between the two calls, so the interpreter cannot see the signal first.
    both = lambda *given: [*map(CALL, [send, functools.partial(inner, *given)])][1]
    setattr(owner, member, both)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        setattr(owner, member, inner)

CALL = operator.methodcaller("__call__")
signal.signal(signal.SIGINT, signal.default_int_handler)

assert interrupted("iterate", lambda: cw.iterate(u, 10**15, lambda n: n(1, 0) + 1))
assert u.min() == u.max() == u.step > 0

steps = u.step
assert interrupted("EllipticSolver.solve", lambda: cw.EllipticSolver(u, a=1).solve(-1))
assert u.min() == u.max() == steps

case = {
    "domain": {"size": [1], "cells": [40]},
    "materials": [{"conductivity": 1, "density": 1, "heat_capacity": 1}],
    "time": {"steps": 10**12},
}
assert interrupted("run", lambda: cw.run(case, output="run"))
steps = cw.Result("run").summary["steps"]
cw.Grid([8])  # all ranks have read it
result = cw.run(case, set={"time.steps": steps + 5}, output="run", restart=True)
print(str(result.summary["steps"] - result.summary["first_step"]) + ";", end="")
"""
)


@pytest.mark.parametrize("ranks", [1, 3])
def test_ctrl_c_stops_all_ranks(tmp_path, ranks):
    assert output_of(python("-c", INTERRUPTED, ranks=ranks, cwd=tmp_path)) == "5;" * ranks
