"""Records LAMMPS on 12 emulated nodes of 8 ranks, and launches it again from our file.

The bytes between the nodes are the kernel's. Two runs of different length are subtracted, which
takes out the traffic of starting and ending a job.
"""

import re
import tempfile
from pathlib import Path

from turns import HERE, Setup, Tables, finished, netlab, run, table

SHORT, LONG = 10, 50
# Each has the box in lattice cells, and the process grid.
MELTS = {
    "cubic subdomains": ("20 20 30", "4 4 6"),
    "flat subdomains": ("12 48 72", "4 4 6"),
    "flat across the first axis": ("36 48 48", "12 4 2"),
    "a thin film": ("60 40 4", "12 8 1"),
}


def lammps(box: str, grid: str, steps: int, tiled: bool = False) -> list[object]:
    variables = {"steps": steps, "tiled": int(tiled)}
    variables |= dict(zip(["nx", "ny", "nz"], map(int, box.split()), strict=True))
    variables |= dict(zip(["px", "py", "pz"], map(int, grid.split()), strict=True))
    words = [word for name, value in variables.items() for word in ("-var", name, value)]
    return ["lmp", "-in", HERE / "melt.lammps", "-log", "none", *words]


def preloaded(setup: Setup, *settings: str) -> list[object]:
    return ["env", f"LD_PRELOAD={setup.build}/lib/libcartwright-reorder.so", *settings]


def between_nodes(*command: object) -> int:
    return int(re.findall(r"inter_node_bytes (\d+)", finished(*command).stderr)[0])


def lammps_rows(setup: Setup, folder: Path) -> list[list[object]]:
    nodes, each = setup.size((12, 8), (2, 2))
    record, ranks = folder / "record", folder / "ranks"
    (folder / "hosts").write_text("".join(f"node{node}\n" for node in range(nodes)))
    rows: list[list[object]] = []
    for name, (box, grid) in setup.size(MELTS, {"small": ("8 8 8", "2 2 1")}).items():
        recording = preloaded(setup, f"CARTWRIGHT_RECORD={record}")
        run(*netlab(nodes, each), *recording, *lammps(box, grid, SHORT))
        placing = [setup.build / "bin/cartwright-map", "--traffic", record]
        placing += ["--nodes", f"{nodes}x{each}"]
        predicted = re.findall(r"(\d+% less|the same)", run(*placing))[0]
        exported = run(*placing, "--export", "openmpi", "--hosts", folder / "hosts")
        # The emulated nodes have fewer cores than ranks.
        ranks.write_text(re.sub(r"slot=\d+", f"slot=0-{setup.cores - 1}", exported))
        a_step = []
        for cluster in netlab(nodes, each), netlab(nodes, each, "--mpirun", f"--rankfile {ranks}"):
            short, long = (between_nodes(*cluster, *lammps(box, grid, n)) for n in (SHORT, LONG))
            a_step.append((long - short) / (LONG - SHORT) / 1e6)
        saved = f"{1 - a_step[1] / a_step[0]:.0%} less"
        rows.append(
            [name, box.replace(" ", "x"), grid.replace(" ", "x"), *a_step, saved, predicted]
        )
    return rows


def halo_rows(setup: Setup) -> list[list[object]]:
    cluster = netlab(*setup.size((12, 8), (2, 2)))
    programs = {"C": "halo_cart", "Fortran, `mpif.h`": "plain_halo_mpif_h"}
    programs |= {f"Fortran, `use {name}`": f"plain_halo_{name}" for name in ("mpi", "mpi_f08")}
    rows: list[list[object]] = []
    for name, program in programs.items():
        an_exchange = []
        for library in [], preloaded(setup):
            command = [*cluster, *library, setup.build / "tests/bin" / program, 4096]
            short, long = (between_nodes(*command, repeats) for repeats in (SHORT, LONG))
            an_exchange.append((long - short) / (LONG - SHORT) / 1e6)
        rows.append([name, *an_exchange, f"{1 - an_exchange[1] / an_exchange[0]:.0%} less"])
    return rows


def measure(setup: Setup) -> Tables:
    with tempfile.TemporaryDirectory() as folder:
        head = ["case", "lattice cells", "process grid", "MB a step", "from our file", "measured"]
        yield "recorded", table("", [*head, "predicted"], lammps_rows(setup, Path(folder)))
    head = ["program", "MB an exchange", "with the library", "measured"]
    yield "recorded.fortran", table("", head, halo_rows(setup))
