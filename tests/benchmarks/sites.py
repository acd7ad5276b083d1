"""Times collectives on 4 emulated sites, beside MPI's and the model's predictions."""

import re
import tempfile
from pathlib import Path

from turns import Setup, Tables, finished, microseconds, netlab, run, table

# A collective, its block in KiB, and the fewest blocks that must cross between the sites.
CALLS = [
    ("bcast", 1024, 3),
    ("reduce", 1024, 3),
    ("allgather", 64, 48),
    ("scatter", 64, 12),
    ("gather", 64, 12),
    ("allreduce", 64, 6),
    ("allreduce", 1024, 6),
]


def bytes_between_sites(*command: object) -> int:
    return int(re.findall(r"inter_site_bytes (\d+)", finished(*command).stderr)[0])


def measure(setup: Setup) -> Tables:
    nodes, ranks, layout, rate = setup.size((8, 2, "2x2", "40mbit"), (4, 1, "1x1", "1gbit"))
    layout = "/".join([layout] * 4)
    cluster = netlab(nodes, ranks, "--rate", "1gbit", "--sites", 4, "--wan-rate", rate)
    program = setup.build / "bin/cartwright-bench"
    declared = [*cluster, "env", f"CARTWRIGHT_NODES={layout}", program]
    repeats = setup.rounds_or(3)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "sites.profile")
        report = run(*cluster, program, "plogp", "--output", profile)
        for name, kibibytes, blocks in setup.size(CALLS, CALLS[:1]):
            call = [name, "--bytes", 1024 * kibibytes, "--variant", "auto"]
            [times] = microseconds(*declared, *call, "--variant", "mpi", "--repeat", repeats)
            [predicted] = microseconds(program, *call, "--predict", layout, "--profile", profile)
            few, many = (bytes_between_sites(*declared, *call, "--repeat", n) for n in (1, 6))
            auto, mpi = times["auto"] / 1000, times["mpi"] / 1000
            excess = (many - few) / (5 * 1024 * kibibytes * blocks)
            title = f"`{name}`, {kibibytes} KiB"
            rows.append([title, auto, mpi, mpi / auto, predicted["auto"] / 1000, excess])
    head = ["call", "auto, ms", "mpi, ms", "speed-up", "predicted, ms", "bytes over the least"]
    found = "\n".join(re.findall(r"^(?:plogp|level|  site).*", report, re.MULTILINE))
    caption = f"What `plogp` found:\n\n```text\n{found}\n```\n\nMedians of {repeats} calls."
    yield "sites", table(caption, head, rows)
