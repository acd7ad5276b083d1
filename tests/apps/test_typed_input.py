"""A case as people save or type it gives the result of the clean one."""

import shutil
import subprocess

import pytest
import yaml
from jobs import results
from programs import BLOCK, heat, launch, lbm, only_message, settings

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
    "unicode minus": BLOCK.replace("-3", "\u22123").replace("-2.", "\u20132.").encode(),
    "constant formulas": BLOCK.replace("30", "0.3*10^2")
    .replace("[13, 10, 9]", "[13, '\u2212min(\u221210, 0)', 0.009/0.001]")
    .replace("0.35", "0.7/2")
    .encode(),
    "standard tags": BLOCK.replace("37", "!!int '37'").replace("1.5", "!!float 1.5").encode(),
    "folded": BLOCK.replace('"50*cos(x + 100*t)"', ">\n  50\n  * cos(x + 100*t)").encode(),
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


def test_an_insulated_face_is_one_without_a_condition(block, duct, tmp_path):
    faces = "x_min: {temperature: 1}, x_max: {flux: 2}"
    named = f"boundaries={{{faces}, y_min: Insulated, default: insulated}}"
    plain = heat(block, tmp_path / "plain", f"boundaries={{{faces}}}")
    assert heat(block, tmp_path / "named", named)["probes"] == plain["probes"]
    plain = lbm(duct, tmp_path / "plain flow", "thermal.boundaries.y_min=null")
    named = lbm(duct, tmp_path / "named flow", "thermal.boundaries.y_min=insulated")
    for name, probe in plain["probes"].items():
        assert named["probes"][name]["temperature"] == pytest.approx(probe["temperature"], 1e-12)


TAG = "takes a leading '!' for a tag"
# A key, its value, and a part of the message.
MISTAKES = [
    ("source", "! (x < 0.2)", TAG),
    ("source", "!(x<0.2)", TAG),
    ("source", "!(x > 0.2)", TAG),
    ("source", "!x", TAG),
    ("source", "&heater ! (x < 0.2)", TAG),
    ("source", "!!x 5", TAG),
    ("initial", "{temperature: ! (x < 0.2)}", TAG),
    ("initial", "{temperature: max(x, 1)}", "cuts the formula after 'max(x'"),
    ("probes", "{a: [max(1, 2), 2.5]}", "cuts the formula after 'max(1'"),
    ("probes", "{a: [1, 2, - 3]}", "space after a minus"),
    ("source", "- 5", "space after a minus"),
    ("source", "|x - 1|", "write abs(x)"),
    ("source", '"5" + 2', "quotes"),
    ("source", "2 W/cm³", "2 W/cm³ has a unit"),
    ("source", "5 kW/m^3", "write 5000 (for W/m^3)"),
    ("source", "if(x < 1.5cm, 1, 0)", "write 0.015 (for m)"),
    ("time", "{end: 2 min}", "write 120 (for s)"),
    ("time", "{end: 2*t}", "a formula without x, y, z and t"),
    ("time", "{end: 2*(3}", "expected ')'"),
    ("time", "{steps: 7/2}", "a whole number"),
    ("probes", "{a: [10 mm, 2, -3]}", "10 mm has a unit, which a case leaves out"),
    ("probes", "{a: [1, 2, \u22123000 \u00b5m]}", "write -0.003 (for m)"),
    ("initial", "{temperature: 100 °C}", "373.15 if its temperatures are in K, or 100 if all"),
    ("initial", "{temperature: 212°F}", "373.15 if its temperatures are in K, or 100 if all"),
    ("materials", "[{conductivity: 200 W/mK}]", "write 200 (for W/mK)"),
    ("materials", "[{conductivity: 2 W/(cm °C)}]", "write 200 (for W/(m K))"),
    ("boundaries", "{x_min: 100}", "as in {temperature: 100}"),
]


@pytest.mark.parametrize(("key", "value", "text"), MISTAKES, ids=[each[1] for each in MISTAKES])
def test_a_mistake_in_the_file_or_in_set(block, key, value, text):
    overridden = launch("cartwright-heat", block, "--check", *settings(f"{key}={value}"))
    others = {name: each for name, each in yaml.safe_load(BLOCK).items() if name != key}
    typed = f"# Düse\n{yaml.safe_dump(others)}{key}: {value}\n"
    block.write_bytes(typed.replace("\n", "\r\n").encode("utf-8-sig"))
    for result in (overridden, launch("cartwright-heat", block, "--check")):
        assert result.returncode == 2
        assert text in only_message(result)


@pytest.mark.parametrize("negation", ['"! (x < 0.2)"', "not x < 0.2"])
def test_a_negation_as_the_message_has_it(tmp_path, negation):
    (tmp_path / "rod.yaml").write_text(
        "domain: {size: [1], cells: [10]}\nmaterials: [{conductivity: 1}]\ntime: {steady: 1e-9}\n"
        f"boundaries: {{x_min: {{temperature: 0}}}}\nsource: {negation}\n"
    )
    summary = heat(tmp_path / "rod.yaml", tmp_path / "run")
    assert summary["faces"]["x_min"]["heat_flow"] == pytest.approx(-0.8)


@pytest.mark.parametrize("before", ["```yaml\n", "Try this:\n\n~~~\n"])
def test_a_case_in_a_markdown_fence(block, before):
    block.write_text(f"{before}{BLOCK}```\n")
    message = only_message(launch("cartwright-heat", block, "--check"))
    assert f"block.yaml:{len(before.splitlines())}: this line is Markdown's fence" in message


def test_set_equals_editing_the_file(block, tmp_path):
    edits = ["materials[1].density=7", "materials.0.CONDUCTIVITY=3", "probes.corner=null"]
    overridden = heat(block, tmp_path / "set", *edits)
    text = BLOCK.replace("density: 2", "density: 7").replace("conductivity: 2", "conductivity: 3")
    block.write_text(text[: text.index("  corner")])
    assert heat(block, tmp_path / "edited")["probes"] == overridden["probes"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_name_comes_out_as_it_was_typed(block, tmp_path, encoding):
    name = "Düse \uc2a0\u2103"
    block.write_bytes(BLOCK.replace("inside", name).encode(encoding))
    assert name in heat(block, tmp_path / "run")["probes"]
    assert name in (tmp_path / "run/history.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "encoding", "text"),
    [
        ("inside", "Düse", "latin-1", ":16: a letter here is not in UTF-8"),
        ("inside", "Сопло", "cp1251", ":16: a letter here is not in UTF-8"),
        ("sin(7*x*y) + z", "! (x < 2)", "utf-16", TAG),
    ],
)
def test_what_would_be_garbled_is_refused(block, old, new, encoding, text):
    block.write_bytes(BLOCK.replace(f'"{old}"', old).replace(old, new).encode(encoding))
    assert text in only_message(launch("cartwright-heat", block, "--check"))


def test_a_locale_with_decimal_commas(case, tmp_path):
    if not shutil.which("localedef"):
        pytest.skip("no locale can be made here")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de"], check=True)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    case.run(tmp_path / "plain", "checkpoint={}")
    case.run(tmp_path / "german", "checkpoint={}", ranks=2, env=german)
    assert results(tmp_path / "german") == results(tmp_path / "plain")
