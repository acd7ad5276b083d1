"""pip installs the last commit from its git URL. It compiles the library again."""

import os
import subprocess
import sys
from pathlib import Path

from scripts import ROOT
from tutorial import check_tutorial


def test_pip_installs_only_the_package(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv = Path(os.environ.get("CARTWRIGHT_VENV", tmp_path / "venv"))
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [venv / "bin/python", "-m", "pip"]
    head = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
    wanted = [f"git+{ROOT.as_uri()}@{head}", "matplotlib", "mpi4py"]
    subprocess.run([*pip, "install", *wanted], check=True, timeout=3000)

    listing = subprocess.check_output([*pip, "show", "--files", "cartwright"], text=True)
    files = listing.partition("Files:")[2].split()
    assert {"cartwright/py.typed", "cartwright/_core.pyi"} <= set(files)
    assert all(name.startswith(("cartwright/", "cartwright-")) for name in files)
    check_tutorial(venv / "bin/python", tmp_path)
