"""Random arithmetic on random stencils has the bits of NumPy's: from YAML, Python and C++."""

from pathlib import Path

import numpy as np
import pytest
from random_kernels import KERNELS, STEPS
from scripts import BUILD, launch, output_of, python


def case_of(kernel):
    axes = [axis for axis, wraps in zip("xyz", kernel.periodic, strict=False) if wraps]
    return f"""\
domain: {{size: {list(kernel.cells)}, cells: {list(kernel.cells)}, periodic: {axes}}}
fields:
  u: {{initial: {{file: {kernel.name}.npy}}}}
updates:
  - u: "{kernel.text.yaml}"
time: {{steps: {STEPS}}}
"""


def brute_force(kernel, values):
    def near(*offset):
        result = values
        for axis, (step, count) in enumerate(zip(offset, kernel.cells, strict=True)):
            index = np.pad(np.arange(count), 2, "wrap" if kernel.periodic[axis] else "symmetric")
            result = result.take(index[2 + step :][:count], -1 - axis)
        return result

    for _ in range(STEPS):
        values = kernel.function(np)(near)
    return values


@pytest.mark.parametrize("ranks", range(1, 9))
def test_three_languages(tmp_path, ranks):
    expected = {}
    for kernel in KERNELS:
        start = np.random.default_rng(1).uniform(-1, 1, kernel.cells[::-1])
        np.save(tmp_path / f"{kernel.name}.npy", start)
        (tmp_path / f"{kernel.name}.yaml").write_text(case_of(kernel))
        expected[kernel.name] = brute_force(kernel, start)
    output_of(launch(BUILD / "tests/bin/random_kernels", ranks=ranks, cwd=tmp_path))
    output_of(python(Path(__file__).with_name("run_random_kernels.py"), ranks=ranks, cwd=tmp_path))
    for name, values in expected.items():
        assert len(np.unique(values[np.isfinite(values)])) > 0.9 * values.size
        for language in ("yaml", "python", "cpp"):
            found = np.load(tmp_path / f"{name}_{language}.npy")
            assert found.tobytes() == values.tobytes(), (name, language)
