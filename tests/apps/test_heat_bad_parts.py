"""Mistakes in voids, contacts, radiation and properties get one message with their place."""

import pytest
from programs import launch, only_message

CASE = """\
domain: {size: [1, 1], cells: [20, 20]}
temperature_unit: celsius
materials:
  - {name: air, void: {convection: {coefficient: 10, ambient: 20}}}
  - name: plate
    conductivity: 50
    density: 100
    heat_capacity: 500
    shape: {box: {min: [0.1, 0.1], max: [0.9, 0.4]}}
  - name: chip
    conductivity: 9
    density: 100
    heat_capacity: 700
    power: 2e4
    shape: {box: {min: [0.3, 0.4], max: [0.6, 0.52]}}
contacts: [{between: [chip, plate], resistance: 1e-4}]
initial: {temperature: 20}
time: {steady: 1e-8}
"""
COOLED = "convection: {coefficient: 10, ambient: 20}"
GLOWING = (COOLED, "radiation: {emissivity: 0.9, ambient: 20}")
FADING = ("conductivity: 9", "conductivity: 9 - 0.03*T")
EXPLICIT = ("steady: 1e-8", "end: 2000")
IMPLICIT = ("steady: 1e-8", "end: 2000, scheme: implicit")
MELTING = "power: 2e4\n    melting: {from: 90, to: 80, latent_heat: 1}"

MISTAKES = [
    ([GLOWING, ("temperature_unit: celsius", "")], [":4:", "set temperature_unit"]),
    ([GLOWING, ("0.9, ambient", "90, ambient")], ["radiation.emissivity", "from 0 to 1"]),
    ([GLOWING, ("ambient: 20", "ambient: -300")], ["radiation.ambient", "-273.15 or more"]),
    ([GLOWING, ("2e4", "-2e4")], ["no steady state", "absolute zero"]),
    ([("temperature: 20", "temperature: -300")], [":17:", "below absolute zero"]),
    ([("[chip, plate]", "[chip, Plate]")], [":16:", "'Plate'", "the solids are plate, chip"]),
    ([("[chip, plate]", "[chip, air]")], [":16:", "'air' is a void"]),
    ([("[chip, plate]", "[chip]")], [":16:", "two names"]),
    ([("1e-4", "-1")], [":16:", "resistance must be from 0"]),
    ([("name: chip", "name: plate")], [":10:", "materials[1] too"]),
    ([("name: air,", "name: air, density: 1.2,")], [":4:", "a void is not solved"]),
    ([(COOLED, "temperature: 20, flux: 1")], [":4:", "takes nothing else"]),
    ([("{" + COOLED + "}", "20")], [":4:", "{temperature: 20}"]),
    ([("{" + COOLED + "}", "insulated")], ["20000 W enter the body of 'plate'", "convection"]),
    ([("conductivity: 9", "conductivity: [1, 2, 3]")], [":11:", "expected 2 numbers"]),
    ([("conductivity: 9", "conductivity: 9*x")], [":11:", "T"]),
    ([("2e4", "2e4*x")], [":14:", "spread evenly"]),
    ([("[0.3, 0.4], max: [0.6,", "[3, 0.4], max: [6,")], [":10:", "a power but no volume"]),
    ([("power: 2e4", MELTING)], [":15:", "from 90 to 80"]),
    ([("initial:", "probes: {p: [0.5, 0.8]}\ninitial:")], ["probes.p", "lies in a void"]),
    ([FADING], [":11:", "no positive number at T = 300"]),
    ([FADING, EXPLICIT], [":11:", "no positive number at T = 300"]),
    ([FADING, IMPLICIT], [":11:", "no positive number at T = 300"]),
    ([("700", "700 - 2*T"), EXPLICIT], [":13:", "no positive number at T = 350"]),
    ([("700", "700 - 2*T"), IMPLICIT], [":13:", "no positive number at T = 350"]),
]


def edited(tmp_path, changes):
    text = CASE
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "case.yaml").write_text(text)
    return [tmp_path / "case.yaml", "--output", tmp_path / "out", "--quiet"]


@pytest.mark.parametrize(("changes", "words"), MISTAKES, ids=[words[-1] for _, words in MISTAKES])
def test_a_mistake_is_named(tmp_path, changes, words):
    result = launch("cartwright-heat", *edited(tmp_path, changes), ranks=2)
    assert result.returncode == 2
    for word in words:
        assert word in only_message(result)


def test_a_property_may_turn_negative_where_the_run_does_not_get(tmp_path):
    for index, time in enumerate([[], [EXPLICIT], [IMPLICIT]]):
        (tmp_path / str(index)).mkdir()
        arguments = edited(tmp_path / str(index), [FADING, ("2e4", "2e3"), *time])
        assert launch("cartwright-heat", *arguments).returncode == 0


def test_a_solve_that_stalls_keeps_its_results_and_says_what_to_do(tmp_path):
    result = launch("cartwright-heat", *edited(tmp_path, [GLOWING, ("1e-8", "1e-30")]), ranks=2)
    assert result.returncode == 1
    assert "raise the tolerance" in only_message(result)
    assert (tmp_path / "out/summary.json").exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("initial:", "boundaries: {y_max: {flux: 9}}\ninitial:"), ":17: no solid reaches y_max"),
        (("[0.1, 0.1], max: [0.9, 0.4]", "[0, 0], max: [90, 40]"), "a void that touches no solid"),
    ],
)
def test_a_condition_that_acts_on_nothing_gets_a_warning(tmp_path, change, words):
    result = launch("cartwright-heat", *edited(tmp_path, [change, EXPLICIT]), "--check", ranks=2)
    assert result.returncode == 0
    assert result.stderr.count(words) == 1
