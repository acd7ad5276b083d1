"""Times the reading of large inputs, and of ones ten times as large."""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from turns import hardware, take_turns

CASE = """\
domain: {size: [1, 1, 1], cells: [32, 32, 32]}
time: {steps: 0}
materials:
  - {conductivity: 1, density: 1, heat_capacity: 1}
"""


def probes(_: Path, count: int) -> str:
    return "probes:\n" + "".join(f"  p{i}: [0.5, 0.5, {i / count:.5f}]\n" for i in range(count))


def expression(_: Path, characters: int) -> str:
    return f"source: {'sin(x)+y*' * (characters // 9)}1\n"


def torus(folder: Path, triangles: int) -> str:
    side = round((triangles / 2) ** 0.5)
    u, v = np.meshgrid(*[np.arange(side) * 2 * np.pi / side] * 2, indexing="ij")
    radius = 0.3 + 0.1 * np.cos(v)
    a = 0.5 + np.stack([radius * np.cos(u), radius * np.sin(u), 0.1 * np.sin(v)], axis=-1)
    b, c, d = (np.roll(a, shift, axis=(0, 1)) for shift in [(-1, 0), (-1, -1), (0, -1)])
    records = np.zeros(2 * side**2, [("normal", "3<f4"), ("corners", "9<f4"), ("unused", "<u2")])
    records["corners"] = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 9)
    path = folder / f"{triangles}.stl"
    path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
    shape = f"{{stl: {{file: {path.name}}}}}"
    return f"  - {{conductivity: 2, density: 1, heat_capacity: 1, shape: {shape}}}\n"


INPUTS: dict[str, tuple[Callable[[Path, int], str], int]] = {
    "probes": (probes, 1900),
    "characters in an expression": (expression, 990),
    "triangles": (torus, 500_000),
}


def measure(program: Path, case: Path) -> tuple[float, float]:
    """Seconds and peak MB."""
    command = ["/usr/bin/time", "-f", "%e %M", str(program), str(case), "--overwrite", "--output"]
    result = subprocess.run([*command, case.parent / "out"], capture_output=True, check=True)
    seconds, kilobytes = result.stderr.split()[-2:]
    return float(seconds), float(kilobytes) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        texts = {"a small case": ""}
        for name, (make, size) in INPUTS.items():
            texts |= {f"{count:,} {name}": make(folder, count) for count in (size, 10 * size)}
        for index, (name, text) in enumerate(texts.items()):
            case = folder / f"{index}.yaml"
            case.write_text(CASE + text)
            runs[name] = partial(measure, args.build / "bin/cartwright-heat", case)
        results = take_turns(runs, args.rounds)
    print(f"{hardware(args.build, 1)}\n\n| input | seconds | peak MB |\n| --- | --- | --- |")
    for name, values in results.items():
        seconds, peak = (statistics.median(column) for column in zip(*values, strict=True))
        print(f"| {name} | {seconds:.2f} | {peak:.0f} |")


if __name__ == "__main__":
    main()
