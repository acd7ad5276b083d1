"""Steady conduction through images: iterations at high contrast, and the time beside TauFactor.

CARTWRIGHT_IMAGE=FILE:VALUE gives TauFactor and us a TIFF stack or a .npy file of your own, in which
the voxels with that value conduct. Heat flows along its first index, as in TauFactor.
"""

import importlib
import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from turns import HERE, Setup, Tables, median_ratio, of_rounds, run, solve, table, take_turns

CONTRASTS = {"1e3": 1e3, "1e6": 1e6}


def spheres(side: int, radius: float, share: float) -> Any:
    """At random places. They may overlap, and fill about that share of a cube."""
    image: Any = np.zeros((side,) * 3, np.uint8)
    count = round(-math.log(1 - share) * image.size / (4 / 3 * math.pi * radius**3))
    for center in np.random.default_rng(1).random((count, 3)) * side:
        near = tuple(slice(max(0, int(x - radius)), min(side, int(x + radius) + 1)) for x in center)
        squares = sum((i + 0.5 - x) ** 2 for i, x in zip(np.ogrid[near], center, strict=True))
        image[near] |= squares < radius**2
    return image


def conduct(setup: Setup, image: Any, around: Any, inside: float, tolerance: float) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        image.tofile(Path(folder, "image.raw"))
        cells = image.shape[::-1]
        shape = {"voxels": {"file": "image.raw"}}
        case = {
            "domain": {"size": cells, "cells": cells},
            "materials": [around, {"conductivity": inside, "shape": shape}],
            "boundaries": {"z_min": {"temperature": 1}, "z_max": {"temperature": 0}},
            "time": {"steady": tolerance},
            "output": {"fields": []},
        }
        Path(folder, "case.yaml").write_text(json.dumps(case))
        program = setup.build / "bin/cartwright-heat"
        start = time.perf_counter()
        summary = solve(["mpirun", "-n", setup.cores], program, Path(folder, "case.yaml"))
        return summary | {"seconds": time.perf_counter() - start}


def own_image() -> tuple[str, Any] | None:
    if "CARTWRIGHT_IMAGE" not in os.environ:
        return None
    file, _, value = os.environ["CARTWRIGHT_IMAGE"].rpartition(":")
    if not (value.isdigit() and Path(file).is_file()):
        raise SystemExit("CARTWRIGHT_IMAGE takes a file and the value that conducts: stack.tiff:0")
    read = np.load if file.endswith(".npy") else importlib.import_module("tifffile").imread
    return f"The value {value} of {Path(file).name}", (read(file) == int(value)).astype(np.uint8)


def beside_taufactor(setup: Setup, name: str, image: Any) -> str:
    rounds = setup.rounds_or(1)
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, image)
        peer = [sys.executable, HERE / "taufactor_peer.py", file.name, setup.cores]
        programs: dict[str, Callable[[], Any]] = {
            "Cartwright": lambda: conduct(setup, image, {"void": "insulated"}, 1, 1e-4),
            "TauFactor": lambda: json.loads(run(*peer, **setup.threads()).splitlines()[-1]),
        }
        runs = take_turns(programs, rounds)
    seconds = {who: [one["seconds"] for one in each] for who, each in runs.items()}
    rows = []
    for who, (first, *_) in runs.items():
        times = median(seconds[who]), median_ratio(seconds[who], seconds["Cartwright"])
        rows.append([who, f"{first['effective_conductivity']:.5f}", first["iterations"], *times])
    caption = f"{name}, {'x'.join(map(str, image.shape[::-1]))} voxels"
    caption += f", on {setup.cores} core{'s' * (setup.cores > 1)}. {of_rounds(rounds)}"
    head = ["", "effective conductivity", "iterations", "seconds", "over Cartwright"]
    return table(caption, head, rows)


def measure(setup: Setup) -> Tables:
    sample = own_image() or ("Random pores", spheres(setup.size(128, 24), 4, 0.45))
    rows = []
    for side in setup.size([64, 128, 256], [24]):
        for radius, share in [(3, 0.2), (side / 16, 0.3)]:
            image = spheres(side, radius, share)
            runs = [conduct(setup, image, {"conductivity": 1}, k, 1e-8) for k in CONTRASTS.values()]
            rows.append(
                [f"{side}³", f"{radius:g}", f"{share:.0%}", *(r["iterations"] for r in runs)]
            )
    yield "contrast", table("", ["cells", "radius", "share", *CONTRASTS], rows)
    yield "contrast.taufactor", beside_taufactor(setup, *sample)
