"""A kernel of the wrong type fails to compile with one plain message."""

import json
import shlex
import subprocess

import pytest
from programs import BUILD

# Each has types of its own, since the compiler reports a template only once.
MISTAKES = {
    "iterate(u, 1, [](Near<double> n) { return std::array{n(), n()}; });": "not a std::array",
    "sweep(u, [](Near<double>) {}, u);": "must return a value of its field's type",
    "fill(u, [](Cell) { return std::array{1}; });": "not a std::array",
    "ssp_rk3(rate_of(u, [](Near<double> n) { return std::pair(n(), n()); }, u));": "must return",
    "stage(u, [](Near<float> n) { return n(); }, u);": "takes one Near<T> for each input",
    "reduce(op::max, [](double x) { return std::array{x}; }, u);": "not a std::array",
}


def test_each_mistake_gives_one_error(tmp_path):
    listing = BUILD / "compile_commands.json"
    if not listing.exists():
        pytest.skip("this build does not list its commands")
    (entry,) = (
        each for each in json.loads(listing.read_text()) if each["file"].endswith("/life.cpp")
    )
    words = shlex.split(entry["command"])
    if "nvcc" in words[0]:
        pytest.skip("nvcc cannot check the syntax alone")
    source = tmp_path / "wrong.cpp"
    source.write_text(
        "#include <cartwright/cartwright.hpp>\nusing namespace cartwright;\n"
        + "".join(f"void f{i}(Field<double> u) {{ {code} }}\n" for i, code in enumerate(MISTAKES))
    )
    command = [*words[: words.index("-o")], "-w", "-fsyntax-only", source]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    errors = [line for line in result.stderr.splitlines() if "error" in line.partition(": ")[2][:6]]
    assert len(errors) == len(MISTAKES), result.stderr
    for message in MISTAKES.values():
        assert any(message in error for error in errors)
