"""The ready cases against published values and closed forms."""

import math

import pytest
from programs import INPUTS, heat, launch, only_message, read_field, settings


def test_nafems_t3(tmp_path):
    summary = heat(INPUTS / "nafems_t3.yaml", tmp_path, ranks=2)
    assert summary["time"] == 32
    assert summary["probes"]["B"]["temperature"] == pytest.approx(36.603, abs=0.02)


def test_nafems_t4_on_any_process_grid(tmp_path):
    one = heat(INPUTS / "nafems_t4.yaml", tmp_path / "1")
    assert one["converged"]
    assert one["probes"]["E"]["temperature"] == pytest.approx(18.254, abs=0.02)
    flows = [face["heat_flow"] for face in one["faces"].values()]
    assert abs(sum(flows)) < 1e-7 * max(flows)
    four = heat(INPUTS / "nafems_t4.yaml", tmp_path / "4", "parallel.dims=[4,1]", ranks=4)
    assert four["mapping"]["dims"] == [4, 1]
    assert (four["faces"], four["probes"]) == (one["faces"], one["probes"])


@pytest.mark.parametrize("cells", [[75, 125], [601, 997], [1201, 1999]])
def test_nafems_t4_takes_few_iterations_on_any_grid(tmp_path, cells):
    fine = [f"domain.cells={cells}", "output={fields: []}"]
    summary = heat(INPUTS / "nafems_t4.yaml", tmp_path, *fine, ranks=2)
    assert summary["converged"]
    assert summary["iterations"] <= 25
    assert summary["probes"]["E"]["temperature"] == pytest.approx(18.254, abs=0.01)


@pytest.mark.parametrize("conductivity", [1000, 0.001])
def test_a_contrast_of_1000_takes_few_iterations(tmp_path, conductivity):
    ball = "{sphere: {center: [0.04, 0.05, 0.06], radius: 0.027}}"
    materials = f"materials=[{{conductivity: 1}}, {{conductivity: {conductivity}, shape: {ball}}}]"
    rest = ["domain.cells=[67,71,59]", "time={steady: 1e-10}", "source=1e6"]
    summary = heat(INPUTS / "cooling_cube.yaml", tmp_path, materials, *rest, ranks=3)
    assert summary["iterations"] <= 50
    assert sum(face["heat_flow"] for face in summary["faces"].values()) == pytest.approx(-1000)


def test_implicit_nafems_t3_is_second_order_in_time(tmp_path):
    def probe(steps):
        scheme = ["time.scheme=implicit", f"time.step={32 / steps}"]
        summary = heat(INPUTS / "nafems_t3.yaml", tmp_path / str(steps), *scheme, ranks=2)
        assert (summary["steps"], summary["time"]) == (steps, 32)
        return summary["probes"]["B"]["temperature"]

    coarse, middle, fine = map(probe, (32, 64, 128))
    assert middle == pytest.approx(36.603, abs=0.05)
    assert math.log2((coarse - middle) / (middle - fine)) == pytest.approx(2, abs=0.05)


def test_implicit_steps_reach_the_steady_state(tmp_path):
    hours = "time={scheme: Implicit, end: 1e6, steady: 1e-6}"
    summary = heat(INPUTS / "nafems_t4.yaml", tmp_path, hours, "output={fields: []}")
    assert summary["converged"]
    assert summary["steps"] < 100 < summary["iterations"]
    assert summary["probes"]["E"]["temperature"] == pytest.approx(18.256, abs=1e-3)


def test_an_implicit_step_that_cannot_converge_ends_the_run(tmp_path):
    huge = settings("time.scheme=implicit", "source=1.7e308")
    case = INPUTS / "nafems_t3.yaml"
    result = launch("cartwright-heat", case, "--output", tmp_path, *huge, ranks=2)
    assert result.returncode == 1
    assert "did not converge" in only_message(result)


def test_implicit_steps_may_cool_a_body_down_to_nothing(tmp_path):
    hour = ["domain.cells=[5,5,5]", "time={end: 3600, step: 2, scheme: implicit}"]
    summary = heat(INPUTS / "cooling_cube.yaml", tmp_path, *hour)
    assert abs(summary["probes"]["center"]["temperature"]) < 1e-200


@pytest.mark.parametrize(
    ("thickness", "coefficient"), [(1e-6, 1e30), (1e-7, 1e30), (1, 1e-3), (1, 1e-13)]
)
def test_a_steady_state_is_right_however_tightly_the_faces_hold(tmp_path, thickness, coefficient):
    face = "boundaries.{}={{convection: {{coefficient: {}, ambient: {}}}}}".format
    case = [f"domain={{size: [1, {thickness}], cells: [64, 64]}}", "boundaries=null"]
    case += [face("x_min", coefficient, 200), face("x_max", coefficient, 500)]
    summary = heat(
        INPUTS / "nafems_t4.yaml", tmp_path, *case, "initial.temperature=300", "probes.E=[0.5,0]"
    )
    assert summary["probes"]["E"]["temperature"] == pytest.approx(350, abs=1e-3)


def test_cooling_cube(tmp_path):
    summary = heat(INPUTS / "cooling_cube.yaml", tmp_path, "domain.cells=[49,49,49]", ranks=2)
    rate = 3 * math.pi**2 * 400 / (8960 * 385) / 0.1**2
    exact = 100 * math.exp(-rate * summary["time"])
    assert exact < 90
    assert summary["probes"]["center"]["temperature"] == pytest.approx(exact, rel=3e-4)
    assert {path.stem for path in tmp_path.iterdir()} == {"history", "report", "summary"}


def test_stepping_stops_at_the_steady_state_and_says_when_it_did_not(tmp_path):
    case = [INPUTS / "nafems_t4.yaml"]
    coarse = "domain.cells=[6,10]"
    solved = heat(*case, tmp_path / "solved", coarse)
    stepped = heat(*case, tmp_path / "stepped", coarse, "time.end=1e9")
    assert stepped["converged"]
    assert stepped["time"] < 1e6
    assert stepped["probes"]["E"] == pytest.approx(solved["probes"]["E"], abs=1e-6)
    early = heat(*case, tmp_path / "early", coarse, "time.steps=150")
    assert (early["converged"], early["steps"]) == (False, 150)


BAR = INPUTS / "nafems_t3.yaml"


@pytest.mark.parametrize("zero", [0, 293.15])
def test_a_steady_solve_does_not_depend_on_the_zero_of_temperature(tmp_path, zero):
    wall = f"boundaries={{x_min: {{temperature: {zero}}}}}"
    rest = ["source=1000", f"initial.temperature={zero}", "domain.cells=[2000]"]
    summary = heat(BAR, tmp_path, wall, *rest, "time={steady: 1e-10}")
    assert summary["faces"]["x_min"]["heat_flow"] == pytest.approx(-100, rel=1e-5)


def test_a_balance_that_holds_in_the_formulas_has_a_steady_state(tmp_path):
    balanced = ["boundaries={x_min: {flux: -1000}}", "source=3e6*x^2", "time={steady: 1e-8}"]
    summary = heat(BAR, tmp_path, *balanced, "probes={a: 0, b: 0.1}")
    rise = summary["probes"]["b"]["temperature"] - summary["probes"]["a"]["temperature"]
    assert rise == pytest.approx(75 / 35, rel=1e-4)


@pytest.mark.parametrize(("cells", "wall"), [(50, 1000), (500, 1000), (50, "(t > 60)*980 + 20")])
def test_stepping_does_not_take_a_slow_change_for_the_steady_state(tmp_path, cells, wall):
    walls = f"boundaries={{x_min: {{temperature: {wall}}}, x_max: {{temperature: 20}}}}"
    rest = ["initial.temperature=20", f"domain.cells=[{cells}]", "time={steady: 1e-4, end: 1e4}"]
    summary = heat(BAR, tmp_path, walls, *rest, "output.history_steps=1e6")
    assert summary["converged"]
    assert summary["probes"]["B"]["temperature"] == pytest.approx(216, abs=980 * 1e-4)


def test_an_insulated_slab_takes_the_steps_of_a_plane(tmp_path):
    common = ["boundaries={x_min: {temperature: 1}}", "initial=null", "probes=null"]
    cube = INPUTS / "cooling_cube.yaml"
    slab = heat(cube, tmp_path / "3", *common, "domain={size: [1, 1, 1e-4], cells: [9, 9, 1]}")
    plane = heat(cube, tmp_path / "2", *common, "domain={size: [1, 1], cells: [9, 9]}")
    assert slab["time"] == plane["time"]


def spot(x, y, z, radius):
    distance = f"(x - ({x}))^2 + (y - ({y}))^2 + (z - ({z}))^2"
    return f"200/(pi^1.5*{radius}^3)*exp(-({distance})/{radius}^2)"


MOVING_SOURCES = {
    "circle": spot("2.6e-3 + 1e-3*cos(2900*t)", "2.3e-3 + 1e-3*sin(2900*t)", 3.1e-3, 3e-5),
    "through the interface": spot("1.1e-3 + 1.5*t", "1.2e-3 + 1.1*t", "1.3e-3 + 0.9*t", 2e-4),
    "raster": spot("1.1e-3 + 6*mod(t, 5e-4)", "1.2e-3 + 5e-4*floor(t/5e-4)", 3.1e-3, 2e-4),
    "disk": "200/(pi*3e-4^2*3.3e-4)*(z > 3.77e-3)"
    "*((x - 1.1e-3 - 1.5*t)^2 + (y - 1.2e-3 - 1.1*t)^2 < 3e-4^2)",
}


@pytest.mark.parametrize("source", MOVING_SOURCES.values(), ids=MOVING_SOURCES)
def test_a_source_that_moves_over_cut_cells_delivers_its_power(tmp_path, source):
    case = tmp_path / "laser.yaml"
    case.write_text(f"""
domain: {{size: [5.3e-3, 4.7e-3, 4.1e-3], cells: [27, 23, 21]}}
materials:
  - {{conductivity: 45, density: 8000, heat_capacity: 450}}
  - {{conductivity: 398, density: 8000, heat_capacity: 450, shape: {{where: z < 2.37e-3}}}}
source: "{source}"
time: {{end: 0.002}}
""")
    heat(case, tmp_path / "run", ranks=2)
    rise = read_field(max((tmp_path / "run").glob("*.hdf"))).mean()
    assert rise * 8000 * 450 * 5.3e-3 * 4.7e-3 * 4.1e-3 == pytest.approx(200 * 0.002, rel=1e-3)
