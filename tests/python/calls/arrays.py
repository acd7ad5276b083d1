"""Fields with known values, and their neighbors in NumPy."""

import numpy as np

import cartwright as cw


def noise(name, grid, components=1, seed=1):
    field = cw.Field(name, grid, components)
    whole = np.random.default_rng(seed).uniform(-1, 1, field.shape)
    field.set(whole)
    return field, whole


def near(array, grid, *offset):
    """The values at an offset, across periodic faces and mirrored at walls."""
    for axis, step in enumerate(offset):
        along, count = grid.dimension - 1 - axis, grid.cells[axis]
        mode = "wrap" if grid.periodic[axis] else "symmetric"
        index = np.pad(np.arange(count), abs(step), mode=mode)[abs(step) + step :][:count]
        array = array.take(index, along)
    return array
