"""A program on an older CPU than the one that it was built on, as QEMU emulates it."""

import platform
import subprocess
from pathlib import Path

import pytest
from programs import BUILD, INPUTS, launch

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="of x86 alone")


def test_it_runs_or_names_what_the_cpu_lacks():
    command = ["qemu-x86_64", "-cpu", "Nehalem", BUILD / "bin/cartwright-heat", "--version"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    is_native = "CARTWRIGHT_NATIVE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
    if is_native and " avx " in Path("/proc/cpuinfo").read_text():
        assert result.returncode == 1
        assert "built for a CPU with avx," in result.stderr
        assert "CARTWRIGHT_NATIVE=OFF" in result.stderr
    else:
        assert result.returncode == 0, result.stderr


def test_a_width_that_does_not_exist_is_refused(tmp_path):
    arguments = [INPUTS / "nafems_t3.yaml", "--output", tmp_path]
    result = launch("cartwright-heat", *arguments, ranks=2, env={"CARTWRIGHT_VECTORS": "avx"})
    assert result.returncode == 2
    assert result.stderr.count("use sse2, avx2 or avx512") == 1
