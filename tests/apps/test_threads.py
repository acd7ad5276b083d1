"""A build whose Kokkos has threads."""

import os

import pytest
from equations import MIXED, STAGED, stencil
from flows import CASES
from programs import INPUTS, contents, heat, launch, lbm, read_field

LAYOUTS = [(1, 1), (1, 2), (1, 5), (2, 3)]
LARGE = "domain.cells=[41,50,47]"  # enough work for all threads


def assert_same_bits(solve, case, folder, fields, *settings):
    results = []
    for ranks, threads in LAYOUTS:
        output = folder / f"{ranks}x{threads}"
        env = {"OMP_NUM_THREADS": str(threads)}
        assert solve(case, output, *settings, ranks=ranks, env=env)["threads"] == threads
        last = max(output.glob("fields_*.hdf"))
        results.append([contents(output)["history.csv"]])
        results[-1] += [read_field(last, name).tobytes() for name in fields]
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize(
    "time",
    [
        "{steps: 23, steps_per_pass: 1}",
        "{steps: 23, steps_per_pass: 6}",
        "{scheme: implicit, steps: 3, end: 0.1}",
    ],
)
def test_heat(block, tmp_path, time):
    assert_same_bits(heat, block, tmp_path, ["temperature"], LARGE, "source=7", f"time={time}")


@pytest.mark.parametrize("time", ["{steps: 5}", "{steady: 1e-6}"])
def test_a_heater_in_a_layer_thinner_than_a_cell(block, tmp_path, time):
    pulse = "*(t < 1e-5)" if "steps" in time else ""
    layer = ["materials.1.shape={where: 'abs(y - 2.41) < 0.004'}", "materials.1.conductivity=0.02"]
    heater = [f"source=1e4*(abs(y - 2.412) < 0.002){pulse}", "boundaries.x_min.temperature=y"]
    assert_same_bits(heat, block, tmp_path, ["temperature"], LARGE, *layer, *heater, f"time={time}")


def test_flow(duct, tmp_path):
    fields = ["velocity", "pressure", "temperature"]
    assert_same_bits(lbm, duct, tmp_path, fields, "domain.cells=[74,28,22]", "time.steps=21")


def test_flow_in_passes_of_several_steps(duct, tmp_path):
    cold = ["thermal=null", "obstacles.ball.temperature=null", "acceleration.0=0"]
    large = ["domain.cells=[74,28,22]", "time.steps=21", "time.steps_per_pass=3"]
    assert_same_bits(lbm, duct, tmp_path, ["velocity", "pressure"], *cold, *large)


def test_the_fluid_alone_on_its_way_to_a_permeability(tmp_path):
    steps = ["time.steps=160", "output.history_steps=20"]
    assert_same_bits(lbm, INPUTS / "rock_permeability.yaml", tmp_path, ["velocity"], *steps)


def test_a_rotor_with_solids_and_averages(tmp_path):
    fields = ["velocity", "temperature", "vorticity", "rms_velocity"]
    large = ["domain.cells=[60,32,28]", "time.steps=21", "time.steps_per_pass=3"]
    assert_same_bits(lbm, CASES / "mixer.yaml", tmp_path, fields, *large, "output.average.from=0")


@pytest.mark.parametrize("form", [[], STAGED], ids=["rates", "updates"])
def test_equations(tmp_path, form):
    case = tmp_path / "mixed.yaml"
    case.write_text(MIXED)
    steps = "time={steps: 7, step: 1e-5, steps_per_pass: 3}"
    assert_same_bits(stencil, case, tmp_path, ["u", "T"], LARGE, steps, *form)


def warnings_with(threads, ranks):
    env = {"OMP_NUM_THREADS": str(threads)}
    result = launch("cartwright-heat", INPUTS / "nafems_t3.yaml", "--check", ranks=ranks, env=env)
    assert result.returncode == 0
    return result.stderr.splitlines()


def test_more_threads_than_cores_get_one_warning_with_the_flag():
    cores = len(os.sched_getaffinity(0))
    assert warnings_with(cores, ranks=1) == []
    for threads, ranks in [(cores + 1, 1), (max(cores, 2), 3)]:
        (warning,) = warnings_with(threads, ranks)
        assert f"--map-by slot:PE={threads}" in warning
