"""A case as people save or type it gives the result of the clean one."""

import pytest
from programs import BLOCK, heat

MERGED = BLOCK.replace("- {conductivity: 2,", "- &first {conductivity: 2,").replace(
    "- conductivity: 30", "- <<: *first\n    conductivity: 30"
)

VARIANTS = {
    "crlf": BLOCK.replace("\n", "\r\n").encode(),
    "cr": BLOCK.replace("\n", "\r").encode(),
    "byte-order mark": BLOCK.encode("utf-8-sig"),
    "utf-16": BLOCK.encode("utf-16"),
    "latin-1 comment": ("# 20 °C\n" + BLOCK).encode("latin-1"),
    "document markers": f"---\n{BLOCK}...\n".encode(),
    "letter case": BLOCK.replace("domain", "Domain")
    .replace("x_min", "X_MIN")
    .replace("[z]", "[Z]")
    .encode(),
    "numbers": BLOCK.replace("[13, 10, 9]", "['13', 1e1, 9.0]").replace("1.5", "+15E-1").encode(),
    "merge key": MERGED.encode(),
    "empty section": (BLOCK + "output:\n").encode(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant(block, tmp_path, name):
    clean = heat(block, tmp_path / "clean")
    case = tmp_path / "mes données: (1).yaml"
    case.write_bytes(VARIANTS[name])
    typed = heat(case, tmp_path / "résultats: du jour")
    assert (typed["probes"], typed["faces"]) == (clean["probes"], clean["faces"])


def test_set_equals_editing_the_file(block, tmp_path):
    edits = ["materials[1].density=7", "materials.0.CONDUCTIVITY=3", "probes.corner=null"]
    overridden = heat(block, tmp_path / "set", *edits)
    text = BLOCK.replace("density: 2", "density: 7").replace("conductivity: 2", "conductivity: 3")
    block.write_text(text[: text.index("  corner")])
    assert heat(block, tmp_path / "edited")["probes"] == overridden["probes"]
