"""A bad flow case is refused with a setting that works; a doubtful one draws a warning."""

import re

import pytest
from flows import CASES, box_triangles, refusal, write_stl
from programs import DUCT, INPUTS, launch, lbm, only_message, settings

BALL = "{sphere: {center: [0.85, 0.7, 2.05], radius: 0.33}}"

# What is replaced, by what, the line that is blamed, and a part of the message.
EDITS = [
    ("[37, 14, 11]", "[37, 15, 11]", 1, "set domain.cells to [37, 14, 11]"),
    ("velocity: 0.05", "tau: 0.5", 2, "above 0.5"),
    ("velocity: 0.05", "velocity: 1", 2, "(Mach 1.7)"),
    ("velocity: 0.05", "velocity: 0.05, tau: 1", 2, "not both"),
    ("D3Q19", "D2Q9", 2, "use D3Q19 or D3Q27"),
    ("D3Q19", "D3Q19, precision: half", 2, "double, float"),
    ("viscosity: 0.1", "viscosity: 0", 3, "positive"),
    ("{velocity: 1, length", "{length", 4, "needs reference.velocity"),
    ('"0.3*y"', '"30*y"', 5, "set lattice.velocity to"),
    ('"0.2*cos(x)"', '"sqrt(x)"', 5, "is NaN at x = -0.95"),
    (", 0, 0.3]", ", 0]", 6, "3"),
    ('(1 + t)", 0', '(1 + 200*t)", 0', 8, "set lattice.velocity to"),
    ('(1 + t)", 0', '(1 + 40*(abs(t - 0.1) < 1e-3))", 0', 8, "set lattice.velocity to"),
    ("[0.2, 0,", "[0.2, 0.1,", 10, "can only move along itself"),
    ("y_max: slip", "y_max: pressure", 11, "{pressure: 0}"),
    ("y_max: slip", "z_max: slip", 11, "periodic in z"),
    ("radius: 0.33", "radius: 0.01", 13, "covers no cell"),
    ("radius: 0.33", "radius: 33", 13, "covers every cell"),
    (BALL, "{stl: {file: short.stl}}", 13, "cut short"),
    (BALL, "{stl: {file: leaky.stl}}", 13, "not closed"),
    (BALL, "{voxels: {file: leaky.stl}}", 13, "5698"),
    ("  heat_capacity: 1\n", "", 22, "need the fluid's thermal.heat_capacity"),
    ('{temperature: "1 + t"}', "{flux: 1}", 22, "fluid crosses x_min"),
    ("ramp: 0.1", "step: 0.1", 25, "lattice.velocity or lattice.tau"),
    ("[2.7, 0, 3.1]", "[2.8, 0, 3.1]", 28, "x runs from -1 to 2.7"),
]

HEAT = "thermal={diffusivity: 0.01, heat_capacity: 1}"


@pytest.mark.parametrize(("old", "new", "line", "text"), EDITS, ids=[edit[1] for edit in EDITS])
def test_a_bad_case(duct, earlier, old, new, line, text):
    assert DUCT.count(old) == 1
    duct.write_text(DUCT.replace(old, new))
    cube = list(box_triangles([0, 0.2, 2.2], [0.5, 0.7, 2.7]))
    write_stl(duct.parent / "leaky.stl", cube[1:])
    write_stl(short := duct.parent / "short.stl", cube)
    short.write_bytes(short.read_bytes()[:-20])
    env = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    result = launch("cartwright-lbm", duct, *earlier, ranks=3, env=env)
    assert result.returncode == 2
    assert f"duct.yaml:{line}: " in only_message(result)
    assert text in only_message(result)


@pytest.mark.parametrize("bad", ["lattice.velocity=1", "lattice.tau=9", "domain.cells=[400,82]"])
def test_the_advice_works(tmp_path, bad):
    arguments = [INPUTS / "cylinder.yaml", "--check", "--set", bad]
    message = only_message(launch("cartwright-lbm", *arguments))
    advice = re.findall(r"([a-z]+\.[a-z]+) to (\[.*?\]|[\d.]+)", message)
    mended = launch("cartwright-lbm", *arguments, *settings(*map("=".join, advice)))
    assert (mended.returncode, mended.stderr) == (0, "")


@pytest.mark.parametrize(
    ("assignments", "text"),
    [
        (["lattice.velocity=0.16"], "noticeably compressible"),
        (["lattice.collision=bgk", "fluid.viscosity=3e-4"], "likely to be unstable: tau = 0.51152"),
        (["lattice.collision=trt", "fluid.viscosity=1e-9"], "tau = 0.50000004 is too close"),
        (["acceleration=[0, -1e3]"], "pressures 1e+03 Pa apart"),
        (
            [
                "boundaries={x_min: {velocity: [1, 0]}, x_max: {pressure: 0}}",
                "fluid.viscosity=7e-4",
                "lattice.collision=trt",
            ],
            "likely to be unstable",
        ),
        (["obstacles.a.shape.where=y < 0.5"], "probe 'low' lies inside an obstacle"),
        (["lattice.precision=float", "time.steady=1e-7"], "float rounds too coarsely"),
    ],
)
def test_a_warning(assignments, text):
    result = launch("cartwright-lbm", INPUTS / "cavity.yaml", "--check", *settings(*assignments))
    assert result.returncode == 0
    (warning,) = result.stderr.splitlines()
    assert text in warning


@pytest.mark.parametrize("precision", ["double", "float"])
def test_a_diverging_run_stops_with_the_step_the_place_and_advice(tmp_path, precision):
    unstable = settings(
        "fluid.viscosity=1e-6",
        f"lattice.precision={precision}",
        "lattice.collision=trt",
        "time.steady=null",
    )
    arguments = [INPUTS / "cylinder.yaml", "--quiet", "--output", tmp_path, *unstable]
    result = launch("cartwright-lbm", *arguments, ranks=2)
    assert result.returncode == 1
    assert "likely to be unstable: tau = 0.50006" in result.stderr
    (step,) = re.findall(
        r"diverged by step (\d+) .* near x = .*, y = .*raise domain", result.stderr
    )
    history = (tmp_path / "history.csv").read_text()
    assert 0 < int(step) - int(history.splitlines()[-1].split(",")[0]) <= 100
    assert not re.search("nan|inf", history, re.IGNORECASE)
    assert not (tmp_path / "summary.json").exists()


def test_a_formula_that_fails_later_is_named(duct, earlier):
    gap = settings("boundaries.x_max.pressure=5 + sqrt((t - 0.1001)*(t - 0.1031))")
    result = launch("cartwright-lbm", duct, *earlier, *gap, ranks=2)
    assert result.returncode == 2
    assert "is NaN" in only_message(result)


@pytest.mark.parametrize(
    ("assignments", "text"),
    [
        (["boundaries.y_max.wall.velocity=[10*t, 0]", "time={steady: 1e-9}"], "the method fails"),
        (
            [HEAT, "obstacles.a={shape: {where: x < 0.2}, temperature: sqrt(0.1 - t)}"],
            "'sqrt(0.1 - t)' is NaN",
        ),
        (
            [HEAT, "thermal.boundaries.x_min.convection={coefficient: 1 - t, ambient: 1}"],
            "t = 1.01562; it must be 0 or more",
        ),
    ],
)
def test_a_formula_that_goes_bad_in_time(tmp_path, assignments, text):
    small = settings("domain.cells=[32,32]", *assignments)
    result = launch(
        "cartwright-lbm", INPUTS / "cavity.yaml", "--quiet", "--output", tmp_path, *small
    )
    assert result.returncode == 2
    assert text in result.stderr


DAM = "obstacles.dam.shape.where="
CLOSED = "boundaries.x_max=wall"


@pytest.mark.parametrize(
    ("assignments", "text"),
    [
        ([DAM + "x < 0.02"], "obstacles cover all of x_min"),
        ([DAM + "x < 0.0001"], "obstacles cover all of x_min"),
        ([DAM + "x > 0.2 and x < 0.22"], "0.002 m^3/s that enter through x_min have no way out"),
        ([DAM + "abs(x - 0.2 - y/3) < 1e-5"], "off from every pressure opening"),
        ([DAM + "x > 0.39 and x < 0.3901"], "off from every pressure opening"),
        ([DAM + "x < 0.1 and y > 0.07 and (x > 0.09 or y < 0.08)"], "at x = 0.0025, y = 0.0825"),
        ([CLOSED], "make the outlet {pressure: 0}"),
        ([CLOSED, "boundaries.x_min.velocity.0=-0.02"], "make the inlet {pressure: 0}"),
        (
            [CLOSED, "boundaries.x_min.velocity.0=0.02*(t > 7 and t < 7.1)"],
            "at t = 7.0",
        ),
        (["boundaries.x_max={velocity: [0.0198, 0]}"], "bring in 0.002 m^3/s and take out 0.00198"),
    ],
)
def test_an_inlet_with_no_way_out(assignments, text):
    message = refusal("stream", *assignments, ranks=3)
    assert "boundaries.x_min" in message
    assert text in message


def test_openings_that_balance_need_no_pressure(tmp_path):
    outlet = "boundaries.x_max={velocity: [12*y*(0.1 - y), 0]}"
    summary = lbm(CASES / "stream.yaml", tmp_path, outlet)
    assert summary["converged"]
    assert summary["mass"] == pytest.approx(40, rel=1e-9)


def test_the_plan_names_the_reference_area():
    plan = launch("cartwright-lbm", INPUTS / "cylinder.yaml", "--check").stdout
    assert "a reference area of 0.1 m^2 (the length times 1 m)" in plan


def test_the_plan_of_a_huge_case():
    huge = settings("domain.cells=[2048,2048,2048]")
    result = launch("cartwright-lbm", INPUTS / "periodic_vortex.yaml", "--check", *huge)
    assert result.returncode == 0
    for text in ("8589934592 cells", "1.32 TB", "Re = 1000", "Ma = 0.0866", "tau = 0.8072"):
        assert text in result.stdout


def test_a_case_as_people_type_it(duct, tmp_path):
    clean = lbm(duct, tmp_path / "clean")
    typed = DUCT.replace("D3Q19", "d3q19, Collision: TRT").replace("slip", "Slip")
    duct.write_bytes(typed.replace("0.05", "5E-2").replace("\n", "\r\n").encode("utf-8-sig"))
    assert lbm(duct, tmp_path / "typed")["obstacles"] == clean["obstacles"]
