"""cartwright-bench checks the data itself, so status 0 says that every variant was right."""

import json
import re
import subprocess

import pytest
from programs import launch

CLASSIC = ["auto", "direct", "ring", "mesh", "hypercube"]
SPARSE = ["personalized", "non-blocking"]
VARIANTS = {
    "pingpong": ["auto", "mpi"],
    **{key: [*CLASSIC, "split", "wide-area", "mpi"] for key in ["bcast", "reduce", "allreduce"]},
    "scan": [*CLASSIC, "split", "mpi"],
    **{key: [*CLASSIC, "wide-area", "mpi"] for key in ["scatter", "gather", "allgather"]},
    "alltoall": [*CLASSIC, "pairwise", "mpi"],
    "neighbor-alltoall": ["auto", "direct", "combining", "persistent", "mpi"],
    "halo": ["auto", "direct", "combining", "messages", "packed", "mpi"],
    "heat": ["auto", "mpi"],
    "sparse": ["auto", *SPARSE, *(f"locality-{name}" for name in SPARSE), "mpi"],
    "group": ["auto", "mpi"],
    "device": ["kernel", "sum", "heat", "flow", "flow-float", "linear"],
}


def bench(command, ranks=2, env=None):
    no_pause_after_a_failure = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    env = no_pause_after_a_failure | (env or {})
    return launch("cartwright-bench", *command.split(), ranks=ranks, env=env)


@pytest.mark.parametrize(
    ("command", "ranks", "sizes"),
    [
        ("pingpong --bytes 8 --bytes 80000", 3, [8, 80000]),
        ("pingpong --dimension 2 --bytes 96", 2, [96]),
        ("pingpong --dimension 3 --bytes 480", 2, [480]),
        ("pingpong --strided --bytes 8 --bytes 80000", 2, [8, 80000]),
        ("pingpong --strided --dimension 2 --bytes 56 --bytes 96", 2, [56, 96]),
        ("pingpong --strided --dimension 3 --bytes 480", 2, [480]),
        ("bcast --bytes 0 --bytes 3 --bytes 100001", 3, [0, 3, 100001]),
        ("reduce --root 2 --bytes 8 --bytes 80008", 3, [8, 80008]),
        ("allreduce --dims 2x1x2 --bytes 0 --bytes 808", 4, [0, 808]),
        ("scan --bytes 808", 3, [808]),
        ("scatter --root 1 --bytes 101", 3, [101]),
        ("gather --bytes 101", 3, [101]),
        ("allgather --bytes 101", 3, [101]),
        ("alltoall --bytes 101", 3, [101]),
        ("neighbor-alltoall --bytes 0 --bytes 4 --bytes 9001", 2, [0, 4, 9001]),
        ("neighbor-alltoall --dimension 5 --bytes 4", 4, [4]),
        ("neighbor-alltoall --stencil D2Q9 --periodic y --bytes 12", 6, [12]),
        ("neighbor-alltoall --periodic none --bytes 4", 1, [4]),
        ("halo --stencil D3Q27 --cells 1 --cells 20", 2, [8, 64000]),
        ("halo --stencil D3Q15 --periodic none --cells 3", 4, [216]),
        ("halo --stencil von-neumann:2 --dimension 2 --periodic x --cells 5", 6, [200]),
        ("halo --dimension 1 --periodic none --cells 4", 1, [32]),
        ("heat --cells 1 --cells 5", 8, [8, 1000]),
        ("sparse --partners 2 --bytes 0 --bytes 9001", 4, [0, 9001]),
        ("sparse --partners 5 --bytes 8", 1, [8]),
        ("group --bytes 0 --bytes 3 --bytes 90001", 3, [0, 3, 90001]),
    ],
)
def test_all_variants_give_right_data(command, ranks, sizes):
    result = bench(command + " --repeat 2 --json", ranks)
    assert result.returncode == 0, result.stderr
    entries = json.loads(result.stdout)
    name = command.split()[0]
    assert [(each["name"], each["bytes"], each["variant"]) for each in entries] == [
        (name, size, variant) for size in sizes for variant in VARIANTS[name]
    ]
    assert all(list(each) == ["name", "variant", "bytes", "microseconds"] for each in entries)


@pytest.mark.parametrize(("ranks", "side"), [(1, 16), (3, 23)])
def test_the_solvers_are_right_on_this_device(ranks, side):
    result = bench("device --cells 16 --repeat 2 --json", ranks)
    assert result.returncode == 0, result.stderr
    entries = {each["variant"]: each for each in json.loads(result.stdout)}
    assert list(entries) == VARIANTS["device"]
    for each in entries.values():
        assert (each["cells"], each["right"]) == (side, True)
        assert 0 <= each["error"] <= each["allowed"] <= 0.005
    flow = entries["flow-float"]
    assert flow["gbs"] == pytest.approx(flow["mlups"] * 2 * 19 * 4 / 1000, rel=1e-4)


def test_the_table_of_a_device_has_the_chosen_rows():
    result = bench("device --cells 16 --repeat 1 --variant sum --variant linear", 1)
    assert result.returncode == 0, result.stderr
    title, _, _, *rows = result.stdout.splitlines()
    assert re.fullmatch(r"device: \w+ on 1 rank; the memory copies [\d.]+ GB/s", title)
    assert [row.split()[0:5:4] for row in rows] == [["sum", "right"], ["linear", "right"]]


def test_the_sparse_exchange_says_what_it_chose():
    command = "sparse --partners 9 --bytes 8 --bytes 90000 --repeat 1 --explain"
    result = bench(command, 6, {"CARTWRIGHT_NODES": "1x4+1x2"})
    assert result.returncode == 0, result.stderr
    assert re.findall(r"auto runs (\S+)", result.stdout) == [
        "locality-personalized",
        "personalized",
    ]


def test_the_table_has_the_chosen_variants_and_their_ratios_to_mpi():
    result = bench("halo --cells 4 --variant packed --variant mpi", ranks=1)
    title, _, head, packed, mpi = result.stdout.splitlines()
    assert "1x1x1 ranks, periodic" in title
    assert head.endswith("over mpi")
    assert packed.split()[:3] == ["4x4x4", "512", "packed"]
    assert mpi.split()[0:3:2] == ["mpi", "1.000"]


def test_help_is_printed_once_and_names_everything():
    result = bench("--help")
    assert result.returncode == 0
    assert result.stdout.count("Examples:") == 1
    for name, variants in VARIANTS.items():
        assert name in result.stdout
        assert ", ".join(variants) in result.stdout


def test_a_measured_profile_serves_the_next_job_and_no_other(tmp_path):
    path = tmp_path / "lab.profile"
    env = {"CARTWRIGHT_NODES": "1x2+1x1/1x1", "CARTWRIGHT_PROFILE": str(path)}
    entries = json.loads(bench(f"plogp --output {path} --json", 4, env).stdout)
    gaps = {(each["variant"], each["bytes"]): each["microseconds"] for each in entries}
    for level in ("node", "site", "wide-area"):
        assert {(f"{level}.{name}", 0) for name in ("L", "os", "or", "g")} < gaps.keys()
        growing = [gap for (name, _), gap in gaps.items() if name == f"{level}.g"]
        assert growing == sorted(growing)
    assert min(gaps.values()) > 0
    assert "node 0 0 1\nnode 0 2\nnode 1 3\n" in path.read_text()

    command = "bcast --bytes 1000 --variant auto --repeat 1 --explain"
    assert "the model predicts" in bench(command, 4, env).stdout
    predicted = bench("bcast --bytes 8 --predict 64x8/64x8", 1, env)
    assert (
        f"PREDICTED, not measured, for 1024 ranks on 64x8/64x8, by P-LogP with {path}"
        in predicted.stdout
    )
    other = bench(command, 3, env | {"CARTWRIGHT_NODES": ""})
    assert (other.returncode, other.stdout) == (2, "")
    assert other.stderr.count("it has 4 ranks and the job 3") == 1


def test_plogp_overwrites_no_other_file(tmp_path):
    (tmp_path / "notes").write_text("# my notes on the cartwright-profile format")
    assert bench(f"plogp --output {tmp_path}/notes").returncode == 2
    assert (tmp_path / "notes").read_text() == "# my notes on the cartwright-profile format"


@pytest.mark.parametrize("program", ["cartwright-bench", "cartwright-heat", "cartwright-lbm"])
def test_help_needs_no_job_that_fits_the_variables(program):
    env = {"CARTWRIGHT_NODES": "4x8/4x8", "CARTWRIGHT_PROFILE": "of another job"}
    assert "--version" in launch(program, "--help", env=env).stdout


@pytest.mark.parametrize(("machine", "size"), [("256x64/256x64", 1 << 20), ("2x2/2x2", 10**12)])
def test_a_prediction_with_too_many_messages_says_so(machine, size):
    result = bench(f"allgather --predict {machine} --bytes {size} --variant auto", ranks=1)
    assert "too many messages" in result.stdout


def test_predictions_are_marked_and_follow_the_textbook():
    model = "--predict 1024x16 --model cut-through --ts 1e-6 --tw 1e-9 --dims 128x128"
    result = bench(f"bcast {model} --variant mesh --bytes 1000 --json", ranks=1)
    assert json.loads(result.stdout) == [
        {"name": "bcast", "variant": "mesh", "bytes": 1000, "microseconds": 256, "predicted": True}
    ]


# Counts the calls of MPI_Bcast on 77 bytes, and loses the data of those on 78 bytes and of every
# MPI_Neighbor_alltoall.
FAULTY_MPI = """
#include <mpi.h>
#include <stdio.h>
static int calls;
int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  calls += count == 77;
  return count == 78 ? MPI_SUCCESS : PMPI_Bcast(data, count, type, root, comm);
}
int MPI_Neighbor_alltoall(const void* a, int b, MPI_Datatype c, void* d, int e, MPI_Datatype f,
                          MPI_Comm g) { return MPI_SUCCESS; }
int MPI_Finalize(void) {
  if (calls > 0) fprintf(stderr, "calls %d\\n", calls);
  return PMPI_Finalize();
}
"""


@pytest.fixture(scope="module")
def faulty_mpi(tmp_path_factory):
    library = tmp_path_factory.mktemp("faulty") / "faulty.so"
    command = ["mpicc", "-shared", "-fPIC", "-o", library, "-x", "c", "-"]
    subprocess.run(command, input=FAULTY_MPI, text=True, check=True)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"}


def test_each_repeat_is_one_call(faulty_mpi):
    def calls(repeats):
        result = bench(f"bcast --variant mpi --bytes 77 --repeat {repeats}", 1, faulty_mpi)
        return int(result.stderr.split()[-1])

    assert calls(103) - calls(3) == 100


def test_wrong_data_ends_the_run(faulty_mpi):
    result = bench("bcast --variant mpi --bytes 78 --repeat 1 --json", 3, faulty_mpi)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("'mpi' gave wrong data on 2 of 3 ranks") == 1


def test_mpi_being_wrong_on_duplicate_edges_is_only_a_warning(faulty_mpi):
    result = bench("neighbor-alltoall --bytes 4 --repeat 1", 2, faulty_mpi)
    assert result.returncode == 0
    assert result.stderr.count("warning: variant 'mpi' gave wrong data") == 1
    assert [row.split()[0] for row in result.stdout.splitlines() if "wrong" in row] == ["mpi"]


@pytest.mark.parametrize(
    ("command", "ranks", "text"),
    [
        ("pingpang", 2, "the benchmarks are pingpong, bcast"),
        ("bcast --variant packed", 1, "its variants are auto, direct, ring"),
        ("bcast --strided", 1, "does not apply to bcast, which takes --bytes"),
        ("halo --bytes 8", 1, "which takes --cells"),
        ("bcast --repeat 0", 1, "from 1 to"),
        ("bcast --bytes 4k", 1, "a whole number"),
        ("reduce --bytes 9", 1, "a multiple of 8, such as 16"),
        ("bcast --root 2", 2, "the ranks are 0 to 1"),
        ("bcast --dims 3x1", 2, "as 2x1 does"),
        ("bcast --model oblivious", 1, "needs --predict"),
        ("bcast --predict 4x", 1, "50x48"),
        ("bcast --predict 4x4 --model logp", 1, "the models are plogp"),
        ("bcast --predict 4x4 --model oblivious --ts 1us", 1, "such as 2.5e-6"),
        ("bcast --predict 4x4 --profile nowhere", 1, "cannot read the network profile"),
        ("plogp --output /no/such/folder", 2, "cannot write there"),
        ("pingpong", 1, "mpirun -n 2"),
        ("pingpong --bytes 64 --bytes 100", 2, "a multiple of 8, such as 96"),
        ("device --cells 8", 1, "one size, from 16 to"),
        ("halo --dimension 4", 1, "from 1 to 3"),
        ("halo --stencil D2Q9 --dimension 3", 1, "moore:1 fit any grid"),
        ("halo --stencil moore:3 --cells 2", 1, "takes 3 to"),
        ("halo --cells 100000", 2, "would fit"),
        ("neighbor-alltoall --bytes 1000000000000", 1, "would fit"),
        ("neighbor-alltoall --dimension 2 --periodic z", 1, "no axis 'z'"),
    ],
)
def test_bad_input_says_what_would_work(command, ranks, text):
    result = bench(command, ranks)
    assert (result.returncode, result.stdout) == (2, "")
    [message] = [line for line in result.stderr.splitlines() if "cartwright-bench:" in line]
    assert text in message
