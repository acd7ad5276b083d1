"""Compares the flow program with closed forms and published results, and plots them."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from runs import Runner
from studies import STUDIES
from study import Study


def plot(studies: list[Study], path: Path) -> None:
    rows = (len(studies) + 1) // 2
    figure = Figure(figsize=(10, 3.3 * rows), layout="constrained")
    for index, study in enumerate(studies):
        panel = figure.add_subplot(rows, 2, index + 1, title=study.title)
        panel.set(xlabel=study.axes[0], ylabel=study.axes[1])
        panel.set(xscale=study.scales[0], yscale=study.scales[1])
        lines = {}
        for curve in study.curves:
            style: dict[str, Any] = {
                "color": "k",
                "marker": "o",
                "fillstyle": "none",
                "linestyle": "",
            }
            if not curve.is_reference:
                style = {"marker": "." if len(curve.x) < 10 else ""}
            (lines[curve.label],) = panel.plot(curve.x, curve.y, **style)
        panel.legend(lines.values(), lines.keys(), fontsize="small")
    figure.savefig(path, dpi=90)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--study", action="append", choices=STUDIES, help="default: all")
    parser.add_argument("--coarse", action="store_true", help="as in the tests")
    parser.add_argument("--ranks", type=int, default=0, help="default: one a core")
    parser.add_argument("--plot", type=Path, default=Path("output/validation.png"))
    args = parser.parse_args()

    print("| case | Cartwright | must lie in | |\n| --- | --- | --- | --- |")
    start, studies = time.monotonic(), []
    for name in args.study or STUDIES:
        with tempfile.TemporaryDirectory() as scratch:
            run = Runner(args.build, Path(scratch), args.ranks or cores(), timeout=4 * 3600)
            studies.append(STUDIES[name](run, not args.coarse))
        for check in studies[-1].checks:
            print(
                f"| {check.name} | {check.value:.5g} | {check.low:.4g} to {check.high:.4g} "
                f"| {'holds' if check.holds() else 'FAILS'} |",
                flush=True,
            )
    args.plot.parent.mkdir(parents=True, exist_ok=True)
    plot(studies, args.plot)
    print(f"\n{(time.monotonic() - start) / 60:.1f} minutes; the plots are in {args.plot}")
    return 0 if all(check.holds() for study in studies for check in study.checks) else 1


def cores() -> int:
    """The physical ones, which Open MPI fills. The small cases suit 8 at most."""
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    siblings = {Path(topology.format(cpu)).read_text() for cpu in os.sched_getaffinity(0)}
    return min(len(siblings), 8)


if __name__ == "__main__":
    raise SystemExit(main())
