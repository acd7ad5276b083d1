"""Times programs with and without recording, on the cores of this machine."""

import re
import tempfile
from collections.abc import Callable
from functools import partial
from statistics import median

from recorded import lammps, preloaded
from turns import Setup, Tables, median_ratio, of_rounds, run, table, take_turns


def measure(setup: Setup) -> Tables:
    rounds, scale = setup.rounds_or(21), setup.size(1000, 1)
    halo = setup.build / "tests/bin/halo_cart"

    def loop_time(output: str) -> float:
        return float(re.findall(r"Loop time of (\S+)", output)[0]) / scale

    programs: dict[str, tuple[list[object], Callable[[str], float]]] = {
        "LAMMPS, 864 atoms": (lammps("6 6 6", f"{setup.cores} 1 1", scale), loop_time),
        "halo exchanges of 32 kB and nothing else": ([halo, 4096, 40 * scale], float),
        "halo exchanges of 8 bytes and nothing else": ([halo, 1, 400 * scale], float),
    }

    def microseconds(name: str, *library: object) -> float:
        program, seconds = programs[name]
        return 1e6 * seconds(run("mpirun", "-n", setup.cores, *library, *program))

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        recording = preloaded(setup, f"CARTWRIGHT_RECORD={folder}/record")
        for name in programs:
            plain = partial(microseconds, name)
            times = take_turns({"plain": plain, "recorded": partial(plain, *recording)}, rounds)
            added = median_ratio(times["recorded"], times["plain"]) - 1
            rows.append([name, median(times["plain"]), f"{added:.1%}"])
    yield "overhead", table(of_rounds(rounds), ["program", "µs a step", "recording adds"], rows)
