"""cartwright-map, from the command line."""

import json
import os
import shlex
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from programs import BUILD, launch

HUGE = "--cells 1073741824x1048576 --dims 1x4 --nodes 4x1"
SMALL = "--dims 4x6 --stencil d2q5 --nodes 2x6+3x4"


def run(arguments, cwd=None):
    return launch("cartwright-map", *shlex.split(arguments), cwd=cwd)


def output(arguments, cwd=None):
    result = run(arguments, cwd)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def placed(arguments):
    return json.loads(output(arguments + " --json"))


def test_json_agrees_with_a_count_of_its_own_placement():
    result = placed("--dims 5x7x3 --offsets '-1,0,0;0,2,1' --nodes 3x15+6x10 --periodic x,z")
    nodes = np.array(result["node_of"]).reshape(result["dims"])
    assert np.bincount(nodes.ravel()).tolist() == [15] * 3 + [10] * 6
    first = nodes != np.roll(nodes, 1, axis=0)
    second = (nodes != np.roll(nodes, (-2, -1), axis=(1, 2)))[:, :-2]
    leaving = np.bincount(np.concatenate([nodes[first], nodes[:, :-2][second]]))
    assert (result["j_sum"], result["j_max"]) == (leaving.sum(), leaving.max())
    assert result["lower_bound"] <= result["j_sum"]


def test_cells_choose_the_process_grid_and_count_bytes():
    result = placed("--cells 4096x2048 --stencil D2Q5 --nodes 8x16")
    assert result["j_sum"] == 2 * 8 * (3 * 2048 + 4096)
    assert "96 ranks" in output("--cells 4096x4096 --stencil D2Q5 --nodes 1x97")


def test_the_table_has_every_method():
    rows = {line.split()[0]: line for line in output(SMALL).splitlines()[3:13]}
    for method in ("blocked", "hyperplane", "kdtree", "strips", "metis", "bands", "anneal", "best"):
        assert int(rows[method].split()[1]) == placed(f"{SMALL} --method {method}")["j_sum"]
    assert "nodes of equal size" in rows["nodecart"]


@pytest.mark.parametrize(
    ("dims", "nodes", "cut"), [("3x4", "1x12", 0), ("3x4", "12x1", 34), ("1", "1x1", 0)]
)
def test_the_simplest_machines(dims, nodes, cut):
    table = output(f"--dims {dims} --stencil von-neumann:1 --nodes {nodes}")
    costs = {line.split()[1] for line in table.splitlines()[3:13]}
    assert costs == {str(cut)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_launcher_files_say_what_the_json_says(tmp_path, encoding):
    hosts = ["a", "b.example", "c", "d", "e"]
    typed = "# à moi\r\na slots=6\r\n\r\nb.example:6\r\nc\r\nc\r\n d \r\ne # last"
    (tmp_path / "my hosts").write_bytes(typed.encode(encoding))
    nodes = placed(SMALL)["node_of"]

    def exported(launcher):
        return output(f"{SMALL} --export {launcher} --hosts 'my hosts'", tmp_path).splitlines()

    assert exported("slurm") == [hosts[node] for node in nodes]
    ranks = [f"rank {r}={hosts[node]} slot={nodes[:r].count(node)}" for r, node in enumerate(nodes)]
    assert exported("openmpi4") == exported("OpenMPI5") == ranks
    by_node = [",".join(str(r) for r in range(24) if nodes[r] == node) for node in range(5)]
    assert exported("cray") == by_node


def test_a_topology_gives_each_package_a_compact_share(tmp_path):
    grid = "--dims 2x8 --stencil D2Q5 --nodes 1x16 --export cray"
    slots = output(f"{grid} --topology 'package:2 core:8 pu:1'").strip().split(",")
    assert {int(rank) % 8 // 4 for rank in slots[:8]} in ({0}, {1})
    half_empty = "--dims 4 --stencil D1Q3 --nodes 1x4 --topology 'package:2 core:4 pu:1'"
    lines = output(f"{half_empty} --export openmpi").split()
    assert sorted(lines[2::3]) == ["slot=0", "slot=2", "slot=4", "slot=6"]


def test_ranks_with_threads_get_cores_of_their_own():
    line = "--dims 4 --stencil D1Q3 --nodes 2x2 --export openmpi4 --cores-per-rank 3"
    assert output(line).split()[2::3] == ["slot=0-2", "slot=3-5"] * 2
    assert output(f"{line} --topology 'package:2 core:4 pu:1'").split()[5] == "slot=4-6"
    assert "cannot have 3 cores each" in run(f"{line} --topology 'package:1 core:4 pu:1'").stderr


def test_mpirun_binds_ranks_as_the_rankfile_says(tmp_path):
    mpiexec = os.environ.get("MPIEXEC", "mpiexec")
    version = subprocess.run([mpiexec, "--version"], capture_output=True, text=True).stdout
    if "OpenRTE" not in version or len(os.sched_getaffinity(0)) < max(2, os.cpu_count()):
        pytest.skip("needs Open MPI 4 and all of at least two cores")
    (tmp_path / "hosts").write_text("localhost")
    exported = output(
        "--dims 2 --stencil D1Q3 --nodes 1x2 --export openmpi --hosts hosts", tmp_path
    )
    (tmp_path / "ranks").write_text(exported)
    report = "echo $OMPI_COMM_WORLD_RANK $(grep Cpus_allowed_list /proc/self/status)"
    command = [mpiexec, "-n", "2", "--rankfile", tmp_path / "ranks", "sh", "-c", report]
    env = {name: value for name, value in os.environ.items() if "binding_policy" not in name}
    lines = subprocess.run(command, capture_output=True, text=True, env=env, timeout=60).stdout
    assert len({line.split()[-1] for line in lines.splitlines()}) == 2


def test_the_picture_has_a_slice_for_each_plane_and_every_node(tmp_path):
    output("--dims 6x4x3 --stencil D3Q7 --nodes 6x12 --picture 'a <b>.svg'", tmp_path)
    root = ElementTree.parse(tmp_path / "a <b>.svg").getroot()
    assert len(root.findall("{*}g")) == 3
    assert {title.text for title in root.iterfind(".//{*}title")} == {f"node {n}" for n in range(6)}


def test_it_needs_no_mpi():
    libraries = subprocess.run(
        ["ldd", BUILD / "bin/cartwright-map"], capture_output=True, text=True
    ).stdout
    assert "libhwloc" in libraries
    assert "mpi" not in libraries


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("--dims 4x6 --stencil D2Q5 --nodes 5x5", "24 positions, but the nodes hold 25"),
        ("--dims 4x6 --offsets 1,0,0 --nodes 4x6", "3 entries"),
        ("--dims 4x6 --offsets '1,0;1' --nodes 4x6", "one entry an axis"),
        ("--dims 4x6 --offsets '1,0.5' --nodes 4x6", "whole numbers"),
        ("--dims 4x6 --offsets '' --nodes 4x6", "empty"),
        ("--dims 4x6 --offsets 0,0 --nodes 4x6", "empty"),
        ("--dims 4x0 --stencil D2Q5 --nodes 4x6", "'0' as an extent"),
        ("--dims 99999999999999999999x2 --stencil D2Q5 --nodes 4x6", "as an extent"),
        ("--dims 65536x65536 --stencil D2Q5 --nodes 4x6", "the limit is 16777216"),
        ("--cells 1000000x1000000 --stencil D2Q5 --nodes 1000000x48", "limit of 16777216"),
        ("--dims 4x6 --stencil D2Q7 --nodes 4x6", "D2Q9"),
        ("--dims 4x6 --stencil D3Q7 --nodes 4x6", "3 dimensions"),
        ("--stencil D2Q5 --nodes 4x6", "--dims or --cells"),
        (f"{SMALL} --method magic", "kdtree"),
        (f"{SMALL} --method nodecart", "equal size"),
        (f"{SMALL} --objective mean", "max, sum"),
        (f"{SMALL} --uplinks 2", "several switches"),
        (f"{SMALL} --torus 5", "must be equal"),
        ("--dims 4x6 --stencil D2Q5 --nodes 4x6 --torus 2x3", "multiply to the 4 nodes"),
        (f"{SMALL} --traffic two", "excludes"),
        (f"{SMALL} --periodic z", "no axis 'z'"),
        (f"{SMALL} --export pbs", "slurm"),
        (f"{SMALL} --export slurm", "--hosts"),
        (f"{SMALL} --export slurm --hosts two", "5 nodes and 2 host names"),
        (f"{SMALL} --export slurm --hosts range", "range:2: 'n[1-4]'"),
        (f"{SMALL} --export slurm --hosts joined", "joined:1: 'a:2,b:2'"),
        (f"{SMALL} --export slurm --hosts few", "few:4: c has slots=3, but would get 4 ranks"),
        (f"{SMALL} --topology newer.xml", "format version 9.0"),
        (f"{HUGE} --offsets 0,262144 --bytes-per-cell 4096", "smaller grid or stencil"),
        (f"{SMALL} --topology absent.xml", "lstopo"),
        (f"{SMALL} --picture absent/p.svg", "cannot write"),
    ],
)
def test_bad_input(tmp_path, arguments, text):
    (tmp_path / "joined").write_text("a:2,b:2\n")
    (tmp_path / "few").write_text("a slots=4\nb:6\na slots=2\nc slots=3 max_slots=8\nd\ne\n")
    (tmp_path / "newer.xml").write_text('<?xml version="1.0"?>\n<topology version="9.0"/>\n')
    (tmp_path / "two").write_text("a\nb\n")
    (tmp_path / "range").write_text("a\nn[1-4]\n")
    result = run(arguments, tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert text in result.stderr


def ball_of_weights():
    z, y, x = np.ogrid[:50, :40, :30]
    return np.where(x**2 + y**2 + z**2 < 900, 1 + x / 10, 0).astype("f4")


def test_weights_are_shared_out_and_drawn(tmp_path):
    weights = ball_of_weights()
    np.save(tmp_path / "work.npy", weights)
    arguments = f"--weights {tmp_path}/work.npy --stencil D3Q7 --nodes 2x3"
    result = placed(f"{arguments} --picture {tmp_path}/cuts.svg")
    sums = weights.astype(float)
    for axis, cuts in enumerate(reversed(result["cuts"])):
        sums = np.add.reduceat(sums, [0, *cuts], axis=axis)
    assert result["imbalance"] == pytest.approx(sums.max() / sums.mean())
    assert result["imbalance"] <= 1.15
    assert f"{result['imbalance']:.2f} times the mean work" in output(arguments)
    assert 0 < placed(arguments + " --halos where-work")["j_sum"] < 0.7 * result["j_sum"]

    drawn = ElementTree.parse(tmp_path / "cuts.svg").findall(".//{*}g/{*}rect")
    assert len(drawn) == 6
    assert {int(block.get("y")) for block in drawn} == {0, *result["cuts"][1]}


def test_an_image_gives_the_weights_by_its_values(tmp_path):
    is_fluid = ball_of_weights() > 0
    np.save(tmp_path / "fluid.npy", is_fluid.astype(">i4"))
    labels = np.where(is_fluid, 7 * (np.arange(30) % 2), 255).astype("u1")
    first, *rest = map(Image.fromarray, labels)
    first.save(tmp_path / "scan.tif", save_all=True, append_images=rest)
    common = "--stencil D3Q19 --nodes 1x5"
    by_values = placed(f"--weights {tmp_path}/scan.tif --values 0,7 {common}")
    assert by_values["cuts"] == placed(f"--weights {tmp_path}/fluid.npy {common}")["cuts"]
    assert by_values["cuts"] != placed(f"--cells 30x40x50 {common}")["cuts"]


@pytest.mark.parametrize(
    ("weights", "more", "message"),
    [
        ([[1, 2], [-1, 3]], "", "w.npy: the cell (0, 1) has the weight -1;"),
        ([[1, np.nan], [1, 3]], "", "the cell (1, 0) has the weight nan;"),
        ([[0, 0], [0, 0]], "", "the weights of all cells are 0"),
        ([[0, 5], [9, 0]], "--values 1", "the value 1 of --values; the image holds 0, 5, 9"),
        ([[0, 5], [9, 0]], "--values 5,a", "cannot take 'a'"),
        ([[0, 5], [9, 0]], "--cells 2x2", "excludes"),
    ],
)
def test_bad_weights_are_refused(tmp_path, weights, more, message):
    np.save(tmp_path / "w.npy", weights)
    result = run(f"--weights w.npy --stencil D2Q5 --nodes 1x2 {more}", cwd=tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr
