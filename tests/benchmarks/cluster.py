"""Simulates a halo exchange with SimGrid's SMPI, for each way of placing the ranks."""

import itertools
import json
import math
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import partitioners
from turns import HERE, Setup, Tables, run, table

PUBLISHED = ["nodecart", "hyperplane", "kdtree", "strips"]
NODES_A_SWITCH = 8


@dataclass(frozen=True)
class Job:
    dims: tuple[int, ...]
    stencil: str
    periodic: bool
    ranks_a_node: int

    @property
    def ranks(self) -> int:
        return math.prod(self.dims)

    @property
    def nodes(self) -> int:
        return self.ranks // self.ranks_a_node

    @property
    def side(self) -> int:
        """Of a rank's block, whose faces then have 131 kB."""
        return {2: 128**2, 3: 128}[len(self.dims)]

    @property
    def most_axes(self) -> int:
        return {"D2Q5": 1, "D2Q9": 2, "D3Q7": 1, "D3Q19": 2, "D3Q27": 3}[self.stencil]

    def edges(self) -> Iterator[tuple[int, int, int]]:
        positions = itertools.product(*map(range, self.dims))
        rank_at = {coords: rank for rank, coords in enumerate(positions)}
        for offset in itertools.product((-1, 0, 1), repeat=len(self.dims)):
            if not 0 < sum(map(abs, offset)) <= self.most_axes:
                continue
            for coords, rank in rank_at.items():
                target = tuple(
                    (at + step) % extent if self.periodic else at + step
                    for at, step, extent in zip(coords, offset, self.dims, strict=True)
                )
                if target in rank_at:
                    yield rank, rank_at[target], 8 * self.side ** offset.count(0)


JOBS = [
    Job((32, 16), "D2Q9", False, 32),
    Job((8, 8, 8), "D3Q19", True, 32),
    Job((48, 32), "D2Q5", True, 48),
    Job((16, 12, 8), "D3Q7", False, 48),
    Job((64, 64), "D2Q5", False, 64),
    Job((16, 16, 16), "D3Q7", True, 64),
    Job((16, 16, 16), "D3Q7", False, 32),
    Job((24, 16, 16), "D3Q7", False, 96),
]


@dataclass(frozen=True)
class Network:
    name: str
    simgrid: str  # the attributes of a cluster
    scotch: str  # the target architecture
    switches: int = 1  # that Slurm would name
    options: tuple[str, ...] = ()  # of cartwright-map


def networks(nodes: int) -> list[Network]:
    switches = nodes // NODES_A_SWITCH
    tree = f"tleaf 2 {switches} 10 {NODES_A_SWITCH} 1"
    x, y, z = {16: (4, 2, 2), 32: (4, 4, 2), 64: (4, 4, 4), 128: (8, 4, 4)}[nodes]
    # SimGrid's dragonfly joins the groups through the routers of one chassis.
    groups = max(2, nodes // 16)
    dragonfly = f"{groups},4;1,1;8,2;{nodes // groups // 8}"
    return [
        Network(
            "fat tree",
            f'topology="FAT_TREE" topo_parameters="2;{NODES_A_SWITCH},{switches};1,4;1,1"',
            tree,
            switches,
            ("--uplinks", "4"),
        ),
        Network(
            "dragonfly",
            f'topology="DRAGONFLY" topo_parameters="{dragonfly}"',
            f"tleaf 2 {groups} 10 {nodes // groups} 1",
            groups,
        ),
        Network(
            "torus",
            f'topology="TORUS" topo_parameters="{x},{y},{z}"',
            f"torus3D {x} {y} {z}",
            options=("--torus", f"{x}x{y}x{z}"),
        ),
    ]


def placed(setup: Setup, job: Job, network: Network, method: str) -> list[int]:
    layout = "/".join([f"{job.nodes // network.switches}x{job.ranks_a_node}"] * network.switches)
    command = [setup.build / "bin/cartwright-map", "--json", "--method", method, "--nodes", layout]
    command += ["--dims", "x".join(map(str, job.dims)), "--stencil", job.stencil]
    command += ["--cells", "x".join(str(extent * job.side) for extent in job.dims)]
    command += ["--periodic", "all" if job.periodic else "none"]
    command += network.options
    return list(json.loads(run(*command))["node_of"])


def simulate(folder: Path, job: Job, network: Network, node_of: list[int]) -> float:
    """The milliseconds of one exchange."""
    (folder / "hosts").write_text("".join(f"n{node}\n" for node in node_of))
    (folder / "platform.xml").write_text(
        '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
        f'<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-{job.nodes - 1}" '
        'speed="1Gf" bw="100Gbps" lat="1us" loopback_bw="5GBps" loopback_lat="0.2us" '
        f"{network.simgrid}/></platform>\n"
    )
    settings = ["smpi/simulate-computation:no", "smpi/privatization:no", "contexts/stack-size:128"]
    command = ["smpirun", "-np", job.ranks, "-platform", folder / "platform.xml"]
    command += ["-hostfile", folder / "hosts", *(f"--cfg={setting}" for setting in settings)]
    command += [folder / "halo", job.side, job.most_axes, int(job.periodic), *job.dims]
    return 1000 * max(map(float, run(*command).split()))


def measure(setup: Setup) -> Tables:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run("smpicc", "-O1", HERE / "halo_simulated.c", "-o", folder / "halo")
        for job in setup.size(JOBS, JOBS[:1]):
            for network in networks(job.nodes):
                methods = ["best", "blocked", *PUBLISHED]
                placements = [placed(setup, job, network, method) for method in methods]
                placements.append(partitioners.scotch(job.ranks, job.edges(), network.scotch))
                ours, launch, *published, scotch = (
                    simulate(folder, job, network, node_of) for node_of in placements
                )
                grid = "x".join(map(str, job.dims)) + ", periodic" * job.periodic
                row = [f"{job.nodes}x{job.ranks_a_node}", grid, job.stencil, network.name, ours]
                rows.append([*row, launch / ours, min(published) / ours, scotch / ours])
                print(*rows[-1], file=sys.stderr)
    head = ["nodes", "grid", "stencil", "network", "`best`, ms"]
    yield "cluster", table("", [*head, "launch order", "published", "Scotch"], rows)
