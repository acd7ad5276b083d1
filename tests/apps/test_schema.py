"""The schema for editors, and the manual, have the keys that the programs declare."""

import json

import jsonschema
import keys
import pytest
import yaml
from equations import MIXED
from programs import BLOCK, BUILD, DUCT, HEATER, INPUTS

VALIDATOR = jsonschema.Draft7Validator(json.loads((INPUTS / "case.schema.json").read_text()))


def test_the_schema_and_the_tables_are_up_to_date():
    for path, text in keys.files(BUILD).items():
        assert path.read_text() == text, "run ./dev keys"


def test_parameters_and_combined_shapes_pass():
    VALIDATOR.validate(yaml.safe_load(HEATER.read_text()))
    for number in ["r", "r_2", "2*r2", "1e-3*Rx", "max(r, 1e2)", "e1 + tx", "wall(0.5)"]:
        VALIDATOR.validate(yaml.safe_load(BLOCK.replace("0.35", f"'{number}'")))
    assert not VALIDATOR.is_valid(yaml.safe_load(HEATER.read_text().replace("radius", "raduis")))


def test_good_cases_pass():
    typed = BLOCK.replace('{flux: "5*z"}', "insulated").replace("0.35", "'max(0.7/2, pi/9)'")
    for text in [BLOCK, DUCT, MIXED, typed, *(path.read_text() for path in INPUTS.glob("*.yaml"))]:
        VALIDATOR.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("radius", "raduis"),
        ("steps: 37", "steps: 3.5"),
        ("density: 3", "density: -3"),
        ("density: 3", "density: '3,5'"),
        ("radius: 0.35", "radius: 350 mm"),
        ("radius: 0.35", "radius: 2*x"),
        ("{flux:", "{radiation: {emissivity: 1}, flux:"),
        ("time: {steps: 37}", ""),
    ],
)
def test_bad_cases_fail(old, new):
    assert not VALIDATOR.is_valid(yaml.safe_load(BLOCK.replace(old, new)))
