"""Runs benchmarks and prints their tables. `page` also writes them into the manual.

`page` without names redoes all of docs/performance.md. A page holds figures from one machine only.
"""

import argparse
import datetime
import importlib
import re
import sys
import time
from pathlib import Path

from turns import ROOT, Setup, run

# Each is a module whose `measure` yields tables. A table stands between <!-- NAME --> and
# <!-- end -->, where NAME is the module's, or that and a suffix after a dot.
PAGES = {
    "performance.md": [
        "kernels",
        "features",
        "portable",
        "flow",
        "steady",
        "scaling",
        "inputs",
        "comm",
        "views",
        "sites",
        "sparse",
    ],
    "flow_parts.md": ["flow_parts"],
    "solvers.md": ["contrast"],
    "porous.md": ["porous"],
    "equations.md": ["equations"],
    "mapping.md": ["mapping", "halo", "traffic"],
    "balance.md": ["balance"],
    "recording.md": ["recorded", "graphs", "overhead"],
    "files.md": ["snapshots"],
    "clusters.md": ["cluster"],
}
NAMES = [name for names in PAGES.values() for name in names]


def describe_machine(setup: Setup) -> str:
    lines = (line.partition(":") for line in run("lscpu", LC_ALL="C").splitlines())
    cpu = {key.strip(): value.strip() for key, _, value in lines}
    facts = [
        f"{key} {cpu[key]}" for key in ("CPU family", "Model", "L2 cache", "L3 cache") if key in cpu
    ]
    cores = "virtual cores" if "Hypervisor vendor" in cpu else "cores"
    cache = (setup.build / "CMakeCache.txt").read_text()
    compiler = run(re.findall(r"CMAKE_CXX_COMPILER:\w+=(.*)", cache)[0], "--version")
    libraries = run(setup.build / "bin/cartwright-heat", "--version").splitlines()[1:]
    return (
        f"- Hardware: {setup.cores} {cores} of {cpu['Model name']} ({', '.join(facts)}).\n"
        f"- Software: {'; '.join([compiler.splitlines()[0], *libraries])}.\n"
    )


def write(page: Path, marker: str, content: str) -> None:
    """`marker` is a regular expression."""
    pattern = rf"(<!-- {marker} -->\n).*?(<!-- end -->)"
    text, count = re.subn(
        pattern, lambda found: f"{found[1]}{content}\n\n{found[2]}", page.read_text(), flags=re.S
    )
    if count == 0:
        raise SystemExit(f"{page} has no marker <!-- {marker} -->")
    page.write_text(text)


def open_pages(setup: Setup, names: list[str]) -> dict[str, Path]:
    """Where each name's tables go. A page that changes its machine loses its old figures."""
    machine = describe_machine(setup)
    pages: dict[str, Path] = {}
    for file, all_names in PAGES.items():
        if not set(names) & set(all_names):
            continue
        page = (setup.build if setup.tiny else ROOT / "docs") / file
        if not page.exists():
            page.write_text((ROOT / "docs" / file).read_text())
        if machine not in page.read_text():
            if not set(all_names) <= set(names):
                raise SystemExit(
                    f"{page} has figures from another machine than this one:\n{machine}"
                    f"Redo them all with ./dev bench page {' '.join(all_names)}"
                )
            write(page, rf"(?:{'|'.join(all_names)})\S*", "Not measured on this machine.")
        write(page, "machine", f"{machine}- Last measured on {datetime.date.today()}.")
        pages |= dict.fromkeys(all_names, page)
    return pages


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="+", choices=["page", *NAMES])
    parser.add_argument("--build", type=Path, default=ROOT / "build/release")
    parser.add_argument("--threaded-build", type=Path, default=ROOT / "build/openmp")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--rounds", type=int, help="runs for each figure; default: 1 to 3")
    parser.add_argument("--seed", type=int, default=1, help="of the random placements")
    parser.add_argument("--tiny", action="store_true", help="a trial, on pages in the build folder")
    args = parser.parse_args()
    builds = args.build.resolve(), args.threaded_build.resolve()
    setup = Setup(*builds, args.cores, args.rounds, args.seed, args.tiny)
    names = [name for name in args.names if name != "page"] or PAGES["performance.md"]
    pages = open_pages(setup, names) if "page" in args.names else {}

    print(describe_machine(setup), flush=True)
    for name in names:
        start = time.monotonic()
        for marker, table in importlib.import_module(name).measure(setup):
            print(f"## {marker}\n\n{table}\n", flush=True)
            if pages:
                write(pages[name], re.escape(marker), table)
        print(f"{name} took {time.monotonic() - start:.0f} s\n", file=sys.stderr)


if __name__ == "__main__":
    main()
