"""Times a 2-D halo exchange on 12 emulated nodes of 8 ranks, joined at 50 Mbit/s."""

import argparse
import statistics
import subprocess
from pathlib import Path

NETLAB = [str(Path(__file__).resolve().parent / "netlab"), "--slots", ",".join(["8"] * 12)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--doubles", default="4096", help="in each message")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    build = args.build.resolve()
    plain = str(build / "tests/bin/halo_cart")
    programs = {
        "MPI_Cart_create, reorder=1": [plain],
        "the same, preloaded": ["env", f"LD_PRELOAD={build}/lib/libcartwright-reorder.so", plain],
        "Cartwright's grid": [str(build / "tests/bin/halo_grid")],
    }
    seconds: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(args.rounds):
        for name, program in programs.items():
            command = [*NETLAB, "--rate", "50mbit", "--", *program, args.doubles, "40"]
            result = subprocess.run(command, capture_output=True, text=True)
            if result.returncode != 0:
                raise SystemExit(result.stderr)
            seconds[name].append(float(result.stdout))

    medians = {name: statistics.median(values) for name, values in seconds.items()}
    print("| program | ms an exchange | speed-up |\n| --- | --- | --- |")
    for name, median in medians.items():
        print(f"| {name} | {1000 * median:.1f} | {next(iter(medians.values())) / median:.2f} |")


if __name__ == "__main__":
    main()
