#!/usr/bin/env python3
"""Writes an image of overlapping spheres at random places, which repeats along all axes.

Pores are 0 and grains are 255. With no options but the name it writes inputs/rock.tif.
"""

import argparse
import random
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image


def pack(size: int, radius: float, porosity: float, seed: int) -> Any:
    """Adds spheres until at most `porosity` of the voxels are left. The axes are z, y, x."""
    generator = random.Random(seed)  # whose numbers are the same in all versions
    is_grain: Any = np.zeros((size, size, size), bool)
    pores = is_grain.size
    while pores > porosity * is_grain.size:
        offsets = [np.arange(size) + 0.5 - size * generator.random() for _ in range(3)]
        distances = [np.minimum(abs(offset), size - abs(offset)) for offset in offsets]
        near = [np.flatnonzero(distance <= radius) for distance in distances]
        z, y, x = np.ix_(*(distance[at] for distance, at in zip(distances, near, strict=True)))
        box: Any = np.ix_(*near)
        added = (x**2 + y**2 + z**2 <= radius**2) & ~is_grain[box]
        is_grain[box] |= added
        pores -= np.count_nonzero(added)
    return is_grain * np.uint8(255)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="ends in .tif, .tiff or .npy")
    parser.add_argument("--size", type=int, default=64, help="voxels along each axis; default 64")
    parser.add_argument("--radius", type=float, default=8, help="in voxels; default 8")
    parser.add_argument("--porosity", type=float, default=0.3, help="default 0.3")
    parser.add_argument("--seed", type=int, default=1, help="default 1")
    options = parser.parse_args()
    ending = options.file.suffix.lower()
    if ending not in (".tif", ".tiff", ".npy"):
        parser.error(f"the name '{options.file}' must end in .tif, .tiff or .npy")
    if not 0 < options.porosity < 1:
        parser.error(f"the porosity must be between 0 and 1, not {options.porosity:g}")
    if not 1 <= options.radius <= options.size / 2:
        parser.error(f"the radius must be from 1 to half the size, not {options.radius:g}")

    voxels = pack(options.size, options.radius, options.porosity, options.seed)
    try:
        with options.file.open("w+b") as file:
            if ending == ".npy":
                np.save(file, voxels)
            else:
                first, *rest = map(Image.fromarray, voxels)
                first.save(
                    file,
                    "TIFF",
                    save_all=True,
                    append_images=rest,
                    compression="tiff_adobe_deflate",
                )
    except OSError as error:
        parser.error(str(error))
    print(f"{options.file}: {options.size}^3 voxels, porosity {np.mean(voxels == 0):.4f}")


if __name__ == "__main__":
    main()
