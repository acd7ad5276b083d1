"""Places ranks on a machine, and those of this job beside mpi4py."""

from mpi4py import MPI

import cartwright as cw

placement = cw.place(dims=[12, 8], stencil="D2Q9", nodes="6x16")
saving = 1 - placement.j_sum / placement.blocked_j_sum

cart = cw.place_comm(MPI.COMM_WORLD, dims=[0, 0], stencil="D2Q9", periodic=True)
below, above = cart.Shift(0, 1)

team = MPI.COMM_WORLD.Split(color=MPI.COMM_WORLD.rank % 2)
grid = cw.Grid(cells=[40, 30], comm=team)

if MPI.COMM_WORLD.rank == 0:
    print(f"{placement.j_sum} messages between nodes, {saving:.0%} fewer")
