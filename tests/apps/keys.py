"""Writes the schema and the manual's tables of keys from the programs' own declarations.

Usage: keys.py BUILD
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ("heat", "lbm", "stencil")
TABLE = re.compile(r"^\| key \| takes \|.*\n(\|.*\n)*", re.MULTILINE)


def compact(value: object, indent: str = "") -> str:
    """JSON in which only what is long is spread over lines."""
    text = json.dumps(value, ensure_ascii=False)
    inner = indent + " "
    if len(text) > 300 and isinstance(value, dict):
        entries = [f'{inner}"{key}": {compact(each, inner)}' for key, each in value.items()]
        return "{\n" + ",\n".join(entries) + "}"
    if len(text) > 300 and isinstance(value, list):
        return "[" + ", ".join(compact(each, indent) for each in value) + "]"
    return text


def files(build: Path) -> dict[Path, str]:
    """What each file should hold."""

    def ask(program: str, option: str) -> str:
        return subprocess.check_output([build / f"bin/cartwright-{program}", option], text=True)

    cases = [json.loads(ask(program, "--schema")) for program in PROGRAMS]
    schema = {"$schema": cases[0]["$schema"], "anyOf": cases, "definitions": {}}
    for case in cases:
        del case["$schema"]
        schema["definitions"] |= case.pop("definitions")
    wanted = {ROOT / "inputs/case.schema.json": compact(schema) + "\n"}

    heat, flow, stencil = (re.findall(r"\|.*\n", ask(program, "--keys")) for program in PROGRAMS)
    shapes = [row for row in heat if row.startswith("| `SHAPE.")]
    pages = {
        "heat": [row for row in heat[2:] if not row.startswith("| `SHAPE")],
        "flow": [row for row in flow if row not in heat],
        "equations": [row for row in stencil if row not in heat],
        "shapes": [row.replace("SHAPE.", "") for row in shapes],
    }
    for name, rows in pages.items():
        page = ROOT / f"docs/{name}.md"
        before, _, after = TABLE.split(page.read_text())
        wanted[page] = before + "".join(heat[:2] + rows) + after
    return wanted


if __name__ == "__main__":
    for path, text in files(Path(sys.argv[1])).items():
        path.write_text(text)
