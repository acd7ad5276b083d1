"""cartwright-stencil beside closed forms and NumPy."""

import h5py
import numpy as np
import pytest
from equations import fields_after, last_fields, stencil
from PIL import Image
from programs import INPUTS


def centers(cells, size=1.0, origin=0.0):
    return origin + (np.arange(cells) + 0.5) * size / cells


@pytest.mark.parametrize(("scheme", "order"), [("euler", 1), ("rk2", 2), ("rk3", 3), ("rk4", 4)])
def test_each_scheme_shows_its_order(tmp_path, scheme, order):
    """The equation reads no neighbor."""
    errors = [
        fields_after(
            tmp_path / str(steps),
            domain={"size": 1, "cells": 2},
            fields={"u": {"initial": 1}},
            rates={"u": "-u^2*cos(t)"},
            time={"end": 1, "step": f"1/{steps}", "scheme": scheme},
        )["u"][0]
        - 1 / (1 + np.sin(1))
        for steps in (50, 100)
    ]
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize("order", [2, 4, 6, 8])
def test_each_derivative_shows_its_order(tmp_path, order):
    """A wave that is twice as long has twice as many cells, and errors 2^order times smaller."""
    z, y, x = np.meshgrid(*(centers(n, 2 * np.pi) for n in (36, 40, 44)), indexing="ij")
    formulas = {
        "d_dx(F)/K": np.cos,
        "d_dy(F)/K": np.cos,
        "d_dz(F)/K": np.cos,
        "laplace(F)/K^2": lambda s: -3 * np.sin(s),
        "div_grad(2 + F, F)/K^2": lambda s: 3 * (np.cos(2 * s) - 2 * np.sin(s)),
    }
    fields = {f"wave{k}": {"initial": f"sin({k}*(x + y + z))"} for k in (1, 2)}
    updates = {
        f"d{i}_{k}": formula.replace("F", f"wave{k}").replace("K", str(k))
        for i, formula in enumerate(formulas)
        for k in (1, 2)
    }
    found = fields_after(
        tmp_path,
        domain={"size": ["2*pi"] * 3, "cells": [44, 40, 36], "periodic": ["x", "y", "z"]},
        fields=fields | {name: {} for name in updates},
        updates=updates,
        order=order,
        time={"steps": 1},
    )
    for i, exact in enumerate(formulas.values()):
        fine, coarse = (abs(found[f"d{i}_{k}"] - exact(k * (x + y + z))).max() for k in (1, 2))
        assert np.log2(coarse / fine) == pytest.approx(order, abs=0.3)


@pytest.mark.parametrize("order", [2, 4, 6, 8])
def test_layers_conduct_in_series_and_a_barrier_holds(tmp_path, order):
    x = centers(40)
    walls = {"x_min": {"value": 0}, "x_max": {"value": 1}}
    found = fields_after(
        tmp_path,
        ranks=2,
        domain={"size": 1, "cells": 40},
        fields={
            "k": {"initial": "if(x > 0.4 and x < 0.5, 0.02, 1)"},
            "open": {"initial": "x < 0.4 or x > 0.425"},
            "u": {"boundaries": walls},
            "v": {"initial": "x*(x < 0.4)"},
        },
        rates={"u": "div_grad(k, u)", "v": "div_grad(open*(1 + v), v)"},
        order=order,
        time={"end": 6, "step": 1.25e-4},
    )
    resistance = x + 49 * np.clip(x - 0.4, 0, 0.1)
    assert found["u"] == pytest.approx(resistance / 5.9, abs=1e-6)
    assert found["v"][:16] == pytest.approx(0.2, abs=1e-9)
    assert not found["v"][16:].any()


@pytest.mark.parametrize("order", [2, 6])
def test_a_front_moves_into_where_nothing_diffuses_yet(tmp_path, order):
    """Barenblatt's solution of the porous medium equation, from t = 1 to 8."""
    found = fields_after(
        tmp_path,
        domain={"size": 10, "cells": 200},
        fields={"u": {"initial": "max(0, 1 - x^2/12)"}},
        rates={"u": "div_grad(2*u, u)"},
        order=order,
        time={"end": 7, "step": 2.5e-4},
    )
    assert found["u"] == pytest.approx(np.maximum(0, 1 - centers(200, 10) ** 2 / 48) / 2, abs=3e-3)


@pytest.mark.parametrize("order", [2, 4])
def test_a_coefficient_on_a_wall_comes_from_the_wall(tmp_path, order):
    """Ghosts would give silicon a temperature below 0, and `k` the sign of its own wall."""

    def between(low, high, initial):
        walls = {"x_min": {"value": low}, "x_max": {"value": high}}
        return {"initial": initial, "boundaries": walls}

    x = centers(40)
    found = fields_after(
        tmp_path,
        ranks=2,
        domain={"size": 1, "cells": 40},
        fields={
            "k": between(-5, 9, 1),
            "plain": between(1, 0, 0),
            "silicon": between(300, 600, 1500),
            "drained": between(1, 0, 1),
            "wetted": between(1, 0.5, 0),
            "heated": {"boundaries": {"x_min": {"gradient": 1}, "x_max": {"value": 0}}},
        },
        rates={
            "plain": "div_grad(k, plain)",
            "silicon": "div_grad((300/silicon)^1.3, silicon)",
            "drained": "div_grad(drained, drained)",
            "wetted": "div_grad(wetted, wetted)",
            "heated": "div_grad((1 + x)/2, heated)",
        },
        order=order,
        time={"end": 9, "step": 2e-4},
    )
    assert found["plain"] == pytest.approx(1 - x, abs=1e-9)
    kirchhoff = (1 - x) * 300**-0.3 + x * 600**-0.3
    assert found["silicon"] == pytest.approx(kirchhoff ** (-1 / 0.3), rel=2e-4)
    assert found["drained"] == pytest.approx(np.sqrt(1 - x), abs=1e-3)
    assert found["wetted"] == pytest.approx(np.sqrt(1 - 0.75 * x), abs=3e-4)
    assert found["heated"] == pytest.approx(np.log(2 / (1 + x)), abs=3e-4)


def test_walls_that_cool_by_convection_and_by_radiation(tmp_path):
    """A transfer that is strong for the cells needs no shorter step."""
    gradients = {"weak": "-3*(weak - 20)", "strong": "-1e6*(strong - 20)", "hot": "-8e-6*hot^4"}
    found = fields_after(
        tmp_path,
        ranks=2,
        domain={"size": 1, "cells": 10},
        fields={
            name: {"boundaries": {"x_min": {"value": 100}, "x_max": {"gradient": gradient}}}
            for name, gradient in gradients.items()
        },
        rates={name: f"laplace({name})" for name in gradients},
        time={"end": 8, "step": 0.005},
    )
    for name, drop in {"weak": 60, "strong": 80e6 / (1 + 1e6), "hot": 50}.items():
        assert found[name] == pytest.approx(100 - drop * centers(10), abs=1e-9)


def test_a_glider_crosses_the_ranks_and_the_periodic_faces(tmp_path):
    start = np.zeros((9, 12), dtype=bool)
    start[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = True
    np.save(tmp_path / "glider.npy", start)
    board = ["domain.cells=[12,9]", f"fields.alive.initial={{file: {tmp_path}/glider.npy}}"]
    summary = stencil(INPUTS / "life.yaml", tmp_path / "run", *board, "time.steps=44", ranks=4)
    assert (last_fields(tmp_path / "run")["alive"] == np.roll(start, (11, 11), (0, 1))).all()
    assert summary["time"] == 44
    assert summary["fields"]["alive"] == {"min": 0, "max": 1, "mean": 5 / 108}


def test_burgers_front(tmp_path):
    summary = stencil(INPUTS / "burgers.yaml", tmp_path)
    exact = 1 / (1 + np.exp((centers(200, 2, -0.5) - 1) / 0.04))
    assert last_fields(tmp_path)["u"] == pytest.approx(exact, abs=1e-4)
    assert summary["probes"]["front"]["u"] == pytest.approx(0.5, abs=1e-4)
    line = np.genfromtxt(tmp_path / "line_profile.csv", delimiter=",", names=True)
    assert line["u"] == pytest.approx(1 / (1 + np.exp((line["x"] - 1) / 0.04)), abs=1e-3)


def test_a_layer_reflects_and_transmits_a_pulse_by_its_speed(tmp_path):
    def pulse(depth):
        return np.exp(-((depth / 30) ** 2))

    plane = ["domain.cells=[4,1200]", "fields.gun.initial=0", "time={end: 0.2, step: 0.0001}"]
    plane += ["fields.speed.initial=if(y > -400, 1500, 2300)", "output=null"]
    plane += ["fields.p.initial=exp(-((y + 250)/30)^2)"]
    plane += ["fields.before.initial=exp(-((y + 250 - 1500*dt)/30)^2)"]
    stencil(INPUTS / "layered_wave.yaml", tmp_path, *plane)
    y = centers(1200, 1200, -1200)
    reflected = (2300 - 1500) / (2300 + 1500)
    exact = reflected * pulse(y + 250) + (1 + reflected) * pulse((y + 630) * 1500 / 2300)
    assert last_fields(tmp_path)["p"][:, 1] == pytest.approx(exact, abs=1e-3)


def test_cahn_hilliard_keeps_its_mass_and_loses_energy(tmp_path):
    small = ["domain={size: [40, 30], cells: [40, 30]}", "time.end=120", "output.every=30"]
    summary = stencil(INPUTS / "cahn_hilliard.yaml", tmp_path, *small)
    masses, energies = [], []
    for path in sorted(tmp_path.glob("fields_*.hdf")):
        with h5py.File(path) as file:
            c = file["VTKHDF/CellData/c"][0]
        masses.append(c.mean())
        slopes = sum((np.diff(c, axis=axis) ** 2).sum() for axis in (0, 1))
        energies.append(((c**2 - 1) ** 2).sum() / 4 + slopes / 2)
    assert masses == pytest.approx([masses[0]] * 5, abs=1e-14)
    assert (np.diff(energies) < 0).all()
    assert summary["fields"]["c"]["max"] == pytest.approx(1, abs=0.1)


def test_gray_scott_beside_numpy(tmp_path):
    def rates(state):
        u, v = state
        around = sum(np.roll(state, by, axis) for by in (-1, 1) for axis in (1, 2))
        spread = (around - 4 * state) / 0.01**2 * np.array([2e-5, 1e-5])[:, None, None]
        return spread + np.array([0.037 * (1 - u) - u * v**2, u * v**2 - 0.097 * v])

    stencil(INPUTS / "gray_scott.yaml", tmp_path, "time.end=20")
    with h5py.File(tmp_path / "fields_00000000.hdf") as file:
        state = np.array([file["VTKHDF/CellData"][name][0] for name in "uv"])
    for _ in range(20):
        first = state + rates(state)
        second = (3 * state + first + rates(first)) / 4
        state = (state + 2 * (second + rates(second))) / 3
    found = last_fields(tmp_path)
    assert abs(np.array([found["u"], found["v"]]) - state).max() < 1e-12
    assert (tmp_path / "fields_00000020.png").exists()


def test_walls_that_change_in_time(tmp_path):
    """The method has no error for these two solutions, if each substep sees its own walls."""
    linear = "(1 + x + 2*y)*(1 + t)"
    found = fields_after(
        tmp_path,
        domain={"size": [1, 1], "cells": [8, 6]},
        fields={
            "u": {
                "initial": linear,
                "boundaries": {
                    "default": {"value": linear},
                    "x_min": {"gradient": "-(1 + t)"},
                    "y_max": {"gradient": "2*(1 + t)"},
                },
            },
            "v": {"initial": "x^2", "boundaries": {"x_max": {"gradient": 2}, "y_min": "mirror"}},
        },
        rates={"u": "laplace(u) + 1 + x + 2*y", "v": "laplace(v)"},
        time={"end": 0.1, "step": 0.002},
    )
    x, y = np.meshgrid(centers(8), centers(6))
    assert found["u"] == pytest.approx((1 + x + 2 * y) * 1.1, abs=1e-12)
    assert found["v"] == pytest.approx(x**2 + 0.2, abs=1e-12)


def test_a_stage_replaces_its_fields_at_once_and_the_next_sees_them(tmp_path):
    found = fields_after(
        tmp_path,
        domain={"size": 5, "cells": 5, "periodic": "x"},
        fields={"a": {"initial": "x"}, "b": {"initial": "10*a[1]"}, "c": {}, "clock": {}},
        updates=[{"a": "b[1]", "B": "a"}, {"c": "c + a - b[-1]", "clock": "t + dt"}],
        time={"steps": 3, "step": 0.25},
    )
    a = centers(5, 5)
    b, c = 10 * np.roll(a, -1), 0
    for _ in range(3):
        a, b = np.roll(b, -1), a
        c = c + a - np.roll(b, 1)
    assert [list(found[name]) for name in "abc"] == [list(a), list(b), list(c)]
    assert list(found["clock"]) == [0.75] * 5


def test_random_numbers_differ_by_formula_step_and_seed(tmp_path):
    case = {
        "domain": {"size": [1, 1], "cells": [100, 100]},
        "fields": {"a": {"initial": "random()"}, "b": {"initial": "random()"}, "walk": {}},
        "updates": {"walk": "walk + random_normal()"},
        "time": {"steps": 16},
    }
    first, other = (fields_after(tmp_path / str(seed), **case, seed=seed) for seed in (0, 1))
    assert first["a"].mean() == pytest.approx(0.5, abs=0.02)
    assert first["walk"].std() == pytest.approx(4, rel=0.04)
    samples = [run[name].ravel() for run in (first, other) for name in ("a", "b", "walk")]
    assert np.corrcoef(samples) == pytest.approx(np.eye(6), abs=0.05)


def test_initial_values_from_each_kind_of_file(tmp_path):
    values = np.arange(35, dtype=np.uint16).reshape(5, 7) ** 2
    np.save(tmp_path / "a.npy", values)
    Image.fromarray(values).save(tmp_path / "a.tif")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["run/u"] = values
    sources = {"a": {"file": "../a.npy"}, "b": {"file": "../a.tif"}}
    sources["c"] = {"file": "../a.h5", "dataset": "/run/u"}
    snapshot = "../first/run/fields_00000001.hdf"
    again = {"a": {"file": snapshot}, "d": {"file": snapshot, "dataset": "b"}}
    for steps, (folder, files) in enumerate({"first": sources, "second": again}.items(), 1):
        found = fields_after(
            tmp_path / folder,
            ranks=3 - steps,
            domain={"size": [7, 5], "cells": [7, 5]},
            fields={name: {"initial": source} for name, source in files.items()},
            updates={"a": "a + 1"},
            time={"steps": 1},
        )
        assert (found.pop("a") == values + steps).all()
        assert [(field == values).all() for field in found.values()] == [True] * (3 - steps)
