"""Faults in the sources that neither the compiler nor the linker reports."""

import re
from collections import defaultdict

from programs import ROOT

PARTS = ["stencils", "mapping", "framework", "solvers", "apps/driver"]
DEFINITION = re.compile(r"(?:class|struct|enum class) (\w+)(?: final)?(?: :[^;]*)? \{")


def types_in(text):
    """Those with a name that other files could use too."""
    scopes = []
    # A namespace around one line ends without a comment.
    for line in re.sub(r"namespace [\w:]+ \{\n.*\n\}\n", "", text).splitlines():
        if opened := re.match(r"(?:inline )?namespace ?([\w:]*) \{(?!.*\})", line):
            scopes.append(opened[1])
        elif line.startswith("}  // namespace"):
            scopes.pop()
        elif (defined := DEFINITION.match(line)) and all(scopes):
            yield "::".join([*scopes, defined[1]])


def test_no_two_parts_define_a_type_of_one_name():
    """The linker would give both the inline members of one, and the program would crash."""
    files = defaultdict(set)
    for path in (path for part in PARTS for path in (ROOT / part).rglob("*.[ch]pp")):
        for name in types_in(path.read_text()):
            files[name].add(path)
    assert "cartwright::detail::FlowState" in files
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
