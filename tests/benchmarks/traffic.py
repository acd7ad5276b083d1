"""Counts the bytes that a 2-D heat case sends between 12 emulated nodes of 8 ranks.

The counts are the kernel's, from the nodes' network links. Two runs of different length are
subtracted, which takes out the traffic of starting and ending a job.
"""

import re

from turns import Setup, Tables, netlab, solve, table

SHORT, LONG = 10, 210


def measure(setup: Setup) -> Tables:
    nodes, ranks, side = setup.size((12, 8, 2400), (2, 2, 64))
    case = ["cooling_cube.yaml", f"domain={{size: [1, 1], cells: {[side] * 2}}}", "probes=null"]
    case += [f"parallel.dims={[nodes, ranks]}", "output.history_steps=1000"]
    rows = []
    for mapping in ("blocked", "best"):
        counted = []
        for steps in (SHORT, LONG):
            settings = [*case, f"parallel.mapping={mapping}", f"time.steps={steps}"]
            summary = solve(netlab(nodes, ranks), setup.build / "bin/cartwright-heat", *settings)
            counted.append(int(re.findall(r"inter_node_bytes (\d+)", summary["stderr"])[0]))
        a_step = (counted[1] - counted[0]) / (LONG - SHORT)
        rows.append([f"`{mapping}`", a_step, summary["mapping"]["j_sum"]])
    head = ["mapping", "bytes a step between nodes", "predicted, without headers"]
    yield "traffic", table("", head, rows)
