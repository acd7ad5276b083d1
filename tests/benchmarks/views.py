"""Times halo exchanges on users' Views beside one on the library's own field."""

from turns import Setup, Tables, run, table

KINDS = [
    "`LayoutLeft`",
    "`LayoutLeft`, with 3 layers of ghosts",
    '`LayoutRight`, indices `"zyx"`',
    '`LayoutRight`, indices `"xyz"`, cut across x',
]


def measure(setup: Setup) -> Tables:
    sides = setup.size([16, 64, 126, 200], [8])
    columns = [run(*setup.mpirun("tests/bin/own_halo"), side).split() for side in sides]
    rows = [[kind, *map(float, ratios)] for kind, *ratios in zip(KINDS, *columns, strict=True)]
    yield "views", table("Medians of 41 rounds.", ["cells a side", *sides], rows)
