import pytest
from programs import launch, read_field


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
