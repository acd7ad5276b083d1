import gc
import io

import h5py
import numpy as np
import pytest
from arrays import near, noise
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import cartwright as cw

CELLS = [[13], [13, 7], [13, 7, 5]]


def test_the_ranks_own_each_cell_once():
    grid = cw.Grid([13, 7], size=[26, 21], origin=[-1, 5], periodic="x")
    owners = np.zeros(grid.shape)
    owners[grid.owned] = 1
    assert_array_equal(MPI.COMM_WORLD.allreduce(owners), np.ones((7, 13)))
    assert np.prod(grid.dims) == grid.ranks == cw.ranks() == MPI.COMM_WORLD.size
    assert (grid.spacing, grid.walls) == ((2, 3), ("y_min", "y_max"))
    x, y = grid.coordinates(whole=True)
    assert_array_equal(x, [2 * np.arange(13)])
    assert_array_equal(y.T, [6.5 + 3 * np.arange(7)])
    assert_array_equal(sum(grid.coordinates()), (x + y)[grid.owned])


@pytest.mark.parametrize("components", [1, 2])
@pytest.mark.parametrize("cells", CELLS)
def test_arrays_agree_with_the_files(folder, cells, components):
    grid = cw.Grid(cells)
    u, whole = noise("u", grid, components)
    assert u.shape == (*cells[::-1], components)[: len(cells) + components - 1]
    assert_array_equal(u.values, whole[u.owned])
    assert_array_equal(u.gather(), whole)
    for name in ("u.npy", "u.hdf"):
        u.save(name)
        v = u.like("v")
        v.load(folder / name, "u")
        assert_array_equal(v.gather(), whole)
    assert_array_equal(np.load("u.npy"), whole)
    with h5py.File("u.hdf") as file:
        assert_array_equal(np.squeeze(file["VTKHDF/CellData/u"]), whole)


@pytest.mark.parametrize("steps", [1, 2, 37])
@pytest.mark.parametrize("cells", CELLS)
def test_an_array_shows_the_present_values_and_outlives_its_field(cells, steps):
    grid = cw.Grid(cells)
    u, whole = noise("u", grid)
    values, owned = u.values, u.owned
    values += 1
    whole += 1
    offset = [0] * (len(cells) - 1) + [1]
    cw.iterate(u, steps, lambda n: 0.5 * n + 0.25 * n(*offset))
    for _ in range(steps):
        whole = 0.5 * whole + 0.25 * near(whole, grid, *offset)
    assert np.shares_memory(values, u.values)
    del u, grid
    gc.collect()
    noise("other", cw.Grid(cells), seed=2)
    assert_array_equal(values, whole[owned])


def test_a_field_that_is_gathered_in_pieces():
    u = cw.Field("u", cw.Grid([700, 400]))
    cw.fill(u, lambda x, y: x + 1000 * y)
    x, y = u.grid.coordinates(whole=True)
    assert_array_equal(u.gather(), x + 1000 * y)


def test_fill_takes_arguments_by_name_or_by_order():
    grid = cw.Grid([9, 6], origin=[1, 20])
    u = cw.Field("u", grid)
    u.time = 3
    x, y = np.broadcast_arrays(*grid.coordinates(whole=True))
    for formula, expected in [
        (2, 0 * x + 2),
        (lambda y: y, y),
        (lambda t, x: t - x, 3 - x),
        (lambda a, b, scale=2: scale * a - b, 2 * x - y),
        (np.subtract, x - y),
        ("x*y + t", x * y + 3),
        (x / y, x / y),
    ]:
        cw.fill(u, formula)
        assert_array_equal(u.gather(), expected)
    both = cw.Field("both", grid, 2)
    cw.fill(both, [7, lambda x: x])
    assert_array_equal(both.gather(), np.stack([0 * x + 7, x], axis=-1))


def test_values_on_faces_include_both_walls():
    flux = cw.Field("flux", cw.Grid([9, 6]), at="x_faces")
    cw.fill(flux, lambda x, y: x + 100 * y)
    assert_array_equal(flux.gather(), np.arange(10) + 100 * (np.arange(6)[:, None] + 0.5))
    x, y = flux.coordinates()
    assert_array_equal(flux.values, x + 100 * y)


def test_walls_keep_a_field_that_is_linear_in_space_and_time():
    grid = cw.Grid([9, 6], size=[3, 1])
    u = cw.Field("u", grid)

    def exact(x, y, t):
        return 2 * x - 3 * y + 5 * t

    cw.fill(u, exact)
    u.set_boundary(value=exact)
    u.set_boundary("x_min", gradient=-2)
    u.set_boundary("y_max", gradient=lambda x: -3 + 0 * x)
    cw.iterate(u, 50, lambda n: n + n.dt * (cw.laplace(n) + 5), dt=0.005)
    assert (u.step, u.time) == (50, pytest.approx(0.25))
    assert_allclose(u.gather(), exact(*grid.coordinates(whole=True), 0.25), atol=1e-12)


def test_walls_of_components():
    grid = cw.Grid([9])
    u, whole = noise("u", grid, 3)
    u.set_boundary(value=[10, 20, 30])
    u.set_boundary("x_min", mirror=True, component=1)
    ghosts = u.like("ghosts")
    cw.sweep(ghosts, lambda n: [each(-1) for each in n], u)
    assert_array_equal(ghosts.gather()[0], [20 - whole[0, 0], whole[0, 1], 60 - whole[0, 2]])


def test_samples_of_a_linear_field_are_exact():
    u = cw.Field("u", cw.Grid([9, 6]), 2)
    cw.fill(u, lambda x, y: [x + 2 * y, -y])
    points = np.random.default_rng(cw.rank()).uniform(0, 6, (cw.rank(), 4, 2))
    x, y = points.reshape(-1, 2).T
    assert_allclose(u.sample(points).reshape(-1, 2), np.stack([x + 2 * y, -y], axis=-1))
    line = cw.Field("line", cw.Grid([9]))
    cw.fill(line, lambda x: 2 * x)
    assert line.sample(3.25) == 6.5
    assert_array_equal(line.sample([1, 2]), [2, 4])


def test_a_checkpoint_restores_values_and_time(folder):
    grid = cw.Grid([9, 6])
    u, whole = noise("u", grid)
    u.step, u.time = 12, 0.75
    cw.write_checkpoint("state.h5", u)
    again = cw.Field("u", cw.Grid([9, 6], dims=[1, cw.ranks()]))
    cw.read_checkpoint("state.h5", again)
    assert (again.step, again.time) == (12, 0.75)
    assert_array_equal(again.gather(), whole)


@pytest.mark.parametrize("cells", CELLS)
def test_a_field_shows_as_a_picture_of_its_values(cells):
    u, whole = noise("u", cw.Grid(cells))
    first = Image.open(io.BytesIO(u._repr_png_()))
    u.set(whole[::-1] ** 3)
    assert first.tobytes() != Image.open(io.BytesIO(u._repr_png_())).tobytes()


def test_a_grid_on_some_ranks_outlives_their_communicator():
    team = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank % 2)
    grid, size = cw.Grid([9, 6], periodic=True, comm=team), team.size
    team.Free()
    u, whole = noise("u", grid, seed=size)
    cw.iterate(u, 1, lambda n: n(1, 0))
    assert_array_equal(u.gather(), np.roll(whole, -1, axis=1))
    cart = grid.make_cartesian()
    assert (cart.size, cart.rank, tuple(cart.dims)) == (size, grid.rank, grid.dims)
    cart.Free()


def test_a_convective_wall_reads_the_field_by_its_name():
    grid = cw.Grid([12], size=[1])
    u = cw.Field("u", grid)
    u.set_boundary("x_min", value=100)
    u.set_boundary("x_max", gradient=lambda u: -3 * (u - 20))
    cw.EllipticSolver(u).solve(cw.Field("f", grid))
    assert_allclose(u.gather(), 100 - 60 * (np.arange(12) + 0.5) / 12, atol=1e-6)
