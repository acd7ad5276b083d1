"""Small flow cases, written as dictionaries."""

import json
import struct

import numpy as np
from programs import ROOT, launch, lbm, only_message, settings
from runs import Result

CASES = ROOT / "tests/apps/flow_cases"

MODELS = [
    (stencil, collision)
    for stencil in ("D2Q9", "D3Q19", "D3Q27")
    for collision in ("bgk", "trt", "regularized", "cumulant")
]


def flow(folder, cells, spacing=1, periodic="", ranks=1, **sections):
    """By default a cell is 1 m, the density is 1, and with tau at 0.8 a step takes 1 s."""
    domain = {"cells": cells, "size": [n * spacing for n in cells], "periodic": list(periodic)}
    case = {"domain": domain, "fluid": {"density": 1, "viscosity": 0.1}, "lattice": {"tau": 0.8}}
    folder.mkdir(exist_ok=True)
    (folder / "case.yaml").write_text(json.dumps(case | sections))
    lbm(folder / "case.yaml", folder / "run", ranks=ranks)
    return Result(folder / "run")


def refusal(name, *assignments, ranks=1):
    """The message with which a case from flow_cases/ is turned down before its first step."""
    arguments = [CASES / f"{name}.yaml", "--check", *settings(*assignments)]
    env = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    result = launch("cartwright-lbm", *arguments, ranks=ranks, env=env)
    assert result.returncode == 2
    return only_message(result)


def centers(count, spacing=1):
    return (np.arange(count) + 0.5) * spacing


def along(axis, value, dimension=3):
    return [value if each == axis else 0 for each in range(dimension)]


def box_triangles(low, high):
    for axis in range(3):
        for side in (0, 1):
            corners = []
            for a, b in [(0, 0), (1, 0), (1, 1), (0, 1)][:: 1 if side else -1]:
                picks = np.roll([side, a, b], axis)
                corners.append(np.where(picks, high, low))
            yield corners[:3]
            yield [corners[0], *corners[2:]]


def write_stl(path, triangles):
    records = [struct.pack("<12fH", 0, 0, 0, *np.ravel(each), 0) for each in triangles]
    path.write_bytes(b"solid".ljust(80) + struct.pack("<I", len(records)) + b"".join(records))
