"""Times collectives on 4 emulated sites, beside MPI's and the model's predictions."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

NETLAB = [str(Path(__file__).resolve().parent / "netlab"), "--slots", "2,2,2,2,2,2,2,2"]
NETLAB += ["--rate", "1gbit", "--sites", "4", "--wan-rate", "40mbit"]
LAYOUT = "2x2/2x2/2x2/2x2"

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


def run(*command: object) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        raise SystemExit(result.stderr)
    return result


def milliseconds(*command: object) -> dict[str, float]:
    entries = json.loads(run(*command, "--json").stdout)
    return {entry["variant"]: entry["microseconds"] / 1000 for entry in entries}


def bytes_between_sites(*command: object) -> int:
    return int(re.findall(r"inter_site_bytes (\d+)", run(*command).stderr)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--repeat", type=int, default=9)
    args = parser.parse_args()
    program = args.build.resolve() / "bin/cartwright-bench"
    declared = [*NETLAB, "--", "env", f"CARTWRIGHT_NODES={LAYOUT}", program]
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "sites.profile")
        report = run(*NETLAB, "--", program, "plogp", "--output", profile).stdout
        print(*re.findall(r"^(?:plogp|level|  site).*", report, re.MULTILINE), "", sep="\n")
        print("| call | auto, ms | mpi, ms | speed-up | predicted, ms | bytes over the least |")
        print("| --- | --- | --- | --- | --- | --- |")
        for name, kibibytes, blocks in CALLS:
            call = [name, "--bytes", 1024 * kibibytes, "--variant", "auto"]
            times = milliseconds(*declared, *call, "--variant", "mpi", "--repeat", args.repeat)
            predicted = milliseconds(program, *call, "--predict", LAYOUT, "--profile", profile)
            few, many = (bytes_between_sites(*declared, *call, "--repeat", n) for n in (1, 6))
            print(
                f"| `{name}`, {kibibytes} KiB | {times['auto']:.1f} | {times['mpi']:.1f} "
                f"| {times['mpi'] / times['auto']:.2f} | {predicted['auto']:.1f} "
                f"| {(many - few) / (5 * 1024 * kibibytes * blocks):.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
