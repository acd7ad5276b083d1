"""A mistake in a case of cartwright-stencil gets one message with its place, cause and remedy."""

import numpy as np
import pytest
from jobs import Case
from PIL import Image
from programs import only_message

CASE = """\
domain: {size: [1, 1], cells: [8, 6], periodic: [y]}
parameters: {rate: 2}
fields:
  heat: {initial: x}
  k: {initial: 1}
rates:
  heat: "k*laplace(heat) + heat[1,1]"
time: {steps: 2, step: 0.001}
"""

MISTAKES = [
    (["rates.heat=laplace(haet)"], "rates.heat: ", "'heat'"),
    (["rates.haet=1"], "unknown field 'haet'", "did you mean 'heat'"),
    (["rates=[1]"], "rates: expected keys with values"),
    (["rates={heat: 1, HEAT: 2}"], "rates.HEAT: ", "has a formula here already"),
    (["rates=null"], "case.yaml:1: ", "give rates or updates"),
    (["updates={k: 1}"], "give rates or updates, not both"),
    (["rates=null", "updates=[{k: 1}, {}]"], "updates[1]: give a field and its formula"),
    (["rates=null", "updates={k: dt}", "time.step=null"], "updates.k: ", "give time.step"),
    (["rates=null", "updates={k: 1}", "time.scheme=rk4"], "time.scheme: ", "take it out"),
    (["time.step=null"], "case.yaml:8: time: ", "give time.step"),
    (["stencil=D2Q5"], "case.yaml:7: rates.heat: ", "D2Q5"),
    (["stencil=D3Q7"], "stencil: D3Q7 has 3 dimensions"),
    (["order=3"], "order: expected 2, 4, 6 or 8"),
    (["fields={}"], "fields: give each field a name"),
    (["fields.rate={}"], "fields.rate: ", "parameter"),
    (["fields.heat.initial="], "initial: the value is missing"),
    (["fields.heat.initial=k"], "initial: the field 'k' has no values yet"),
    (["fields.k.initial=1 + t"], "fields.k.initial: ", "never changes", "give the field an update"),
    (["fields.k.boundaries.x_min={value: t}"], "x_min.value: ", "never changes"),
    (["fields.heat.boundaries.x_min={value: k}"], "x_min.value: ", "not the field 'k'"),
    (["fields.heat.boundaries.x_min={value: heat}"], "x_min.value: ", "not the field 'heat'"),
    (["fields.heat.boundaries.x_min={gradient: 'heat[1,0]'}"], "not other cells"),
    (["fields.heat.boundaries.x_min=periodic"], "x_min: ", "domain.periodic"),
    (["boundaries={x_min: mirror}"], "boundaries: ", "put this under the field"),
    (["fields.heat.initial=start.npy"], "write {file: start.npy}"),
    (["fields.heat.initial={file: start.csv}"], "initial.file: ", "under tables"),
    (["rates.heat=1d-3*heat"], "rates.heat: ", "as in 1e-3"),
    (["fields.heat.boundaries.x_min=3"], "as in {value: 3} or {gradient: 3}"),
    (["fields.heat.boundaries.y_min=mirror"], "y_min: ", "is periodic in y"),
    (["fields.heat.initial={file: none.npy}"], "initial.file: ", "none.npy"),
    (["fields.heat.initial={file: turned.tif}"], "initial.file: ", "is 6x8 and the grid 8x6"),
    (["output.picture=haet"], "output.picture: ", "did you mean 'heat'"),
]

# These are found on some ranks only, or after the grid is made.
SPREAD = [
    (["fields.k.initial=1/(x > 0.1 or y > 0.1)"], "not finite at x = 0.0625, y = 0.0833333;"),
    (["fields.heat.initial={file: turned.npy}"], "initial.file: ", "(8, 6)", "transpose"),
    (["rates.heat=heat[9,0]"], "domain.cells: ", "9"),
]


@pytest.mark.parametrize(
    ("ranks", "mistake"),
    [(1, each) for each in MISTAKES] + [(2, each) for each in SPREAD],
    ids=lambda each: " ".join(each[0]) if isinstance(each, tuple) else None,
)
def test_a_mistake_gets_one_message(tmp_path, ranks, mistake):
    words, *texts = mistake
    (tmp_path / "case.yaml").write_text(CASE)
    np.save(tmp_path / "turned.npy", np.zeros((8, 6)))
    Image.new("L", (6, 8)).save(tmp_path / "turned.tif")
    case = Case("cartwright-stencil", tmp_path / "case.yaml")
    result = case.attempt(tmp_path / "run", *words, ranks=ranks)
    assert result.returncode == 2
    for text in texts:
        assert text in only_message(result)
    assert not (tmp_path / "run").exists()


SLIPS = [
    ([], None),
    (["rates.heat=k*laplace(heat)", "time={steps: 300, step: 0.003}"], None),
    (["rates.heat=k*laplace(heat)", "time={steps: 300, step: 0.011}"], "seem unstable"),
    (["rates.heat=k*laplace(heat) + 9*heat", "time={steps: 900, step: 0.003}"], None),
    (["rates.heat=rate*heat*(1 - heat/Rate)"], "rate and Rate are the same"),
    (["fields.k.initial=1 + heat^2"], "keeps its first values while 'heat' changes"),
    (["fields.k.initial=heat"], None),
]


@pytest.mark.parametrize(("words", "warning"), SLIPS)
def test_a_likely_slip_gets_a_warning(tmp_path, words, warning):
    (tmp_path / "case.yaml").write_text(CASE)
    case = Case("cartwright-stencil", tmp_path / "case.yaml")
    result = case.attempt(tmp_path / "run", *words, ranks=2)
    assert result.returncode == 0
    assert result.stderr.count("warning") == (warning is not None)
    assert (warning or "") in result.stderr
