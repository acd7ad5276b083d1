import numpy as np
import pytest
from mpi4py import MPI

import cartwright as cw


def test_the_cost_is_that_of_the_nodes_that_it_lists():
    offsets = [(1, 0), (-1, 0), (0, 1), (1, 2)]
    placement = cw.place(dims=[6, 4], stencil=offsets, nodes="2x8+2x4", periodic=True)
    nodes = placement.node_of
    crossings = [nodes != np.roll(nodes, offset, axis=(0, 1)) for offset in offsets]
    assert placement.lower_bound <= placement.j_sum == np.sum(crossings)
    assert np.bincount(nodes.flat).tolist() == [8, 8, 4, 4]
    assert sorted(placement.rank_at.flat) == list(range(24))


def test_cells_give_bytes():
    placement = cw.place(cells=[200, 100], nodes="2x1")
    assert (placement.dims, placement.j_sum) == ((2, 1), 2 * 100 * 8)


def test_a_placed_communicator_is_cartesian():
    world = MPI.COMM_WORLD
    cart = cw.place_comm(world, [0, 1], "D2Q9", periodic=[True, False])
    assert (list(cart.dims), list(cart.periods)) == ([world.size, 1], [1, 0])
    assert cart.Shift(0, 1)[1] == (cart.rank + 1) % world.size
    cart.Free()
    with pytest.raises(cw.InputError, match="cannot make a process grid"):
        cw.place_comm(world, [5, 0])
