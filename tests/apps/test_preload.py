"""The preload library under a program that knows nothing of it."""

from programs import BUILD, launch

LIBRARY = BUILD / "lib/libcartwright-reorder.so"


def run(*arguments, **settings):
    assignments = [f"{name}={value}" for name, value in settings.items()]
    program = BUILD / "tests/bin/plain_topologies"
    words = [f"LD_PRELOAD={LIBRARY}", "CARTWRIGHT_NODES=2x4", *assignments, program, *arguments]
    return launch("/usr/bin/env", *words, ranks=8)


def groups(result):
    """For each topology, the sets of ranks that share a node."""
    assert result.returncode == 0, result.stderr
    found = {}
    for name, *processes in map(str.split, result.stdout.splitlines()):
        nodes = [int(process) // 4 for process in processes]
        found[name] = sorted([r for r in range(8) if nodes[r] == node] for node in (0, 1))
    return found


def test_reorder_takes_effect():
    result = run(1, CARTWRIGHT_VERBOSE=1)
    assert groups(result) == {
        "cart": [[0, 1, 4, 5], [2, 3, 6, 7]],
        "graph": [[0, 2, 4, 6], [1, 3, 5, 7]],
    }
    assert result.stderr.count("4 edges between nodes, 50% less than blocked") == 1


def test_the_stencil_comes_from_the_environment():
    assert groups(run(1, CARTWRIGHT_STENCIL="0,1;0,-1"))["cart"] == [[0, 1, 2, 3], [4, 5, 6, 7]]


def test_without_reorder_nothing_moves_and_no_setting_is_read():
    result = run(0, CARTWRIGHT_STENCIL="nonsense")
    assert (result.stdout, result.stderr) == ("cart 0 1 2 3 4 5 6 7\ngraph 0 1 2 3 4 5 6 7\n", "")


def test_a_bad_setting_ends_the_job_with_one_message():
    result = run(1, CARTWRIGHT_STENCIL="D3Q91")
    assert result.returncode == 2
    assert result.stderr.count("CARTWRIGHT_STENCIL: unknown stencil 'D3Q91'") == 1


def test_a_stencil_that_does_not_fit_one_grid_gives_way_to_the_default():
    result = run(1, CARTWRIGHT_STENCIL="D3Q19")
    assert groups(result) == groups(run(1))
    assert result.stderr.count("warning: CARTWRIGHT_STENCIL") == 1


def test_parent_ranks_are_given_only_on_request():
    assert run(1, "ask").stdout.count("rank_at_1_0 4\n") == 8
    lines = run(1, "ask", CARTWRIGHT_PARENT_RANKS=1).stdout.splitlines()
    process = next(line for line in lines if line.startswith("cart")).split()[1 + 4]
    assert process != "4"
    assert lines.count(f"rank_at_1_0 {process}") == 8
