"""Times Cartwright's communication beside plain MPI, with cartwright-bench."""

from collections.abc import Sequence
from functools import partial
from statistics import median

from turns import Setup, Tables, microseconds, of_rounds, repeated, table

COLLECTIVES = ["bcast", "reduce", "allreduce", "scan", "scatter", "gather", "allgather", "alltoall"]
SPARSE = ["personalized", "non-blocking", "locality-personalized", "locality-non-blocking"]
OVER_MPI = [("auto", "mpi")]


def ratios(
    setup: Setup,
    sizes: Sequence[int],
    call: str,
    pairs: list[tuple[str, str]] = OVER_MPI,
    **env: str,
) -> list[list[float]]:
    """For each pair of variants and each size, the first one's time over the second one's."""
    option = "--cells" if call.startswith(("halo", "heat")) else "--bytes"
    command = [*setup.mpirun("bin/cartwright-bench"), *call.split(), *repeated(option, sizes)]
    command += repeated("--variant", sorted({name for pair in pairs for name in pair}))
    command += setup.size([], ["--repeat", 1])
    jobs = [microseconds(*command, **env) for _ in range(setup.rounds_or(1))]
    # A job's variants took turns, so its ratios are steadier than its times.
    return [
        [median(times[above] / times[below] for times in size) for size in zip(*jobs, strict=True)]
        for above, below in pairs
    ]


def worst(rows: list[list[float]]) -> list[float]:
    return [max(column) for column in zip(*rows, strict=True)]


def measure(setup: Setup) -> Tables:
    def sized(unit: str, sizes: Sequence[int], rows: dict[str, list[float]]) -> str:
        filled = [[name, *row, *[""] * (len(sizes) - len(row))] for name, row in rows.items()]
        return table(of_rounds(setup.rounds_or(1)), [unit, *(f"{n:,}" for n in sizes)], filled)

    doubles = [64, 256, 1024, 4096, 32768, 262144]
    pingpong = partial(ratios, setup, [8 * count for count in doubles])
    contiguous = [pingpong(f"pingpong --dimension {n}")[0] for n in (1, 2, 3)]
    rows = {"contiguous, the worst of 1 to 3 axes": worst(contiguous)}
    for n, name in enumerate(["a matrix column", "a matrix's interior", "a cube's interior"], 1):
        rows[name] = pingpong(f"pingpong --strided --dimension {n}")[0]
    yield "comm.pingpong", sized("doubles", doubles, rows)

    sizes = [8, 16, 32, 64]
    yield "comm.heat", sized("cells a side", sizes, {"a step": ratios(setup, sizes, "heat")[0]})

    sizes = [8, 64, 512, 4096, 1 << 20]
    rows = {f"`{name}`": ratios(setup, sizes, name)[0] for name in COLLECTIVES}
    yield "comm.collectives", sized("bytes a block", sizes, rows)

    sizes, rows = [4, 256, 4096, 16384, 131072], {}
    for axes, radius, columns in [(3, 1, 5), (5, 1, 5), (5, 2, 3)]:
        call = f"neighbor-alltoall --dimension {axes} --stencil moore:{radius}"
        pairs = [("mpi", "auto"), ("mpi", "persistent")]
        name = f"{axes} axes, radius {radius}"
        rows[name], rows[f"{name}, persistent"] = ratios(setup, sizes[:columns], call, pairs)
    yield "comm.neighbors", sized("bytes a block", sizes, rows)

    sizes = [16, 64, 128]
    rivals = {
        "than `MPI_Neighbor_alltoallw` with subarray types": ("mpi", "auto"),
        "the same, when Cartwright does not use shared memory": ("mpi", "messages"),
        "than packing by hand": ("packed", "auto"),
    }
    halo = ratios(setup, sizes, "halo --stencil D3Q27", list(rivals.values()))
    yield "comm.halo", sized("cells a side", sizes, dict(zip(rivals, halo, strict=True)))

    sizes = [8, 1024, 16384, 1 << 20]
    sparse = ratios(setup, sizes, "sparse", [("auto", name) for name in SPARSE])
    rows = {
        "a sparse exchange by `auto`, over the best of the four algorithms": worst(sparse),
        "a call on a group's member, over a round trip of MPI": ratios(setup, sizes, "group")[0],
    }
    for name in ("bcast", "allreduce", "alltoall"):
        serving = ratios(setup, sizes, name, CARTWRIGHT_SERVING="1")[0]
        rows[f"`{name}` in a program with groups, over MPI's"] = serving
    yield "comm.groups", sized("bytes", sizes, rows)
