"""Times the programs of the Debian package beside the native ones, and compares their bits."""

import hashlib
import json
import tempfile
from functools import partial
from pathlib import Path

from turns import ROOT, Setup, Tables, median_ratio, of_rounds, repeated, run, table, take_turns

WIDTHS = ["avx512", "avx2", "sse2"]


def measure(setup: Setup) -> Tables:
    rounds = setup.rounds_or(3)
    histories: dict[str, set[bytes]] = {}

    def speed(program: str, case: str, settings: list[str], width: str | None) -> float:
        build = setup.build.with_name("portable") if width else setup.build
        with tempfile.TemporaryDirectory() as folder:
            command = ["mpirun", "-n", setup.cores, build / "bin" / program, ROOT / "inputs" / case]
            options = ["--quiet", "--output", folder, *repeated("--set", settings)]
            run(*command, *options, CARTWRIGHT_VECTORS=width or "")
            history = Path(folder, "history.csv").read_bytes()
            histories.setdefault(program, set()).add(hashlib.sha256(history).digest())
            if len(histories[program]) > 1:
                raise SystemExit(f"{program} gives other results with {width}")
            return float(json.loads(Path(folder, "summary.json").read_text())["mlups"])

    rows = []
    for program, case, side, steps in [
        ("cartwright-heat", "cooling_cube.yaml", setup.size(300, 32), 96),
        ("cartwright-lbm", "periodic_vortex.yaml", setup.size(160, 16), 30),
    ]:
        settings = [f"domain.cells={[side] * 3}", f"time.steps={steps}"]
        programs = {each: partial(speed, program, case, settings, each) for each in [None, *WIDTHS]}
        speeds = take_turns(programs, rounds)
        ratios = [median_ratio(speeds[width], speeds[None]) for width in WIDTHS]
        rows.append([f"`{program}`, {side}³ cells", *ratios])
    head = ["speed over the native build's", "as chosen", "at most AVX2", "SSE2"]
    yield "portable", table(of_rounds(rounds), head, rows)
