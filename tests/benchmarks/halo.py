"""Times a 2-D halo exchange on 12 emulated nodes of 8 ranks, joined at 50 Mbit/s."""

from functools import partial
from statistics import median

from turns import Setup, Tables, netlab, of_rounds, run, table, take_turns


def measure(setup: Setup) -> Tables:
    rounds = setup.rounds_or(3)
    cluster = netlab(*setup.size((12, 8), (2, 2)), "--rate", "50mbit")

    def milliseconds(*program: object) -> float:
        return 1000 * float(run(*cluster, *program, 4096, setup.size(40, 2)))

    plain, grid = setup.build / "tests/bin/halo_cart", setup.build / "tests/bin/halo_grid"
    preload = f"LD_PRELOAD={setup.build}/lib/libcartwright-reorder.so"
    programs = {
        "`MPI_Cart_create` with `reorder=1`": partial(milliseconds, plain),
        "the same program, with the preload library": partial(milliseconds, "env", preload, plain),
        "Cartwright's grid": partial(milliseconds, grid),
    }
    times = {name: median(values) for name, values in take_turns(programs, rounds).items()}
    rows = [[name, time, next(iter(times.values())) / time] for name, time in times.items()]
    yield "halo", table(of_rounds(rounds), ["program", "ms an exchange", "speed-up"], rows)
