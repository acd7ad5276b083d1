"""Parameters and tables in a case."""

import csv

import numpy as np
import pytest
from jobs import Case, results
from programs import BUILD, HEATER, only_message

# It is insulated, so its temperature is the integral of the source.
LUMP = """\
parameters: {P: 3, period: 10}
tables:
  trace: {file: trace.csv}
domain: {size: [1], cells: [4]}
materials: [{conductivity: 1, density: 1, heat_capacity: 1}]
source: P*trace(t)
initial: {temperature: 0}
time: {end: period, scheme: implicit}
probes: {a: [0.5]}
"""
TRACE = "0,1\n2.5,3\n4,-0.5\n"


@pytest.fixture
def lump(tmp_path):
    (tmp_path / "lump.yaml").write_text(LUMP)
    (tmp_path / "trace.csv").write_text(TRACE)
    return Case("cartwright-heat", tmp_path / "lump.yaml")


def gain(summary):
    return summary["probes"]["a"]["temperature"]


def test_formulas_of_parameters_give_the_bits_of_plain_numbers(case, tmp_path):
    case.run(tmp_path / "plain", "time.steps=12", "output.history_steps=8")
    named = ["parameters={Steps_2: 3*half, half: n/2, n: 1_6/2}", "time.steps=steps_2"]
    case.run(tmp_path / "named", *named, "output.history_steps=N", ranks=2)
    assert results(tmp_path / "named") == results(tmp_path / "plain")


def test_a_table_gives_the_flow_of_its_formula(duct, tmp_path):
    flow = Case("cartwright-lbm", duct, "tables={rise: {rows: [[0, 1], [8, 9]]}}")
    plain = flow.run(tmp_path / "plain", "acceleration.1=(1 + y*t)/9")
    keys = ["boundaries.x_min.velocity.0=y*(1.4 - y)*rise(t)", "acceleration.1=rise(y*t)/9"]
    table = flow.run(
        tmp_path / "table", *keys, "thermal.boundaries.x_min.temperature=rise(t)", ranks=3
    )
    for quantity, value in plain["probes"]["wake"].items():
        assert table["probes"]["wake"][quantity] == pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize("scheme", ["explicit", "implicit"])
@pytest.mark.parametrize(("between", "integral"), [("linear", 3.875), ("step", 4)])
def test_a_source_delivers_the_integral_of_its_table(lump, tmp_path, scheme, between, integral):
    words = [f"time.scheme={scheme}", f"tables.trace.interpolation={between}", "parameters.P=80"]
    assert gain(lump.run(tmp_path / "run", *words, ranks=2)) == pytest.approx(
        80 * integral, rel=1e-9
    )


def test_implicit_steps_end_at_jumps(lump, tmp_path):
    lump.run(tmp_path / "run", "tables.trace.interpolation=step")
    with (tmp_path / "run/history.csv").open() as file:
        assert {2.5, 4} <= {float(row["time"]) for row in csv.DictReader(file)}


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_long_table_does_not_set_the_steps(lump, tmp_path, noise):
    times = np.linspace(0, 10, 100_000)
    values = 1 + np.sin(times) + np.random.default_rng(19).normal(0, noise, times.size)
    np.savetxt(tmp_path / "trace.csv", np.c_[times, values], delimiter=",")
    summary = lump.run(tmp_path / "run")
    assert summary["steps"] < 1000
    assert gain(summary) == pytest.approx(
        3 * np.diff(times) @ (values[1:] + values[:-1]) / 2, rel=1e-9
    )


def test_a_spreadsheets_file_gives_the_same_bits(lump, tmp_path):
    lump.run(tmp_path / "clean")
    saved = "\ufeffPrüfstand 3;\r\nZeit;Last\r\n0;1\r\n2,5;3\r\n4;-0,5\r\n;\r\n;\r\n"
    (tmp_path / "trace.csv").write_bytes(saved.encode())
    lump.run(tmp_path / "saved", ranks=2)
    lump.run(tmp_path / "rows", "tables.trace={rows: [[0, 1], [period/4, P], [4, -0.5]]}")
    assert results(tmp_path / "saved") == results(tmp_path / "rows") == results(tmp_path / "clean")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("t,P\n0,1\n2,1\n1,1\n", "trace.csv:4: the table is not sorted"),
        ("0,1\n1\n", "trace.csv:2: a row has two numbers"),
        ("0;1.500\n", "trace.csv:1: the '.' in '1.500' may mark decimals or thousands"),
        (None, "trace.csv:2000001: a table may have 2000000 rows at most"),
    ],
)
def test_a_bad_file_gets_one_message(lump, tmp_path, content, text):
    (tmp_path / "trace.csv").write_text(content or "".join(f"{i},1\n" for i in range(2_000_001)))
    result = lump.attempt(tmp_path / "run", ranks=2)
    assert result.returncode == 2
    assert "lump.yaml:3: tables.trace.file: " in only_message(result)
    assert text in only_message(result)


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("parameters={P: period, period: 2*P}", "depends on itself (P -> period -> P)"),
        ("parameters.P=P", "depends on itself (P -> P)"),
        ("parameters.T=300", "'T' is the temperature"),
        ("parameters.min=1", "'min' is a function"),
        ("parameters.fin-gap=1", "cannot have the name 'fin-gap'"),
        ("parameters.Trace=1", "could not tell this from parameters.Trace"),
        ("parameters.P=2*x", "a formula without x, y, z and t"),
        ("parameters.P=80 W", "write 80"),
        ("time.end=peroid", "did you mean 'period'"),
        ("time.end=P - period", "'P - period' is -7"),
        ("domain.cells=[period/4]", "'period/4' is 2.5"),
        ("source=trace", "call it, as in trace(t)"),
        ("tables.trace.file=gone.csv", "gone.csv"),
        ("tables.trace.rows=[[0, 1]]", "give either file or rows"),
        ("tables.trace={rows: [[0, 1], [2]]}", "rows[1]: a row has two numbers, not 1"),
        ("tables.trace={rows: [[1, 1], [0, 1]]}", "rows[1]: the table is not sorted"),
        ("tables.trace={rows: [[0, trace(1)]]}", "depends on itself"),
    ],
)
def test_a_bad_definition_gets_one_message(lump, tmp_path, word, text):
    result = lump.attempt(tmp_path / "run", word, ranks=2)
    assert (result.returncode, (tmp_path / "run").exists()) == (2, False)
    assert text in only_message(result)


def test_the_plan_has_the_values_and_a_mistyped_name_is_noticed(lump, tmp_path):
    result = lump.attempt(tmp_path / "run", "--check", "parameters.perod=P/2")
    assert "P = 3, period = 10, perod = 1.5" in result.stdout
    assert "trace: 3 rows from (0, 1) to (4, -0.5), linear" in result.stdout
    assert "nothing in the case uses perod; did you mean 'period'?" in result.stderr


def test_a_restart_may_change_only_what_the_problem_does_not_use(lump, tmp_path):
    run = tmp_path / "run"
    lump.run(run, "checkpoint={}", "parameters.period=2", "parameters.P=2*q", "parameters.q=1")
    same = ["--restart", "parameters.P=2*q"]
    assert gain(lump.run(run, *same, "parameters.q=1", ranks=2)) == pytest.approx(2 * 3.875)
    refused = lump.attempt(run, *same, "parameters.q=2")
    assert "parameters.q: the checkpoint was written with 1, not 2" in only_message(refused)
    (tmp_path / "trace.csv").write_text(TRACE + "20,0\n")
    refused = lump.attempt(run, *same, "parameters.q=1", ranks=2)
    assert refused.returncode == 2
    assert "tables.trace.file: the file's content has changed" in only_message(refused)


def test_a_program_keeps_its_own_keys_of_these_names(tmp_path):
    own = "parameters: {x: 7}\ntables: 2\nlines: 3\ndomain: {size: 1, cells: 1}\ntime: {steps: 1}"
    (tmp_path / "a.yaml").write_text(own)
    case = Case(BUILD / "tests/bin/slips", tmp_path / "a.yaml", "slip=own")
    assert case.run(tmp_path / "run", "checkpoint={}", env={"OWN_KEYS": "1"})["own"] == 7 * 2 * 3
    refused = case.attempt(tmp_path / "run", "--restart", "parameters.x=8", env={"OWN_KEYS": "1"})
    assert "parameters.x: the checkpoint was written with 7, not 8" in refused.stderr


def test_the_manuals_example_is_linear_in_its_power(tmp_path):
    case = Case("cartwright-heat", HEATER, "time={end: 120, steps: 12, scheme: implicit}")
    low, high = (
        case.run(tmp_path / str(P), f"parameters.P={P}")["probes"]["middle"] for P in (40, 80)
    )
    assert low["temperature"] > 21
    assert high["temperature"] - 20 == pytest.approx(2 * (low["temperature"] - 20), rel=1e-4)
