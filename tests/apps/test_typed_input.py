"""A case as people save or type it gives the result of the clean one."""

import shutil
import subprocess

import pytest
from jobs import results
from programs import BLOCK, heat

MERGED = BLOCK.replace("- {conductivity: 2,", "- &first {conductivity: 2,").replace(
    "- conductivity: 30", "- <<: *first\n    conductivity: 30"
)

VARIANTS = {
    "crlf": BLOCK.replace("\n", "\r\n").encode(),
    "cr": BLOCK.replace("\n", "\r").encode(),
    "byte-order mark": BLOCK.encode("utf-8-sig"),
    "utf-16": BLOCK.encode("utf-16"),
    "utf-16 without a mark": BLOCK.encode("utf-16-be"),
    "tabs between words": BLOCK.replace(": ", ":\t").replace("]\n", "]\t\n").encode(),
    "no-break spaces": BLOCK.replace(" ", "\u00a0").encode(),
    "digit groups": BLOCK.replace("37", "3_7").encode(),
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


def test_a_latin_1_name_comes_out_in_utf_8(block, tmp_path):
    block.write_bytes(BLOCK.replace("inside", "Düse").encode("latin-1"))
    assert "Düse" in heat(block, tmp_path / "run")["probes"]
    assert "Düse" in (tmp_path / "run/history.csv").read_text("utf-8")


def test_a_locale_with_decimal_commas(case, tmp_path):
    if not shutil.which("localedef"):
        pytest.skip("no locale can be made here")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de"], check=True)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    case.run(tmp_path / "plain", "checkpoint={}")
    case.run(tmp_path / "german", "checkpoint={}", ranks=2, env=german)
    assert results(tmp_path / "german") == results(tmp_path / "plain")
