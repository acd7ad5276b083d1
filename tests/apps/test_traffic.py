"""Recording a program that knows nothing of Cartwright, and placing it from the record."""

import itertools
import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from programs import BUILD, launch

PRELOAD = f"LD_PRELOAD={BUILD}/lib/libcartwright-reorder.so"
BINDINGS = ["mpif_h", "mpi", "mpi_f08"]


def preloaded(program, *arguments, ranks, cwd=None, **settings):
    words = [f"CARTWRIGHT_{name}={value}" for name, value in settings.items()]
    words += [BUILD / "tests/bin" / program, *arguments]
    return launch("/usr/bin/env", PRELOAD, *words, ranks=ranks, cwd=cwd)


def read(record):
    rows = [line.split() for line in record.read_text().splitlines() if line[0].isdigit()]
    return {(int(source), int(target)): int(size) for source, target, size in rows}


def write(record, ranks, traffic):
    lines = [f"{source} {target} {size}\n" for (source, target), size in traffic.items()]
    record.write_text(f"cartwright traffic 1\nranks {ranks}\n{''.join(lines)}end\n")
    return record


def halo(rows, columns, between_rows, in_a_row):
    traffic = {}
    for a, b in itertools.permutations(range(rows * columns), 2):
        if abs(a - b) == columns:
            traffic[a, b] = between_rows
        elif abs(a - b) == 1 and a // columns == b // columns:
            traffic[a, b] = in_a_row
    return traffic


def mapped(record, *options):
    result = launch("cartwright-map", "--traffic", record, *options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def destinations(way, rank, size):
    """With a rank once for each message to it."""
    up, down = (rank + 1) % size, (rank - 1) % size
    on_line = [other for other in (rank - 1, rank + 1) if 0 <= other < size]
    return {
        "persistent": [up] * 3,
        "buffered": [up] * 3,
        "backward": [down],
        "across": [1 - rank % 2],
        "line": on_line,
        "line_v": [other for other in on_line if other > rank],
        "line_persistent": on_line,
        "graph": [(rank + 2) % size],
        "all_in_place": [other for other in range(size) if other != rank],
    }.get(way, [up])


@pytest.mark.parametrize("ranks", [4, 7])
def test_every_way_to_send_is_counted_once(tmp_path, ranks):
    ways = ["all_in_place", "send", "ssend", "irsend", "vector", "sendrecv", "replace", "forward"]
    ways += ["backward", "across", "line", "line_v", "line_persistent", "graph", "persistent"]
    ways += ["buffered"]
    result = preloaded(
        "plain_sends", *ways, ranks=ranks, cwd=tmp_path, RECORD="a run", NODES=f"{ranks}x1"
    )
    assert (result.returncode, result.stderr) == (0, "")
    expected = Counter()
    for (place, way), rank in itertools.product(enumerate(ways), range(ranks)):
        for other in destinations(way, rank, ranks):
            expected[rank, other] += 8 << place
    assert read(tmp_path / "a run") == expected


@pytest.mark.parametrize("binding", BINDINGS)
def test_fortran_is_recorded_in_the_order_of_its_launch(tmp_path, binding):
    record = write(tmp_path / "record", 2, {(0, 1): 1})  # an earlier one is replaced
    result = preloaded(f"plain_halo_{binding}", 10, 4, ranks=6, RECORD=record, NODES="2x3")
    assert (result.returncode, result.stderr) == (0, "")
    assert read(record) == halo(3, 2, 400, 400)


def ranks_on_first_node(result, ranks):
    assert result.returncode == 0, result.stderr
    moved = dict(re.findall(r"process (\d+) has rank (\d+)", result.stderr))
    return sorted(int(moved.get(str(process), process)) for process in range(ranks))


@pytest.mark.parametrize("binding", BINDINGS)
def test_fortran_is_reordered(binding):
    result = preloaded(f"plain_halo_{binding}", 10, 1, ranks=8, NODES="2x4", STENCIL="1,0;-1,0")
    assert ranks_on_first_node(result, 4) in ([0, 2, 4, 6], [1, 3, 5, 7])


def test_the_library_takes_its_weights_from_a_record(tmp_path):
    columns = write(tmp_path / "columns", 8, halo(4, 2, 9000, 10))
    result = preloaded("plain_halo_mpi", 10, 1, ranks=8, NODES="2x4", TRAFFIC=columns, VERBOSE=1)
    assert ranks_on_first_node(result, 4) in ([0, 2, 4, 6], [1, 3, 5, 7])
    assert "80 B of the record between nodes" in result.stderr

    # Without the record, both of this program's topologies are reordered.
    rows = write(tmp_path / "rows", 8, halo(2, 4, 10, 9000))
    result = preloaded("plain_topologies", 1, ranks=8, NODES="2x4", TRAFFIC=rows)
    assert result.stdout == "cart 0 1 2 3 4 5 6 7\ngraph 0 1 2 3 4 5 6 7\n"


def test_a_record_that_nothing_asks_for_gets_a_warning(tmp_path):
    record = write(tmp_path / "record", 8, halo(4, 2, 1, 1))
    assert preloaded("plain_topologies", 1, ranks=8, TRAFFIC=record).stderr == ""
    result = preloaded("plain_topologies", 0, ranks=8, TRAFFIC=record)
    assert (result.returncode, result.stderr.count("CARTWRIGHT_TRAFFIC had no effect")) == (0, 1)


def test_a_record_of_other_ranks_ends_the_job_with_one_message(tmp_path):
    record = write(tmp_path / "record", 6, halo(3, 2, 1, 1))
    result = preloaded("plain_topologies", 1, ranks=8, TRAFFIC=record)
    assert (result.returncode, result.stderr.count("from a run of 6 ranks")) == (2, 1)


@pytest.mark.parametrize("name", ["absent/record", "folder", "device", "input"])
def test_a_record_that_cannot_be_written_costs_a_warning(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "input").write_text("run 100")
    (tmp_path / "device").symlink_to("/dev/null")
    result = preloaded("plain_halo_mpi", 10, 1, ranks=2, RECORD=tmp_path / name)
    assert (result.returncode, result.stderr.count("\n")) == (0, 1)
    assert result.stderr.startswith("cartwright: warning: CARTWRIGHT_RECORD")
    assert float(result.stdout) >= 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["device", "folder", "input"]
    assert (tmp_path / "input").read_text() == "run 100"
    assert (tmp_path / "device").is_symlink()


def test_recording_on_some_ranks_ends_the_job_and_does_not_hang(tmp_path):
    program = BUILD / "tests/bin/plain_sends"
    others = [":", "-n", 1, program, "send"]
    result = preloaded("plain_sends", "send", *others, ranks=2, RECORD=tmp_path / "record")
    assert (result.returncode, result.stderr.count("has not reached all ranks")) == (2, 1)


def test_a_grid_is_recognized_and_cut_along_its_light_axis(tmp_path):
    record = write(tmp_path / "record", 24, halo(6, 4, 5000, 100))
    result = json.loads(mapped(record, "--nodes", "4x6", "--json"))
    assert (result["dims"], result["j_sum"]) == ([6, 4], 2 * 3 * 6 * 100)
    assert result["blocked_j_sum"] == 2 * (3 * 4 * 5000 + 2 * 100)
    table = mapped(record, "--nodes", "4x6", "--picture", tmp_path / "grid.svg")
    assert "process grid 6x4, stencil von-neumann:1" in table
    assert "97% less than the launch order" in table
    assert len(ElementTree.parse(tmp_path / "grid.svg").findall(".//{*}title")) == 4
    exported = mapped(record, "--nodes", "4x6", "--export", "openmpi")
    assert list(map(int, re.findall(r"\+n(\d)", exported))) == result["node_of"]


def test_any_other_graph_is_placed_and_drawn(tmp_path):
    teams = [[0, 5, 7, 10], [1, 2, 8, 9], [3, 4, 6, 11]]
    traffic = {pair: 1000 for team in teams for pair in itertools.permutations(team, 2)}
    record = write(tmp_path / "record", 12, traffic | {(0, 1): 7})
    result = json.loads(mapped(record, "--nodes", "3x4", "--json", "--picture", tmp_path / "t.svg"))
    assert (result["dims"], result["j_sum"]) == (None, 7)
    assert all(len({result["node_of"][rank] for rank in team}) == 1 for team in teams)
    dots = ElementTree.parse(tmp_path / "t.svg").findall(".//{*}path[@opacity]")
    assert len(dots) == 2 * 37


def test_a_record_as_an_editor_saves_it(tmp_path):
    record = write(tmp_path / "record", 24, halo(6, 4, 5000, 100))
    typed = record.read_text().replace(" ", " \t").replace("\n", " # é\r\n\r\n").rstrip()
    (tmp_path / "typed").write_bytes(typed.encode("utf-8-sig"))
    assert mapped(tmp_path / "typed", "--nodes", "4x6") == mapped(record, "--nodes", "4x6")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cut short"),
        ("cartwright traffic 1\nranks 4\n0 1 40", "cut short"),
        ("cartwright traffic 1\nranks 6\nend", "from a run of 6 ranks, and the nodes hold 4"),
        ("cartwright traffic 2\nranks 4\nend", "a later Cartwright"),
        ("cartwright traffic 1\nend", "record:2: 'end' should be 'ranks'"),
        ("cartwright traffic 1\nranks 4\n0 4 1\nend", "record:3: '0 4 1' should be two ranks"),
        ("cartwright traffic 1\nranks 4\n0 1 1e6\nend", "a whole number of bytes"),
        (f"cartwright traffic 1\nranks 4\n0 1 {2**62}\nend", "beyond the limit"),
        ("cartwright traffic 1\nranks 4\nend\n" * 2, "record:4:"),
        ("rank 0=node0 slot=0", "no traffic record"),
    ],
)
def test_a_bad_record(tmp_path, text, message):
    (tmp_path / "record").write_text(text)
    result = launch("cartwright-map", "--traffic", "record", "--nodes", "2x2", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
