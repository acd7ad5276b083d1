"""Times sparse exchanges on 8 emulated nodes of 8 ranks."""

import argparse
import statistics
from pathlib import Path

from sites import milliseconds

NETLAB = [Path(__file__).resolve().parent / "netlab", "--slots", "8,8,8,8,8,8,8,8"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="jobs for each figure")
    args = parser.parse_args()
    program = [args.build.resolve() / "bin/cartwright-bench", "sparse", "--repeat", 15]
    print("| partners | bytes | variant | ms | non-blocking over it |")
    print("| --- | --- | --- | --- | --- |")
    for partners, size in [(32, 8), (4, 8), (32, 16384)]:
        command = [*NETLAB, "--", *program, "--partners", partners, "--bytes", size]
        jobs = [milliseconds(*command) for _ in range(args.rounds)]
        for variant in jobs[0]:
            time = statistics.median(job[variant] for job in jobs)
            gain = statistics.median(job["non-blocking"] / job[variant] for job in jobs)
            print(f"| {partners} | {size} | {variant} | {time:.2f} | {gain:.2f} |", flush=True)


if __name__ == "__main__":
    main()
