"""Runs the random kernels as lambdas and as cases, on the files in the working directory."""

import numpy as np
from random_kernels import KERNELS, STEPS

import cartwright as cw

for kernel in KERNELS:
    u = cw.Field("u", cw.Grid(kernel.cells, kernel.offsets, periodic=kernel.periodic))
    u.load(f"{kernel.name}.npy")
    cw.iterate(u, STEPS, kernel.function(np))
    u.save(f"{kernel.name}_python.npy")

    result = cw.run(f"{kernel.name}.yaml")
    if cw.rank() == 0:
        np.save(f"{kernel.name}_yaml.npy", result.fields["u"])
