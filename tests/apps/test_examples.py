import h5py
import numpy as np
import pytest
from PIL import Image
from programs import ROOT, launch, read_field


@pytest.mark.parametrize("ranks", [1, 4])
def test_life_settles_to_the_known_population(tmp_path, ranks):
    result = launch("example-life", ranks=ranks, cwd=tmp_path)
    assert result.stdout == "population 116\n"
    assert read_field(tmp_path / "life.hdf", "alive").sum() == 116


@pytest.mark.parametrize("ranks", [1, 3])
def test_all_levels_of_the_library_agree(tmp_path, ranks):
    result = launch("example-levels", ranks=ranks, cwd=tmp_path)
    assert result.returncode == 0
    assert "all levels agree" in result.stdout


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_flow_example_finds_the_drag_of_the_benchmark(tmp_path, ranks):
    result = launch("example-flow", ranks=ranks, cwd=tmp_path)
    assert float(result.stdout.split()[-1]) == pytest.approx(5.5795, rel=0.02)
    assert read_field(tmp_path / "flow.hdf", "velocity").shape == (1, 41, 220, 3)


@pytest.mark.parametrize(
    "example", ["maxwell", "dam_break", "projection", "cahn_hilliard", "own_views"]
)
def test_an_example_meets_its_closed_form_with_the_same_text_on_any_ranks(example):
    results = [launch(f"example-{example}", ranks=ranks) for ranks in (1, 2, 3)]
    assert [result.returncode for result in results] == [0, 0, 0], results
    assert len({result.stdout for result in results}) == 1
    assert results[0].stdout
    assert len((ROOT / f"apps/examples/{example}/{example}.cpp").read_text().splitlines()) <= 70


@pytest.mark.parametrize(("ranks", "dtype", "order"), [(1, "<f2", "C"), (3, ">i4", "F")])
def test_the_shot_reads_and_writes_the_files_of_numpy_and_h5py(tmp_path, ranks, dtype, order):
    np.save(tmp_path / "speeds.npy", np.full((121, 161), 2496, dtype, order))
    with h5py.File(tmp_path / "shot.h5", "w") as file:
        file["notes"] = "mine"
    result = launch("example-shot", "speeds.npy", ranks=ranks, cwd=tmp_path)
    assert float(result.stdout.split()[-2]) == pytest.approx(2496, rel=0.03)
    pressure = np.load(tmp_path / "pressure.npy")
    assert pressure.shape == (121, 161)
    assert not pressure[-1].any()
    assert pressure[-2].any()
    with h5py.File(tmp_path / "shot.h5") as file:
        assert np.array_equal(file["end/pressure"], pressure)
        assert file["notes"][()] == b"mine"
    assert Image.open(tmp_path / "pressure.png").width > 720


def serial_plate(steps):
    x, y = np.meshgrid((np.arange(120) + 0.5) / 60, (np.arange(60) + 0.5) / 60)
    heating = 0.1 * (np.hypot(x - 1.5, y - 0.5) < 0.2)
    t = np.full((60, 120), 20.0)
    for _ in range(steps):
        wide = np.pad(t, 1, "edge")
        wide[1:-1, 0] = 200 - t[:, 0]
        on_wall = (120 * t[:, -1] + 5 * 20) / (120 + 5)  # the half cell conducts what leaves
        wide[1:-1, -1] = 2 * on_wall - t[:, -1]
        t = (t + wide[1:-1, :-2] + wide[1:-1, 2:] + wide[:-2, 1:-1] + wide[2:, 1:-1]) / 5 + heating
    return t


def test_the_tutorial_prints_what_it_says_and_restarts_on_other_ranks(tmp_path):
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    for arguments, ranks in [([], 2), ([10000], 3)]:
        result = launch("example-plate", *arguments, ranks=ranks, cwd=tmp_path)
        assert f"```text\n{result.stdout}```" in tutorial
    last = read_field(tmp_path / "plate_output/fields_00010000.hdf", "temperature")
    assert last[0] == pytest.approx(serial_plate(10000), rel=1e-10)


def serial_wave(size, steps):
    line = (np.arange(size) - size // 2) ** 2.0
    square = np.add.outer(np.add.outer(line, line), line)
    now = before = (256 / ((16 + square) * (16 + square))).astype(np.float32)
    courant = np.where(np.arange(size) < size // 3, 0.16, 0.04).astype(np.float32)[:, None, None]
    w = np.float32([-205, 8, -1, 8, 1]) / np.float32([24, 5, 5, 315, 560])
    for _ in range(steps):
        wide = np.pad(now, 4)
        ring = [now]
        for k in range(1, 5):
            z, y, x = (np.roll(wide, k, axis) + np.roll(wide, -k, axis) for axis in range(3))
            ring.append((x + y + z)[4:-4, 4:-4, 4:-4])
        terms = [weight * values for weight, values in zip(w, ring, strict=True)]
        laplacian = (terms[0] + terms[1]) + (terms[2] + terms[3]) - terms[4]
        now, before = now + now - before + courant * laplacian, now
    return now


def serial_gray_scott(size, steps):
    u, v = np.full((size, size), 1.0), np.full((size, size), 1e-3)
    u[:14, :20], v[:14, :20] = 0.5, 0.25

    def laplacian(s):
        return np.roll(s, 1, 1) + np.roll(s, -1, 1) + np.roll(s, 1, 0) + np.roll(s, -1, 0) - 4 * s

    for _ in range(steps):
        u, v = (
            u + 0.16 * laplacian(u) - u * v * v + 0.035 * (1 - u),
            v + 0.08 * laplacian(v) + u * v * v - (0.035 + 0.065) * v,
        )
    return np.stack([u, v], axis=-1)[None]


# A slow network makes `iterate` take several steps for each exchange.
@pytest.mark.parametrize(("ranks", "nodes"), [(1, "1x1"), (3, "1x3"), (4, "1x2/1x2")])
@pytest.mark.parametrize(
    ("example", "field", "serial", "size", "steps"),
    [
        ("wave", "pressure", serial_wave, 35, 61),
        ("gray_scott", "species", serial_gray_scott, 75, 503),
    ],
)
def test_the_bits_of_a_serial_loop(tmp_path, ranks, nodes, example, field, serial, size, steps):
    file = tmp_path / "result.hdf"
    env = {"CARTWRIGHT_NODES": nodes}
    assert launch(f"example-{example}", size, steps, file, ranks=ranks, env=env).returncode == 0
    assert np.array_equal(read_field(file, field), serial(size, steps))
