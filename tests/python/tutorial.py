"""Runs the tutorial's examples, and checks what they print."""

import re

import pytest
from scripts import ROOT, launch, output_of

EXAMPLES = ROOT / "apps/python/examples"

# All run in one job, since starting it takes longer than they do.
SCRIPT = f"""
import pathlib, runpy
for path in sorted(pathlib.Path({str(EXAMPLES)!r}).glob("*.py")):
    runpy.run_path(str(path))
"""


def check_tutorial(interpreter, folder, env=None):
    printed = []
    for ranks in (1, 3):
        cwd = folder / str(ranks)
        cwd.mkdir()
        printed.append(output_of(launch(interpreter, "-c", SCRIPT, ranks=ranks, cwd=cwd, env=env)))
    assert printed[0] == printed[1]
    for name in ("u.png", "pattern.png", "sweep.png"):
        assert (folder / "1" / name).read_bytes() == (folder / "3" / name).read_bytes()

    def figure(before):
        return float(re.search(rf"{before} ([-+.e\d]+)", printed[0])[1])

    assert figure("the edge has") == pytest.approx(18.254, rel=0.01)  # NAFEMS T4
    assert figure("error") == pytest.approx(3.1416**2 / 12 / 64**2, rel=0.01)
    assert figure("phases") == pytest.approx(-1, abs=0.1)
    assert figure("v is at most") > 0.2  # the pattern has not died out
