"""Steady conduction through voxel images: high contrasts, and phases that do not conduct."""

import math

import numpy as np
import pytest
import yaml
from programs import heat, launch, only_message, read_field

VOID = {"name": "void", "void": "insulated"}


def write_case(folder, image, background, conductivity=2.0):
    """Cubes of 1 m, between 310 K and 300 K along x. `image` is true in the second material."""
    folder.mkdir(exist_ok=True)
    image.astype("uint8").tofile(folder / "image.raw")
    cells = list(image.shape[::-1])
    shape = {"voxels": {"file": "image.raw"}}
    case = {
        "domain": {"size": cells, "cells": list(cells)},
        "materials": [background, {"conductivity": conductivity, "shape": shape}],
        "initial": {"temperature": 303},
        "boundaries": {"x_min": {"temperature": 310}, "x_max": {"temperature": 300}},
        "time": {"steady": 1e-8},
    }
    (folder / "case.yaml").write_text(yaml.safe_dump(case))
    return folder / "case.yaml"


def solved(folder, *sample, settings=(), ranks=1):
    summary = heat(write_case(folder, *sample), folder / "out", *settings, ranks=ranks)
    assert summary["converged"]
    return summary, read_field(max((folder / "out").glob("*[0-9].*hdf")))


def balls(side, count, radius):
    cells = np.indices((side,) * 3) + 0.5
    image = np.zeros((side,) * 3, bool)
    for center in np.random.default_rng(1).random((count, 3, 1, 1, 1)) * side:
        image |= ((cells - center) ** 2).sum(axis=0) < radius**2
    return image


@pytest.mark.parametrize("contrast", [1e3, 1e6])
def test_separate_conductors_take_few_iterations(tmp_path, contrast):
    summary, _ = solved(tmp_path, balls(36, 150, 2.5), {"conductivity": 1}, contrast)
    assert summary["iterations"] <= 40


def test_only_the_rods_that_reach_both_faces_conduct(tmp_path):
    image = np.zeros((12, 15, 20), bool)
    image[1:3, 1:4, :] = image[8, 9:14, :] = True  # 11 cells across
    image[5:7, 2:8, :13] = True  # a dead end
    image[10:, 1:5, 3:17] = image[4, 12, 7] = True  # islands
    summary, temperature = solved(tmp_path, image, VOID, ranks=3)
    assert summary["effective_conductivity"] == pytest.approx(2 * 11 / (12 * 15), rel=1e-8)
    assert temperature[5:7, 2:8, :13] == pytest.approx(310, abs=1e-6)
    assert temperature[10:, 1:5, 3:17] == pytest.approx(303, abs=1e-9)
    assert temperature[4, 12, 7] == pytest.approx(303, abs=1e-9)
    faces = sum(np.count_nonzero(np.diff(image, axis=axis)) for axis in range(3))
    assert summary["materials"]["void"]["area"] == pytest.approx(faces)


def test_pores_are_the_limit_of_a_poor_conductor_on_any_ranks(tmp_path):
    image = balls(30, 300, 2.3)
    summary, temperature = solved(tmp_path / "one", image, VOID)
    assert summary["iterations"] <= 25
    _, together = solved(tmp_path / "four", image, VOID, ranks=4)
    assert np.array_equal(together, temperature, equal_nan=True)
    poor, _ = solved(tmp_path / "poor", image, {"conductivity": 1e-6})
    assert summary["effective_conductivity"] == pytest.approx(
        poor["effective_conductivity"], rel=1e-3
    )


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_sample_with_no_path_takes_no_iteration(tmp_path, ranks):
    image = balls(24, 200, 2.3)
    image[:, :, 11] = False
    summary, temperature = solved(tmp_path, image, VOID, ranks=ranks)
    assert (summary["iterations"], summary["effective_conductivity"]) == (0, 0)
    assert math.copysign(1, summary["effective_conductivity"]) == 1
    assert set(temperature[:, :, :11][image[:, :, :11]].round(9)) == {303, 310}
    assert set(temperature[:, :, 12:][image[:, :, 12:]].round(9)) == {300, 303}


def test_a_path_of_one_cell_conducts(tmp_path):
    image = np.array([[[1], [0], [1], [0]]], bool)
    summary, _ = solved(tmp_path, image, VOID)
    assert summary["effective_conductivity"] == pytest.approx(1)


def test_a_conductivity_of_zero_is_pointed_to_a_void(tmp_path):
    case = write_case(tmp_path, balls(8, 9, 2), {"conductivity": 0})
    result = launch("cartwright-heat", case, "--output", tmp_path / "out", ranks=2)
    assert result.returncode == 2
    assert "conductivity" in only_message(result)
    assert "void: insulated" in only_message(result)
