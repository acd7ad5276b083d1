"""The stub and the docstrings keep up with the code."""

import ast
import inspect
from pathlib import Path

import cartwright as cw
from cartwright import _core


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(body):
    return {
        each.target.id if isinstance(each, ast.AnnAssign) else getattr(each, "name", "_"): each
        for each in body
    }


def test_the_stub_has_what_the_extension_has():
    stub = declared(ast.parse(Path(cw.__file__).with_name("_core.pyi").read_text()).body)
    assert public(stub) == public(vars(_core))
    for name in public(stub):
        own, pairs = getattr(_core, name), []
        if inspect.isclass(own):
            members = declared(stub[name].body)
            assert public(members) == public(vars(own))
            pairs = [(getattr(own, member), node) for member, node in members.items()]
        for function, node in pairs or [(own, stub[name])]:
            if isinstance(function, property):
                continue
            # pybind11 begins a docstring with the signature.
            count = function.__doc__.splitlines()[0].count(": ")
            assert count == len(node.args.posonlyargs + node.args.args), node.name


def test_all_that_is_public_has_a_docstring():
    for name in cw.__all__:
        own = getattr(cw, name)
        members = vars(own) if inspect.isclass(own) else {}
        for each in [own, *(members[member] for member in public(members))]:
            assert each.__doc__, (name, each)
