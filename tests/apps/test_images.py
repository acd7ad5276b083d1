"""Materials from TIFF stacks and arrays, against what NumPy makes of them."""

import io
import struct
import subprocess
import sys

import numpy as np
import pytest
import yaml
from jobs import Case
from PIL import Image
from programs import INPUTS, heat, launch, only_message, read_field, settings

LABELS = np.random.default_rng(3).choice(np.uint8([0, 1, 2, 200]), (11, 6, 7))
QUICK_EXIT = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}


def tiff(slices, mode=None, **options):
    pages = [Image.fromarray(each) for each in slices]
    first, *rest = [page.convert(mode) for page in pages] if mode else pages
    content = io.BytesIO()
    first.save(content, "TIFF", save_all=True, append_images=rest, **options)
    return content.getvalue()


def npy(array, version=None):
    content = io.BytesIO()
    np.lib.format.write_array(content, array, version)
    return content.getvalue()


def imagej(array):
    """As ImageJ saves a stack of over 4 GB: big-endian, with a header for the first slice only."""
    depth, height, width = array.shape
    text = f"ImageJ=1.54f\nimages={depth}\nslices={depth}\n\0".encode()
    tags = {256: width, 257: height, 258: 16, 262: 1, 273: 200, 279: 2 * width * height}
    entries = [struct.pack(">HHII", tag, 4, 1, value) for tag, value in tags.items()]
    entries.append(struct.pack(">HHII", 270, 2, len(text), 100))
    header = b"MM\0*" + struct.pack(">IH", 8, len(entries)) + b"".join(sorted(entries))
    return header.ljust(100, b"\0") + text.ljust(100, b"\0") + array.astype(">u2").tobytes()


def save_slices(folder, array):
    folder.mkdir(exist_ok=True)
    for z, each in enumerate(array):
        (folder / f"s{z}.tif").write_bytes(tiff([each]))


def case_of(folder, domain, *shapes):
    solid = {"conductivity": 1, "density": 1, "heat_capacity": 1}
    materials = [solid, *(solid | {"shape": {"voxels": shape}} for shape in shapes)]
    case = {"domain": domain, "materials": materials, "initial": {"temperature": 0}}
    (folder / "case.yaml").write_text(yaml.safe_dump(case | {"time": {"steps": 1}}))
    return folder / "case.yaml"


def materials_of(case, ranks=1):
    heat(case, case.parent / f"on{ranks}", "output.fields=[material]", ranks=ranks)
    (path,) = (case.parent / f"on{ranks}").glob("fields_*.hdf")
    return read_field(path, "material")


def from_image(file="image", **keys):
    return {"image": {"file": file, "voxel_size": 0.1} | keys}


def test_every_format_reads_as_numpy_shows_it(tmp_path):
    """Each file gives one material, so a voxel that is misread shows."""
    wide = -(2**40)
    formats = {
        "plain.tif": (lambda a: tiff(a * np.uint8(9)), {"value": 9}),
        "lzw.tif": (lambda a: tiff(a * np.uint16(999), compression="tiff_lzw"), {"value": 999}),
        "bits.tif": (lambda a: tiff(a, compression="group4"), {}),
        "palette.tif": (lambda a: tiff(a * np.uint8(3), "P"), {"value": 3}),
        "signed.tif": (lambda a: tiff(a * np.int32(-70000)), {"value": {"to": -1}}),
        "imagej.tif": (lambda a: imagej(a * 258), {"value": 258}),
        "bool.npy": (npy, {}),
        "fortran.npy": (lambda a: npy(np.asfortranarray(a * wide), (2, 0)), {"value": wide}),
        "big.npy": (lambda a: npy((a * 5).astype(">u4"), (3, 0)), {"value": 5}),
        "bytes.raw": (lambda a: a.tobytes(), {}),
        "words.raw": (
            lambda a: (a * -2).astype(">i2").tobytes(),
            {"type": "int16", "byte_order": "big", "value": -2},
        ),
    }
    expected = np.random.default_rng(4).integers(0, len(formats) + 2, LABELS.shape)
    shapes = [{"file": "slices"}]
    save_slices(tmp_path / "slices", expected == 1)
    for name, (encode, keys) in formats.items():
        shapes.append({"file": name} | keys)
        (tmp_path / name).write_bytes(encode(expected == len(shapes)))
    case = case_of(tmp_path, {"size": [1, 1, 1], "cells": [7, 6, 11]}, *shapes)
    for ranks in (1, 3):
        assert np.array_equal(materials_of(case, ranks), expected)


@pytest.mark.parametrize(
    ("in_domain", "in_shape", "ranks"),
    [({"refine": 3}, {}, 3), ({}, {"file": "./image", "refine": 3}, 1)],
)
def test_refine_is_said_once(tmp_path, in_domain, in_shape, ranks):
    (tmp_path / "image").write_bytes(tiff(LABELS))
    shapes = [{"value": [200, 0]}, {"value": {"from": 2, "to": 199}} | in_shape]
    expected = np.select([LABELS == 2, LABELS != 1], [2, 1])
    found = materials_of(case_of(tmp_path, from_image(**in_domain), *shapes), ranks)
    assert np.array_equal(found, np.kron(expected, np.ones((3, 3, 3))))


def test_layers_on_one_page_conduct_in_series(tmp_path):
    (tmp_path / "image").write_bytes(tiff([np.tile(np.uint8([0, 7, 7, 0, 7]), (4, 1))]))
    case = case_of(tmp_path, from_image(voxel_size=[0.5, 2], refine=2), {})
    ends = "boundaries={x_min: {temperature: 1}, x_max: {temperature: 0}}"
    words = [ends, "materials.1.conductivity=6", "materials.1.name=b", "time={steady: 1e-12}"]
    summary = heat(case, tmp_path / "run", *words)
    assert summary["cells"] == 10 * 8
    assert summary["effective_conductivity"] == pytest.approx(5 / (2 + 3 / 6), 1e-9)
    assert summary["materials"]["b"]["volume"] == pytest.approx(12 * 0.5 * 2)


GRAYS = np.arange(LABELS.size, dtype="i2").reshape(LABELS.shape) * 2
DEFLATED = tiff(LABELS, compression="tiff_adobe_deflate")
BAD = [
    (tiff(LABELS, "RGB"), {}, "domain.image.file: cannot read 'image': it is in color"),
    (tiff([LABELS[0], LABELS[1, 1:]]), {}, "page 1 has 7x6 voxels of uint8, but page 2 has 7x5"),
    (npy(LABELS / 2), {}, "holds floats (float64)"),
    (npy(LABELS)[:-1], {}, "cut short: its array needs 462 B, of which 1 B"),
    (imagej(LABELS)[:-84], {}, "cut short: its array needs 924 B, of which 84 B"),
    (DEFLATED[:-300], {}, "cut short"),
    (DEFLATED[:8] + b"flaw" + DEFLATED[12:], {}, "its voxels are damaged"),
    (LABELS.tobytes(), {}, "it does not say how large it is"),
    (tiff(LABELS), {"value": [1, 3]}, "has the value 3; it holds 0, 1, 2, 200"),
    (npy(GRAYS), {"value": {"from": 923}}, "34, 36, 38 and others up to 922"),
    (npy(LABELS), {"value": {"from": 2, "to": 1}}, "value: from is greater than to"),
    (npy(LABELS), {"type": "uint8"}, "it has a header, so state no type"),
]


@pytest.mark.parametrize(("content", "keys", "text"), BAD, ids=[bad[2] for bad in BAD])
def test_a_bad_image(tmp_path, content, keys, text):
    (tmp_path / "image").write_bytes(content)
    case_of(tmp_path, from_image(), keys)
    ranks = 3 if "damaged" in text or "value" in keys else 1
    result = launch(
        "cartwright-heat", "case.yaml", "--check", ranks=ranks, env=QUICK_EXIT, cwd=tmp_path
    )
    assert result.returncode == 2
    assert text in only_message(result)
    assert ranks > 1 or result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("domain", "text"),
    [
        ("{size: [1, 1, 1], cells: [14, 12, 22]}", "a refine of 2 or domain.cells of [7, 6, 11]"),
        ("{size: [1, 1, 1], cells: [11, 6, 7]}", "NumPy lists the axes the other way round"),
        ("{image: {file: image, voxel_size: 1}, cells: 4}", "the image gives the size"),
        ("{image: {file: image, voxel_size: [1, 2]}}", "each of the image's 3 axes"),
    ],
)
def test_a_domain_that_does_not_suit(tmp_path, domain, text):
    (tmp_path / "image").write_bytes(npy(LABELS))
    case = case_of(tmp_path, {}, {"file": "image"})
    result = launch("cartwright-heat", case, "--check", *settings(f"domain={domain}"))
    assert result.returncode == 2
    assert text in only_message(result)


def test_a_restart_notices_a_changed_slice(tmp_path):
    save_slices(tmp_path / "image", LABELS)
    case = Case("cartwright-heat", case_of(tmp_path, from_image(), {}), "checkpoint={}")
    case.run(tmp_path / "run")
    (tmp_path / "image/Thumbs.db").write_text("a viewer was here")
    assert case.run(tmp_path / "run", "--restart", "time.steps=2")["steps"] == 2
    save_slices(tmp_path / "image", LABELS[[*range(9), 10, 9]])
    result = case.attempt(tmp_path / "run", "--restart", "time.steps=3")
    assert "domain.image.file: the file's content has changed" in only_message(result)


def test_the_rock_is_what_its_script_writes_and_conducts_within_the_bounds(tmp_path):
    subprocess.run([sys.executable, INPUTS / "sphere_pack.py", tmp_path / "rock.npy"], check=True)
    is_quartz = np.load(tmp_path / "rock.npy") == 255
    summary = heat(INPUTS / "rock_conductivity.yaml", tmp_path / "run", "time.steady=1e-4")
    (path,) = (tmp_path / "run").glob("fields_*.hdf")
    assert np.array_equal(read_field(path, "material"), is_quartz)
    assert 0.29 < 1 - is_quartz.mean() <= 0.3
    # Insulating sheets along the flow can only lower it, and conducting ones across only raise it.
    conductivity = np.where(is_quartz, 7.7, 0.6)
    lower = np.mean(1 / np.mean(1 / conductivity, axis=2))
    upper = 1 / np.mean(1 / np.mean(conductivity, axis=(0, 1)))
    assert lower < summary["effective_conductivity"] < upper
