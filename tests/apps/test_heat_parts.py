"""Voids, contacts, radiation and melting against standards and closed forms."""

import csv
import math

import numpy as np
import pytest
import yaml
from programs import INPUTS, heat, read_field

NO_FILES = "output={fields: []}"


def solved(folder, case, *assignments, ranks=1):
    folder.mkdir(exist_ok=True)
    (folder / "case.yaml").write_text(yaml.safe_dump({"output": {"fields": []}} | case))
    return heat(folder / "case.yaml", folder / "out", *assignments, ranks=ranks)


def convection(coefficient, ambient):
    return {"convection": {"coefficient": coefficient, "ambient": ambient}}


def rod(material, boundaries, time, length=1, cells=100):
    return {
        "domain": {"size": [length], "cells": [cells]},
        "temperature_unit": "kelvin",
        "materials": [{"name": "rod"} | material],
        "boundaries": boundaries,
        "time": time,
    }


def probed(summary):
    return {name: probe["temperature"] for name, probe in summary["probes"].items()}


def test_iso_10211_case_1_is_its_fourier_series(tmp_path):
    heat(INPUTS / "iso_10211_1.yaml", tmp_path, NO_FILES, ranks=2)
    rows = [
        row
        for path in tmp_path.glob("line_row_*.csv")
        for row in csv.DictReader(path.read_text().splitlines())
    ]
    assert len(rows) == 28
    for row in rows:
        x, y = float(row["x"]), float(row["y"])
        waves = [n * math.pi for n in range(1, 99, 2)]
        series = sum(80 / k * math.sin(k * x) * math.sinh(k * y) / math.sinh(k) for k in waves)
        assert float(row["temperature"]) == pytest.approx(series, abs=0.01)


def test_iso_10211_case_2(tmp_path):
    summary = heat(INPUTS / "iso_10211_2.yaml", tmp_path, NO_FILES, ranks=2)
    published = [7.1, 0.8, 7.9, 6.3, 0.8, 16.4, 16.3, 16.8, 18.3]
    assert list(probed(summary).values()) == pytest.approx(published, abs=0.1)
    assert summary["faces"]["y_min"]["heat_flow"] == pytest.approx(9.5, abs=0.1)


@pytest.mark.parametrize("cells", [[108, 156, 172], [83, 119, 131]], ids=["shipped", "off-grid"])
def test_iso_10211_case_3(tmp_path, cells):
    summary = heat(INPUTS / "iso_10211_3.yaml", tmp_path, NO_FILES, f"domain.cells={cells}")
    rooms = [summary["materials"][name] for name in ("lower_room", "upper_room", "outside")]
    assert [room["heat_flow"] for room in rooms] == pytest.approx([46.09, 13.89, -59.98], rel=0.01)
    assert probed(summary) == pytest.approx({"Y": 11.32, "V": 11.11}, abs=0.1)
    assert [room["min_temperature"] for room in rooms[:2]] == pytest.approx([11.32, 11.11], abs=0.1)
    assert [room["area"] for room in rooms] == pytest.approx([3, 2.9, 7.06], rel=1e-6)
    assert summary["iterations"] <= 30


def test_iso_10211_case_4(tmp_path):
    outside = heat(INPUTS / "iso_10211_4.yaml", tmp_path, NO_FILES)["materials"]["outside"]
    assert outside["heat_flow"] == pytest.approx(-0.54, rel=0.01)
    assert outside["max_temperature"] == pytest.approx(0.805, abs=0.005)


def test_nafems_t2_in_both_units_and_by_all_methods(tmp_path):
    case = INPUTS / "nafems_t2.yaml"
    assert probed(heat(case, tmp_path / "K", ranks=3))["B"] == pytest.approx(927.004, abs=1e-3)
    celsius = [
        "temperature_unit=celsius",
        "boundaries.x_min.temperature=726.85",
        "boundaries.x_max.radiation.ambient=26.85",
    ]
    assert probed(heat(case, tmp_path / "C", *celsius))["B"] == pytest.approx(653.854, abs=1e-3)
    for scheme in ("explicit", "implicit"):
        steel = ["materials.0.density=7850", "materials.0.heat_capacity=460"]
        summary = heat(case, tmp_path / scheme, *steel, f"time={{end: 6000, scheme: {scheme}}}")
        assert probed(summary)["B"] == pytest.approx(927.004, abs=0.01)


# Each gives the temperature at which the integral of the conductivity has risen by `drop`.
KIRCHHOFF = [
    ("5 + 0.001*T", 0, 1545, lambda drop: 5000 * (math.sqrt(1 + drop / 12500) - 1)),
    ("1500/T", 300, 2000, lambda drop: 300 * math.exp(drop / 1500)),
    ("1e-3*T^3", 4, 1e6, lambda drop: (4**4 + 4000 * drop) ** 0.25),
    ("if(T < 500, 1, 100)", 300, 2000, lambda drop: 500 + (drop - 200) / 100),
    ("if(T < 500, 100, 1)", 300, 50000, lambda drop: 500 + drop - 20000),
]


@pytest.mark.parametrize(("conductivity", "cold", "flux", "exact"), KIRCHHOFF)
def test_a_steady_rod_follows_kirchhoffs_integral(tmp_path, conductivity, cold, flux, exact):
    walls = {"x_min": {"temperature": cold}, "x_max": {"flux": flux}}
    case = rod({"conductivity": conductivity}, walls, {"steady": 1e-9}) | {"probes": {"mid": [0.5]}}
    summary = solved(tmp_path, case)
    assert probed(summary)["mid"] == pytest.approx(exact(flux / 2), rel=1e-4)
    assert summary["materials"]["rod"]["max_temperature"] == pytest.approx(exact(flux), rel=1e-5)
    assert summary["iterations"] <= 30


@pytest.mark.parametrize("scheme", ["explicit", "implicit"])
def test_properties_that_rise_alike_make_a_linear_equation(tmp_path, scheme):
    material = {"conductivity": "1 + 0.5*T", "density": 1, "heat_capacity": "1 + 0.5*T"}
    case = rod(material, {"x_min": {"flux": 1}}, {"end": 1, "scheme": scheme}, length=2)
    summary = solved(tmp_path, case | {"probes": {"face": [0], "inside": [1]}})
    assert probed(summary) == pytest.approx({"face": 0.92047, "inside": 0.38048}, rel=1e-3)


@pytest.mark.parametrize(
    "time", [{}, {"scheme": "implicit"}, {"scheme": "implicit", "steps": 1}], ids=str
)
def test_stefans_front_at_a_sharp_melting_point(tmp_path, time):
    melting = {"from": 0, "to": 0, "latent_heat": 100}
    material = {"conductivity": 1, "density": 1, "heat_capacity": 1, "melting": melting}
    case = rod(material, {"x_min": {"temperature": 1}}, {"end": 5} | time, cells=50)
    front = solved(tmp_path, case)["materials"]["rod"]["molten_volume"]
    assert front == pytest.approx(0.315703, rel=2e-3)


def test_explicit_steps_divide_when_the_diffusivity_outgrows_them(tmp_path):
    material = {"conductivity": "1 + T/10", "density": 8000, "heat_capacity": 500, "source": 1e9}
    case = rod(material, {"x_min": {"temperature": 300}}, {"end": 10}, length=0.1)
    case |= {"initial": {"temperature": 300}, "probes": {"near": [0.01]}}
    explicit = solved(tmp_path / "explicit", case)
    implicit = solved(tmp_path / "implicit", case, "time.scheme=implicit")
    assert explicit["materials"]["rod"]["max_temperature"] > 2790  # nine times the conductivity
    assert probed(explicit) == pytest.approx(probed(implicit), rel=2e-3)


def test_rosenthals_moving_source(tmp_path):
    beam = "60/(2*pi*1.5e-5^2) * exp(-((x - 2e-4 - 0.1*t)^2 + y^2)/(2*1.5e-5^2))"
    offsets = {"behind": (-5e-4, 0, 0), "beside": (-4e-4, 1e-4, 0), "below": (-4e-4, 0, -1e-4)}
    case = {
        "domain": {"size": [2.4e-3, 5e-4, 5e-4], "origin": [0, 0, -5e-4], "cells": [192, 40, 40]},
        "materials": [{"conductivity": 25, "density": 7500, "heat_capacity": 750}],
        "initial": {"temperature": 300},
        "boundaries": {"z_max": {"flux": beam}},
        "time": {"end": 0.019},
        "probes": {name: [2.1e-3 + x, y, z] for name, (x, y, z) in offsets.items()},
    }
    for name, temperature in probed(solved(tmp_path, case)).items():
        distance = math.hypot(*offsets[name])
        decay = 0.1 * (distance + offsets[name][0]) / (2 * 25 / 7500 / 750)
        rise = 60 / (2 * math.pi * 25 * distance) * math.exp(-decay)
        assert temperature - 300 == pytest.approx(rise, rel=0.01), name


def pipe(cells_in_bore, inside, outside, radii=(0.05, 0.0565, 0.095)):
    def disk(radius):
        return {"sphere": {"center": [0.0007, 0.0015], "radius": radius}}

    cells = round(0.21 / radii[0] * cells_in_bore)
    return {
        "domain": {"origin": [-0.105, -0.105], "size": [0.21, 0.21], "cells": [cells, cells]},
        "materials": [
            {"name": "air", "void": outside},
            {"name": "lagging", "conductivity": 0.04, "shape": disk(radii[2])},
            {"name": "steel", "conductivity": 50, "shape": disk(radii[1])},
            {"name": "water", "void": inside, "shape": disk(radii[0])},
        ],
        "time": {"steady": 1e-8},
    }


@pytest.mark.parametrize("coefficients", [(1000, 10), (math.inf, math.inf)])
def test_a_lagged_pipe_converges_at_second_order(tmp_path, coefficients):
    surfaces = [
        convection(h, at) if math.isfinite(h) else {"temperature": at}
        for h, at in zip(coefficients, (120, 20), strict=True)
    ]
    inner, outer = 1 / (coefficients[0] * 0.05), 1 / (coefficients[1] * 0.095)
    whole = inner + math.log(0.0565 / 0.05) / 50 + math.log(0.095 / 0.0565) / 0.04 + outer
    errors = []
    for cells in (12, 24, 48):
        summary = solved(tmp_path / str(cells), pipe(cells, *surfaces))
        water, air = summary["materials"]["water"], summary["materials"]["air"]
        errors.append(abs(water["heat_flow"] * whole / (2 * math.pi * 100) - 1))
        assert water["area"] == pytest.approx(2 * math.pi * 0.05, rel=1e-3)
        assert summary["iterations"] <= 30
    assert errors[1] < 2e-4
    assert errors[2] < errors[0] / 16
    for extreme in ("min_temperature", "max_temperature"):
        assert air[extreme] == pytest.approx(20 + 100 * outer / whole, abs=0.05)


def test_a_shell_thinner_than_a_cell_resists_as_it_should(tmp_path):
    case = pipe(8, {"temperature": 1}, {"temperature": 0}, radii=(0.08, 0.082, 0.082))
    del case["materials"][2]
    flow = solved(tmp_path, case)["materials"]["water"]["heat_flow"]
    assert flow == pytest.approx(2 * math.pi * 0.04 / math.log(0.082 / 0.08), rel=0.02)


def test_a_curved_contact_has_its_true_area(tmp_path):
    case = pipe(24, {"temperature": 1}, {"temperature": 0})
    case["materials"][1]["conductivity"] = 50
    case["contacts"] = [{"between": ["lagging", "steel"], "resistance": 1e-3}]
    exact = 2 * math.pi / (math.log(0.095 / 0.05) / 50 + 1e-3 / 0.0565)
    assert solved(tmp_path, case)["materials"]["water"]["heat_flow"] == pytest.approx(exact, 2e-3)


@pytest.mark.parametrize("sleeve", [400, 200, 20])
def test_a_parts_power_and_temperature_stay_on_its_side_of_a_curved_contact(tmp_path, sleeve):
    case = pipe(8, "insulated", {"temperature": 20})
    case["materials"][1]["conductivity"] = sleeve
    case["materials"][2] |= {"conductivity": 400, "power": 100}
    del case["materials"][3]
    case["contacts"] = [{"between": ["lagging", "steel"], "resistance": 0.1}]
    parts = solved(tmp_path, case)["materials"]
    inner = 100 * math.log(0.095 / 0.0565) / (2 * math.pi * sleeve)
    jump = 100 * 0.1 / (2 * math.pi * 0.0565)
    assert parts["steel"]["mean_temperature"] - 20 == pytest.approx(
        inner + jump, rel=0.04 if sleeve < 99 else 0.015
    )
    assert parts["lagging"]["max_temperature"] - 20 == pytest.approx(inner, rel=0.2)
    mean = 100 / (4 * math.pi * sleeve) - inner * 0.0565**2 / (0.095**2 - 0.0565**2)
    assert parts["lagging"]["mean_temperature"] - 20 == pytest.approx(mean, rel=0.2)


def test_layers_in_the_last_cell_have_their_own_extremes_and_means(tmp_path):
    walls = {"x_min": {"temperature": 0}, "x_max": {"temperature": 100}}
    case = rod({"conductivity": 0.2}, walls, {"steady": 1e-10}, cells=10)
    skin = {"name": "skin", "conductivity": 2, "shape": {"box": {"min": [0.97], "max": [2]}}}
    parts = solved(tmp_path, case | {"materials": [*case["materials"], skin]})["materials"]
    border = 100 * (0.97 / 0.2) / (0.97 / 0.2 + 0.03 / 2)
    found = [
        parts["rod"]["max_temperature"],
        *(parts["skin"][f"{each}_temperature"] for each in ("min", "mean", "max")),
    ]
    assert found == pytest.approx([border, border, (border + 100) / 2, 100], abs=1e-5)


@pytest.mark.parametrize("conductivity", [3, "3 + 0.01*T"])
def test_two_bodies_that_a_void_parts_are_steady_with_no_flow(tmp_path, conductivity):
    gap = {"void": "insulated", "shape": {"box": {"min": [0.41, -1], "max": [0.62, 2]}}}
    case = {
        "domain": {"size": [1, 1], "cells": [23, 17]},
        "materials": [{"conductivity": conductivity}, gap],
        "boundaries": {"x_min": {"temperature": 100}, "x_max": convection(50, 20)},
        "time": {"steady": 1e-8},
        "probes": {"warm": [0.41, 0.5], "cold": [0.62, 0.5]},
    }
    summary = solved(tmp_path, case)
    assert probed(summary) == pytest.approx({"warm": 100, "cold": 20})
    assert abs(summary["heat_balance"]) <= 1e-8


@pytest.mark.parametrize("scheme", ["explicit", "implicit"])
def test_a_ball_cools_as_its_series_says(tmp_path, scheme):
    ball = {"sphere": {"center": [0.013, -0.02, 0.03], "radius": 1}}
    solid = {"conductivity": 1, "density": 1, "heat_capacity": 1}
    case = {
        "domain": {"origin": [-1.1] * 3, "size": [2.2] * 3, "cells": [28] * 3},
        "materials": [{"void": convection(1, 0)}, {"name": "ball", "shape": ball} | solid],
        "initial": {"temperature": 1},
        "time": {"end": 0.2, "scheme": scheme},
    }
    summary = solved(tmp_path / "ball", case)
    roots = [(n + 0.5) * math.pi for n in range(9)]  # at a Biot number of 1
    mean = sum(6 / root**4 * math.exp(-0.2 * root**2) for root in roots)
    assert summary["materials"]["ball"]["mean_temperature"] == pytest.approx(mean, rel=3e-3)
    assert summary["materials"]["ball"]["volume"] == pytest.approx(4 / 3 * math.pi, rel=1e-4)
    if scheme == "explicit":
        assert summary["steps"] == solved(tmp_path, case | {"materials": [solid]})["steps"]


def test_a_laminate_has_the_means_of_its_conductivities(tmp_path):
    layer = {"box": {"min": [0, 0.313], "max": [2, 0.513]}}
    case = {
        "domain": {"size": [2, 1], "cells": [9, 7]},
        "materials": [{"conductivity": [3, 5]}, {"conductivity": [40, 0.5], "shape": layer}],
        "time": {"steady": 1e-11},
    }
    for axis, mean in {"x": 0.8 * 3 + 0.2 * 40, "y": 1 / (0.8 / 5 + 0.2 / 0.5)}.items():
        walls = {f"{axis}_min": {"temperature": 7}, f"{axis}_max": {"temperature": 9}}
        summary = solved(tmp_path / axis, case | {"boundaries": walls})
        assert summary["effective_conductivity"] == pytest.approx(mean, rel=1e-8)
    heated = solved(tmp_path, case | {"boundaries": walls, "source": 1})
    assert "effective_conductivity" not in heated


def test_an_island_keeps_its_heat_beside_a_cooled_part(tmp_path):
    solid = {"conductivity": 2, "density": 1, "heat_capacity": "1 + T"}
    case = rod({}, {"x_min": {"temperature": 5}}, {"steady": 1e-9}, cells=200)
    case["materials"] = [
        {"void": "insulated"},
        {"name": "cooled", "power": 4, "shape": {"box": {"min": [0], "max": [0.303]}}} | solid,
        {"name": "island", "shape": {"box": {"min": [0.5], "max": [0.9]}}} | solid,
    ]
    parts = solved(tmp_path, case, "initial.temperature=10*(x > 0.7)", ranks=3)["materials"]
    assert parts["cooled"]["max_temperature"] == pytest.approx(5 + 4 * 0.303 / 2 / 2, rel=1e-4)
    assert parts["island"]["mean_temperature"] == pytest.approx(math.sqrt(61) - 1, rel=1e-5)


def test_a_source_in_the_shape_of_a_part_delivers_all_its_watts(tmp_path):
    part = {"box": {"min": [0.13, 0.27], "max": [0.61, 0.52]}}
    case = {
        "domain": {"size": [1, 1], "cells": [10, 10]},
        "materials": [{"void": convection(3, 0)}, {"name": "a", "conductivity": 9, "shape": part}],
        "source": "100*(x > 0.13 and x < 0.61 and y > 0.27 and y < 0.52)",
        "time": {"steady": 1e-10},
    }
    summary = solved(tmp_path, case)
    watts = [summary["power"], summary["materials"]["a"]["power"]]
    assert [*watts, -summary["materials"]["0"]["heat_flow"]] == pytest.approx([12] * 3, rel=1e-6)


def test_the_heat_sink_gives_off_the_power_of_its_chip(tmp_path):
    summary = heat(INPUTS / "heat_sink.yaml", tmp_path, "parameters.watts=20", ranks=2)
    parts = summary["materials"]
    assert parts["air"]["heat_flow"] + summary["faces"]["z_min"]["heat_flow"] == pytest.approx(-20)
    assert parts["paste"]["volume"] == pytest.approx(0.012**2 * 1e-4)
    assert summary["iterations"] <= 30
    temperature = read_field(tmp_path / "fields_00000000.hdf")
    assert np.nanmax(temperature) == pytest.approx(parts["chip"]["max_temperature"], abs=0.1)
    assert np.isnan(temperature[-1]).all()

    coarse = heat(
        INPUTS / "heat_sink.yaml", tmp_path / "coarse", NO_FILES, "domain.cells=[41,41,23]"
    )
    rise = coarse["materials"]["chip"]["mean_temperature"] - 25
    assert (
        coarse["materials"]["chip"]["min_temperature"]
        > coarse["materials"]["sink"]["max_temperature"]
    )
    assert rise * 20 / 15 == pytest.approx(parts["chip"]["mean_temperature"] - 25, rel=0.03)


def test_the_laser_melts_a_pool_that_the_snapshot_shows(tmp_path):
    summary = heat(INPUTS / "laser_track.yaml", tmp_path, "domain.cells=[100,20,15]", ranks=2)
    (snapshot,) = tmp_path.glob(f"fields_{summary['steps']:08}.hdf")
    molten = read_field(snapshot, "molten").sum() * 1.6e-5**3
    assert summary["materials"]["steel"]["molten_volume"] == pytest.approx(molten, rel=1e-9)
    assert molten > 20 * 1.6e-5**3
    assert summary["faces"]["z_max"]["heat_flow"] == pytest.approx(18, rel=0.01)
