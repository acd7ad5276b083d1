"""Jobs that Slurm starts, on the nodes and switches of slurm.conf and topology.conf."""

import json

import pytest
from commands import attempt, output_of
from jobs import Case, results
from programs import BLOCK, BUILD, DUCT, only_message

SWITCHES = [{"ash", "cedar"}, {"birch.east.test", "dogwood.west.test"}]
LOCATE_RANKS = BUILD / "tests/bin/locate_ranks"
EIGHT_RANKS = ["--nodes=4", "--ntasks-per-node=2"]
ALLOCATION = ["salloc", "--quiet", *EIGHT_RANKS]
LAUNCHERS = {
    "srun": ["srun", "--mpi=pmix", *EIGHT_RANKS],
    "cyclic": ["srun", "--mpi=pmix", *EIGHT_RANKS, "--distribution=cyclic"],
    "mpirun": [*ALLOCATION, "mpirun"],
}


@pytest.fixture(params=["heat", "lbm"])
def case(request, tmp_path):
    file = tmp_path / "case.yaml"
    file.write_text(BLOCK if request.param == "heat" else DUCT)
    return Case(f"cartwright-{request.param}", file)


def located(listing):
    """The hosts of the ranks, once their nodes and sites are found to be right."""
    hosts, nodes, sites = zip(*map(str.split, listing.splitlines()), strict=True)

    def hosts_by(labels):
        pairs = list(zip(hosts, labels, strict=True))
        return sorted(sorted({host for host, its in pairs if its == each}) for each in set(labels))

    assert hosts_by(nodes) == [[host] for host in sorted(set.union(*SWITCHES))]
    assert hosts_by(sites) == [sorted(switch) for switch in SWITCHES]
    return list(hosts)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_nodes_and_switches_are_detected(launcher):
    hosts = located(output_of(*LAUNCHERS[launcher], LOCATE_RANKS))
    assert len(hosts) == 8
    assert (hosts[0] != hosts[1]) == (launcher == "cyclic")


def test_mpirun_in_a_batch_job_does_not_pass_on_the_switch_of_its_own_node(tmp_path):
    listing = tmp_path / "listing"
    files = [f"--output={listing}", f"--error={tmp_path / 'errors'}"]
    output_of("sbatch", "--wait", *EIGHT_RANKS, *files, f"--wrap=mpirun '{LOCATE_RANKS}'")
    assert len(located(listing.read_text())) == 8


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_results_are_those_of_one_rank(case, launcher, tmp_path):
    case.run(tmp_path / "alone", "checkpoint={}")
    arguments = case.arguments(tmp_path / "job", "checkpoint={}")
    output_of(*LAUNCHERS[launcher], BUILD / "bin" / case.program, *arguments)
    summary = json.loads((tmp_path / "job/summary.json").read_text())
    assert summary["ranks"] == 8
    assert summary["mapping"]["j_sum"] > 0
    assert results(tmp_path / "job") == results(tmp_path / "alone")


def test_bad_input_gives_one_message_and_its_status(case, tmp_path):
    arguments = case.arguments(tmp_path / "job", "time.stepz=1")
    result = attempt(*LAUNCHERS["srun"], BUILD / "bin" / case.program, *arguments)
    assert result.returncode == 2
    assert "stepz" in only_message(result)


@pytest.mark.parametrize("form", ["slurm", "openmpi4"])
def test_ranks_land_where_an_exported_file_says(form, tmp_path):
    names = output_of(*ALLOCATION, "scontrol", "show", "hostnames")
    (tmp_path / "hosts").write_text(names)
    request = [BUILD / "bin/cartwright-map", "--dims=2x4", "--offsets=1,0;-1,0", "--nodes=4x2"]
    wanted = [names.split()[node] for node in json.loads(output_of(*request, "--json"))["node_of"]]
    assert wanted != sorted(wanted, key=names.split().index), "any launch would do"
    file = tmp_path / "exported"
    file.write_text(output_of(*request, "--export", form, "--hosts", tmp_path / "hosts"))
    launch = {
        "slurm": ["env", f"SLURM_HOSTFILE={file}", "srun", "-n", 8, "--distribution=arbitrary"],
        "openmpi4": ["mpirun", "-n", 8, "--rankfile", file],
    }
    assert located(output_of(*ALLOCATION, *launch[form], LOCATE_RANKS)) == wanted
