"""Snapshots show the right values at the right coordinates in h5py and in ParaView."""

import h5py
import numpy as np
import paraview
import pytest
from paraview import servermanager, simple
from programs import heat
from vtkmodules.util.numpy_support import vtk_to_numpy

# Linear, so that steps with its values on the walls keep it.
PLANE = "x + 10*y + 100*z"
DOMAINS = {
    3: (
        "{size: [1.4, 1.5, 1.2], cells: [7, 5, 3], origin: [1, 2, -3]}",
        (1, 2.4, 2, 3.5, -3, -1.8),
    ),
    2: ("{size: [4, 1], cells: [32, 8], origin: [1, 2]}", (1, 5, 2, 3, 0, 0.125)),
    1: ("{size: [2], cells: [8], origin: [1]}", (1, 3, 0, 0.25, 0, 0.25)),
}


def run(block, folder, dimension, *assignments):
    return heat(
        block,
        folder,
        f"domain={DOMAINS[dimension][0]}",
        "materials=[{conductivity: 1, density: 1, heat_capacity: 1}]",
        f"initial.temperature={PLANE} ",
        "source=5",
        f"boundaries={{default: {{temperature: {PLANE} + 5*t}}}}",
        "probes=null",
        "time={steps: 4, step: 0.001}",
        "output.every_steps=2",
        *assignments,
        ranks=4,
    )


def expected(centers, dimension, time):
    return centers[..., :dimension] @ [1, 10, 100][:dimension] + 5 * time


def readers_of(folder):
    series = str(folder / "fields.xmf")
    return simple.XDMFReader(FileNames=[series]), simple.Xdmf3ReaderS(FileName=[series])


def check_in_paraview(reader, dimension, time, bounds=None, cells=None):
    centers = simple.CellCenters(Input=reader)
    centers.UpdatePipeline(time)
    assert reader.GetDataInformation().GetBounds() == pytest.approx(bounds or DOMAINS[dimension][1])
    data = servermanager.Fetch(centers)
    points = vtk_to_numpy(data.GetPoints().GetData())
    values = vtk_to_numpy(data.GetPointData().GetArray("temperature"))
    assert len(values) == (cells or {3: 105, 2: 256, 1: 8}[dimension])
    assert values == pytest.approx(expected(points, dimension, time), abs=1e-4)
    assert not vtk_to_numpy(data.GetPointData().GetArray("material")).any()


def test_h5py(block, tmp_path):
    run(block, tmp_path / "out", 3)
    with h5py.File(tmp_path / "out/fields_00000004.hdf") as file:
        image = file["VTKHDF"]
        assert image.attrs["Type"] == b"ImageData"
        values = image["CellData/temperature"][...]
        assert values.shape == (3, 5, 7)
        indices = np.stack(np.indices(values.shape)[::-1], axis=-1)
        centers = image.attrs["Origin"] + (indices + 0.5) * image.attrs["Spacing"]
        assert centers[0, 0, 0] == pytest.approx([1.1, 2.15, -2.8])
        assert values == pytest.approx(expected(centers, 3, 0.004), abs=1e-10)


@pytest.mark.parametrize("dimension", DOMAINS)
def test_paraview(block, tmp_path, dimension):
    folder = tmp_path / "with space"
    run(block, folder, dimension)
    # Earlier versions read an image's cell data with the extents of its points.
    if tuple(map(int, paraview.__version__.split(".")[:2])) >= (5, 12):
        snapshot = simple.OpenDataFile(str(folder / "fields_00000004.hdf"))
        check_in_paraview(snapshot, dimension, 0.004)
    for reader in readers_of(folder):
        reader.UpdatePipelineInformation()
        assert list(reader.TimestepValues) == pytest.approx([0, 0.002, 0.004])
        check_in_paraview(reader, dimension, 0.002)


def test_smaller_snapshots_in_paraview(block, tmp_path):
    small = "output.precision=float", "output.compress=true", "output.stride=2"
    run(block, tmp_path / "out", 3, *small)
    # 4 x 3 x 2 cells of twice the size, around the centers of the first, the third and so on.
    for reader in readers_of(tmp_path / "out"):
        check_in_paraview(reader, 3, 0.002, (0.9, 2.5, 1.85, 3.65, -3.2, -1.6), 24)
