"""Seeded cases with every feature of the heat program."""

import json
import random

import pytest
import yaml
from programs import heat, launch, read_field

FACES = ["x_min", "x_max", "y_min", "y_max", "z_min", "z_max"]
TIMES = {
    "steady": {"steady": 1e-9},
    "explicit": {"steps": 230},
    "implicit": {"scheme": "implicit", "step": 300, "steps": 3},
}


def shape(dice, dimension):
    center = [dice.uniform(0.2, 0.8) for _ in range(dimension)]
    ball = {"sphere": {"center": center, "radius": dice.uniform(0.1, 0.3)}}
    corners = [[x + side * dice.uniform(0.02, 0.3) for x in center] for side in (-1, 1)]
    box = {"box": {"min": corners[0], "max": corners[1]}}
    sheet = {"where": f"abs(x - 0.5 + {dice.uniform(-1, 1)}*(y - 0.5)) < {dice.uniform(0.01, 0.1)}"}
    return dice.choice([ball, box, {"intersection": [sheet, {"outside": ball}]}])


def surface(dice, changes):
    if dice.random() < 0.25:
        return {"temperature": f"400 + 100*x + {50 * changes}*sin({'t' if changes else 0}/300)"}
    return {
        "convection": {"coefficient": 10 ** dice.uniform(0, 3), "ambient": dice.uniform(280, 900)},
        "radiation": {"emissivity": dice.uniform(0.1, 1), "ambient": dice.uniform(0, 1200)},
        "flux": dice.choice([0, 3000, "4000*x*(t < 500)" if changes else "4000*x"]),
    }


def solid(dice, dimension, is_linear):
    def conductivity():
        course = dice.choice(["1", "1 + T/600", "(300/T)^1.2", "if(T < 500, 1, 3)", "rising(T)"])
        return f"{10 ** dice.uniform(0, 2)}*({1 if is_linear else course})"

    material = {
        "conductivity": dice.choice([conductivity(), [conductivity() for _ in range(dimension)]]),
        "density": dice.uniform(100, 300),
        "heat_capacity": 500 if is_linear else dice.choice([500, "400 + 0.3*T"]),
    }
    if not is_linear and dice.random() < 0.6:
        start = dice.uniform(340, 450)
        material["melting"] = {
            "from": start,
            "to": start + dice.choice([0, 30]),
            "latent_heat": 1e5,
        }
    return material


def random_case(seed, method):
    dice = random.Random(seed)
    dimension, changes = 2 + seed % 2, method != "steady"
    materials = [solid(dice, dimension, seed % 3 == 0) for _ in range(3)]
    materials.insert(dice.choice([1, 2]), {"void": surface(dice, changes)})
    for index, material in enumerate(materials):
        material |= {"name": "abcd"[index]} | ({"shape": shape(dice, dimension)} if index else {})
    materials[-1]["power"] = "200*rising(300 + t)" if changes else 200
    cells = [dice.randint(9, 13) * (4 - dimension) for _ in range(dimension)]
    periodic = dice.choice([[], ["y"]])
    walls = [face for face in FACES[: 2 * dimension] if face[0] not in periodic]
    return {
        "tables": {"rising": {"rows": [[300, 1], [450, 1.2], [800, 3]]}},
        "domain": {"size": [1] * dimension, "cells": cells, "periodic": periodic},
        "temperature_unit": "kelvin",
        "materials": materials,
        "contacts": [{"between": ["a", "d"], "resistance": 10 ** dice.uniform(-4, -1)}],
        "source": dice.choice([0, "2e3*x"]),
        "initial": {"temperature": "330 + 40*x"},
        "boundaries": {face: surface(dice, changes) for face in walls},
        "time": TIMES[method],
        "checkpoint": {"every_minutes": 60},
    }


def outcome(summary, folder):
    field = read_field(folder / f"fields_{summary['steps']:08}.hdf")
    names = ["materials", "faces", "power", "heat_balance", "iterations", "time"]
    return [summary[name] for name in names], field.tobytes()


@pytest.mark.parametrize("method", TIMES)
@pytest.mark.parametrize("seed", range(6))
def test_heat_balances_with_the_same_bits_on_any_ranks_and_after_a_restart(tmp_path, seed, method):
    case = tmp_path / "case.yaml"
    case.write_text(yaml.safe_dump(random_case(seed, method)))
    summary = heat(case, tmp_path / "one")
    assert abs(summary["heat_balance"]) <= 1e-8
    if method == "steady":
        surfaces = [*summary["faces"].values(), *summary["materials"].values()]
        flows = [summary["power"], *(each.get("heat_flow", 0) for each in surfaces)]
        assert abs(sum(flows)) <= 1e-8 * sum(map(abs, flows))

    half = [] if method == "steady" else [f"time.steps={summary['steps'] // 2}"]
    heat(case, tmp_path / "parts", *half, ranks=3 if method == "explicit" else 2)
    restart = [case, "--output", tmp_path / "parts", "--restart"]
    result = launch("cartwright-heat", *restart, ranks=4 if method == "explicit" else 1)
    assert result.returncode == 0, result.stderr
    resumed = json.loads((tmp_path / "parts/summary.json").read_text())
    assert outcome(resumed, tmp_path / "parts") == outcome(summary, tmp_path / "one")
