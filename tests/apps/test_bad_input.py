"""Bad input gives one message that says where, a status on all ranks, and touches no result."""

import pytest
from programs import BLOCK, BUILD, command, launch, on_small_disk, only_message, settings

SEALED = "boundaries: {x_min: {flux: 2}}\ntime: {steady: 1e-8}\n"
FROM_SOURCE_TO_TIME = BLOCK[BLOCK.index("source:") : BLOCK.index("probes:")]

# What is replaced, by what, the line that is blamed, and a part of the message.
EDITS = [
    ("conductivity: 30", "conductivty: 30", 4, "did you mean 'conductivity'"),
    ("    density: 2\n", "    density: 2\n    density: 3\n", 6, "duplicate key"),
    ("    density: 2\n", "    density: 2\n    Density: 3\n", 6, "duplicate key"),
    ("    density: 2\n", "", 4, "'density' is missing"),
    ("    density: 2\n", "    density:\n", 5, "the value is missing"),
    ("    density: 2\n", "    density: -2\n", 5, "positive number, not '-2'"),
    ("    density: 2\n", "    density: .nan\n", 5, "finite number"),
    ("    density: 2\n", "    density: 2,5\n", 5, "decimal point"),
    ("density: 3,", "density: 3,5,", 3, "decimals with a point"),
    ("    density: 2\n", "\tdensity: 2\n", 5, "tab"),
    ("size: [1.3, 0.9, 0.7]", "size: [1,3, 0,9, 0,7]", 1, "decimal commas"),
    ("origin: [1, 2, -3]", "origin: [1,2, -3]", 1, "decimal commas"),
    ("probes:", ",\nprobes:", 15, "not valid YAML"),
    ("cells: [13, 10, 9]", "cells: [13.5, 10, 9]", 1, "whole number"),
    ("cells: [13, 10, 9]", "cells: [2, 2, 1]", 1, "use 2 ranks"),
    ("cells: [13, 10, 9]", "cells: [2e4, 2e4, 2e4]", 1, "on a node that has"),
    ("cells: [13, 10, 9]", "cells: [1e9, 1e9, 1e9]", 1, "out of range"),
    ("sin(7*x*y) + z", "sin(7*x*y + z", 8, "expected ')'"),
    ("sin(7*x*y) + z", "sqrt(2.2 - x)", 8, "is NaN at x = 2.25"),
    ('"y*(1 + 10*t)"', "NaN", 11, "finite number"),
    ("y*(1 + 10*t)", "sqrt(1e-6 - t)", 11, "is NaN at x = 1, y = 2.045"),
    ("20 + x", "2 - x", 13, "0 or more"),
    ("x_max:", "z_max:", 12, "periodic in z"),
    ('{flux: "5*z"}', "{flux: 1, temperature: 2}", 12, "takes nothing else"),
    ("[2.3, 2.9, -3]", "[2.3, 2.91, -3]", 17, "y runs from 2 to 2.9"),
    ("{steps: 37}", "{steps: 37, step: 1}", 14, "stability limit of 0.0004"),
    ("{steps: 37}", "{}", 14, "when to stop"),
    ("{steps: 37}", "{steady: 1e-8}", 9, "changes in time"),
    (FROM_SOURCE_TO_TIME, SEALED, 10, "no steady state: 1.26 W enter"),
    ("{steps: 37}", "{steps: 37, scheme: implicit}", 14, "give time.step or time.end"),
    ("{steps: 37}", "{steps: 37, steps_per_pass: 0}", 14, "steps_per_pass"),
    ("probes:", "checkpoint: {every_steps: 0}\nprobes:", 15, "1 or more"),
    ("{sphere:", "{stl:", 7, "the choices are file, scale, translate"),
    ("{sphere:", "{voxels:", 7, "the choices are file, value"),
    ("probes:", "parallel: {dims: [2, 2, 1]}\nprobes:", 15, "needs 4 ranks"),
    ("probes:", "parallel: {mapping: fastest}\nprobes:", 15, "hyperplane"),
    ("probes:", "output: &a {fields: *a}\nprobes:", 15, "aliases"),
    ("probes:", "---\nprobes:", 16, "second YAML document"),
]


@pytest.mark.parametrize(("old", "new", "line", "text"), EDITS, ids=[edit[1] for edit in EDITS])
def test_a_bad_case(block, earlier, old, new, line, text):
    assert old in BLOCK
    block.write_text(BLOCK.replace(old, new))
    # Lets Open MPI return at once when all ranks have exited.
    env = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    result = launch("cartwright-heat", block, *earlier, ranks=3, env=env)
    assert result.returncode == 2
    assert f"block.yaml:{line}: " in only_message(result)
    assert text in only_message(result)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["--restart"], "--restart"),
        (["--max-minutes", "0,5"], "such as 55 or 0.5, not '0,5'"),
        (["--outptu", "x"], "--help"),
        (settings("time.stpes=3"), "--set time.stpes=3: time.stpes: unknown key"),
        (settings("time.stpes=null"), "no key time.stpes to remove"),
        (settings("source=sqrt(abs(t - 0.008) - 0.002)", "output.every_steps=5"), "NaN"),
        (settings("boundaries.default.convection.coefficient=abs(t - 0.008) - 0.001"), "0 or more"),
        (settings("boundaries.x_min.temperature=1/(y - 2)", "probes.c=[1,2,-3]"), "a pole"),
        (["--check", "--set", "time.step=1"], "stability limit"),
        (settings("time"), "KEY=VALUE"),
        (settings("materials.7.density=1"), "list of 2"),
        (settings("domain.cells=[1,"), "not valid YAML"),
    ],
)
def test_a_bad_command_line(block, earlier, arguments, text):
    result = launch("cartwright-heat", block, *earlier, *arguments)
    assert result.returncode == 2
    assert text in only_message(result)


def test_files_and_folders_that_cannot_be_used(block, tmp_path):
    for arguments, text in [
        ([tmp_path / "absent.yaml"], "absent.yaml': No such file"),
        ([tmp_path], "Is a directory"),
        ([block, "--output", block / "below"], "cannot write to the folder"),
        ([block, "--output", "/proc"], "cannot write to the folder '/proc'"),
    ]:
        result = launch("cartwright-heat", *arguments, ranks=2)
        assert result.returncode == 2
        assert text in only_message(result)


def test_nodes_that_do_not_match_the_job(block, earlier):
    result = launch("cartwright-heat", block, *earlier, ranks=2, env={"CARTWRIGHT_NODES": "2x2"})
    assert result.returncode == 2
    assert "CARTWRIGHT_NODES: '2x2' holds 4 ranks" in only_message(result)


def test_every_rank_exits_with_the_status_of_an_error_that_one_rank_sees(block, earlier):
    corner = settings("source=if(x > 2.2 and y > 2.8 and z > -2.4, log(-x), 0)")
    report = ["-c", '"$@"; echo status $?', "sh", BUILD / "bin/cartwright-heat"]
    result = launch("/bin/sh", *report, block, *earlier, *corner, ranks=4)
    assert result.stdout.count("status 2") == 4
    assert "NaN" in only_message(result)


def test_values_that_go_wrong_later_are_never_reported_as_results(block, earlier, simulated_clock):
    gap = settings("source=sqrt((t - 0.002)*(t - 0.004))")
    # The clock stands still, as a run that has taken seconds keeps its history.
    result = launch("cartwright-heat", block, *earlier, *gap, ranks=2, env=simulated_clock(block))
    assert result.returncode == 1
    assert "no longer finite at step 37" in only_message(result)


def test_a_full_disk_leaves_no_partial_file(block, tmp_path):
    disk = tmp_path / "disk"
    run = command("cartwright-heat", block, "--quiet", "--output", disk)
    run += settings("domain.cells=[40,40,40]")
    result = on_small_disk(disk, "200k", f'"$@"; echo status $?; ls -A "{disk}"', *run)
    assert result.stdout == "status 1\nhistory.csv\nreport.html\n"
    assert "the disk has" in only_message(result)
