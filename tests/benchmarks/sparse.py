"""Times sparse exchanges on 8 emulated nodes of 8 ranks."""

from statistics import median

from turns import Setup, Tables, microseconds, netlab, of_rounds, table

PARTNERS_AND_BYTES = [(32, 8), (4, 8), (32, 16384)]


def measure(setup: Setup) -> Tables:
    rounds = setup.rounds_or(1)
    program = [*netlab(*setup.size((8, 8), (2, 1))), setup.build / "bin/cartwright-bench", "sparse"]
    columns = []
    for partners, size in PARTNERS_AND_BYTES:
        options = ["--partners", setup.size(partners, 1), "--bytes", size, "--repeat", 7]
        jobs = [microseconds(*program, *options)[0] for _ in range(rounds)]
        columns.append({name: median(job[name] for job in jobs) / 1000 for name in jobs[0]})
    head = ["random partners, and bytes for each", *(f"{n}, {b:,}" for n, b in PARTNERS_AND_BYTES)]
    rows = [[f"`{name}`", *(column[name] for column in columns)] for name in columns[0]]
    yield "sparse", table(f"Milliseconds. {of_rounds(rounds)}", head, rows)
