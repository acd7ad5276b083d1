"""The installed package, used as a user would."""

import shutil
import subprocess

import numpy as np
import pytest
from programs import BUILD, IS_SLOW_RUN, ROOT, launch, read_field


def cmake(*arguments):
    subprocess.run(["cmake", *arguments], check=True, timeout=1800)


def smoothed(line, upper_wall_sign):
    """The example's 1000 steps for a field that varies along one axis only."""
    for _ in range(1000):
        padded = np.concatenate([line[:1], line, upper_wall_sign * line[-1:]])
        line = 0.8 * line + 0.1 * (padded[:-2] + padded[2:])
    return line


def test_the_heat_example_builds_against_a_moved_installation(tmp_path):
    cmake("--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    build = tmp_path / "my build"
    cmake(
        "-S", ROOT / "apps/examples/heat", "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    cmake("--build", build)
    assert launch(build / "heat", ranks=2, cwd=tmp_path).returncode == 0

    # Far from the cooled wall the solution depends on x alone, and far from the edge on z alone.
    values = read_field(tmp_path / "heat.hdf", "u")
    assert values[0, 9, :] == pytest.approx(smoothed(1.0 * (np.arange(256) < 128), 1), abs=1e-10)
    assert values[:, 9, 0] == pytest.approx(smoothed(np.ones(256), -1), abs=1e-10)

    case = prefix / "share/cartwright/inputs/nafems_t3.yaml"
    assert launch(prefix / "bin/cartwright-heat", case, cwd=tmp_path).returncode == 0


def test_the_debian_package(tmp_path):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("this is no Debian system")
    quick = ["-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none"]
    subprocess.run(["cpack", "-B", tmp_path, *quick], cwd=BUILD, check=True, timeout=600)
    (package,) = tmp_path.glob("cartwright_*.deb")
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    assert "libyaml-cpp" in depends
    assert "libhdf5-openmpi-dev" in depends
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path], check=True)
    case = tmp_path / "usr/share/cartwright/inputs/cavity.yaml"
    assert case.with_name("case.schema.json").exists()
    assert launch(tmp_path / "usr/bin/cartwright-lbm", case, "--check").returncode == 0
    life = case.with_name("life.yaml")
    assert launch(tmp_path / "usr/bin/cartwright-stencil", life, "--check").returncode == 0


WAYS = {
    "add_subdirectory": f'add_subdirectory("{ROOT}" cartwright EXCLUDE_FROM_ALL)',
    "FetchContent": f"""include(FetchContent)
        FetchContent_Declare(Cartwright GIT_REPOSITORY "{ROOT.as_uri()}" GIT_TAG HEAD)
        FetchContent_MakeAvailable(Cartwright)""",
}


@pytest.mark.parametrize("way", WAYS)
def test_as_a_subproject(tmp_path, way):
    if way == "FetchContent" and not (ROOT / ".git").exists():
        pytest.skip("these sources are no git repository")
    example = shutil.copytree(ROOT / "apps/examples/heat", tmp_path / "example")
    project = example / "CMakeLists.txt"
    project.write_text(project.read_text().replace("find_package(Cartwright REQUIRED)", WAYS[way]))
    build = tmp_path / "my build"
    # No other build shows that each source compiles alone.
    unity = f"-DCARTWRIGHT_UNITY={way == 'FetchContent'}"
    cmake("-S", example, "-B", build, "-GNinja", "-DCMAKE_BUILD_TYPE=Release", unity)
    # Linking takes a second build of the library.
    cmake("--build", build, "--target", "heat" if IS_SLOW_RUN else "CMakeFiles/heat.dir/heat.cpp.o")
    assert "CARTWRIGHT_APPS:BOOL=OFF" in (build / "CMakeCache.txt").read_text()
    if IS_SLOW_RUN:
        assert launch(build / "heat", ranks=2, cwd=tmp_path).returncode == 0
        assert read_field(tmp_path / "heat.hdf", "u")[0, 0, 0] == pytest.approx(1)
