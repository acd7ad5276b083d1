"""Counts the bytes that a 2-D heat case sends between 12 emulated nodes of 8 ranks.

The counts are the kernel's, from the nodes' network links. Two runs of different length are
subtracted, which takes out the traffic of starting and ending a job.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHORT, LONG = 10, 210
SETTINGS = [
    "domain={size: [1, 1], cells: [2400, 2400]}",
    "probes=null",
    "parallel.dims=[12,8]",
    "output.history_steps=1000",
]


def measure(build: Path, mapping: str, steps: int) -> tuple[int, int]:
    """The bytes on the links, and those that the placement predicts for one step."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(HERE / "netlab"), "--slots", ",".join(["8"] * 12), "--"]
        command += [str(build.resolve() / "bin/cartwright-heat"), "--quiet", "--output", folder]
        command.append(str(HERE.parents[1] / "inputs/cooling_cube.yaml"))
        for setting in [*SETTINGS, f"parallel.mapping={mapping}", f"time.steps={steps}"]:
            command += ["--set", setting]
        result = subprocess.run(command, capture_output=True, text=True)
        counted = re.search(r"inter_node_bytes (\d+)", result.stderr)
        if result.returncode != 0 or counted is None:
            raise SystemExit(result.stderr)
        summary = json.loads(Path(folder, "summary.json").read_text())
        return int(counted[1]), summary["mapping"]["j_sum"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    build = parser.parse_args().build
    print("| mapping | bytes a step, counted | predicted |\n| --- | --- | --- |")
    counted = {}
    for mapping in ("blocked", "best"):
        few, predicted = measure(build, mapping, SHORT)
        many, _ = measure(build, mapping, LONG)
        counted[mapping] = (many - few) / (LONG - SHORT)
        print(f"| {mapping} | {counted[mapping]:.0f} | {predicted} |")
    print(f"\nblocked sends {counted['blocked'] / counted['best']:.2f} times as much as best")


if __name__ == "__main__":
    main()
