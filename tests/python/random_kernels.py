"""Seeded random arithmetic on random stencils, each in three languages.

As a script, it writes the C++ program that runs them all.
"""

import random
import sys
from pathlib import Path
from typing import NamedTuple

STEPS = 5
CELLS = [(61,), (23, 19), (17, 16, 9)]


class Text(NamedTuple):
    yaml: str
    python: str
    cpp: str


FORMS = [
    *(Text(*[f"({{0}} {sign} {{1}})"] * 3) for sign in "+-*+-*"),
    Text("({0} / (1 + abs({1})))", "({0} / (1 + abs({1})))", "({0} / (1 + std::fabs({1})))"),
    Text(
        "(sqrt(abs({0})) - {1})", "(np.sqrt(abs({0})) - {1})", "(std::sqrt(std::fabs({0})) - {1})"
    ),
    Text("(-{0}^2 + {1})", "(-{0} ** 2 + {1})", "(-({0} * {0}) + {1})"),
    Text("min({0}, {1})", "np.minimum({0}, {1})", "std::fmin({0}, {1})"),
    Text("if({0} > 0.1, {1}, 0.3)", "np.where({0} > 0.1, {1}, 0.3)", "({0} > 0.1 ? {1} : 0.3)"),
]


class Kernel:
    def __init__(self, seed):
        self.name = f"kernel_{seed}"
        self.chance = chance = random.Random(seed)
        self.cells = CELLS[seed % 3]
        self.periodic = [chance.random() < 0.5 for _ in self.cells]
        drawn = {tuple(chance.randint(-2, 2) for _ in self.cells) for _ in range(7)}
        self.offsets = sorted(offset for offset in drawn if any(offset))
        parts = zip(self.draw(3), self.draw(3), self.read(self.offsets[0]), strict=True)
        self.text = Text(*(f"0.3 * {a} - 0.2 * {b} + 0.4 * {c}" for a, b, c in parts))

    def function(self, numpy):
        return eval(f"lambda n: {self.text.python}", {"np": numpy})

    def read(self, offset):
        steps = ",".join(map(str, offset))
        return Text(f"u[{steps}]", f"n({steps})", f"n({steps})")

    def draw(self, depth):
        if depth > 0:
            form, a, b = self.chance.choice(FORMS), self.draw(depth - 1), self.draw(depth - 1)
            return Text(*(each.format(x, y) for each, x, y in zip(form, a, b, strict=True)))
        if self.chance.random() < 0.2:
            return Text(*[repr(self.chance.random())] * 3)
        return self.read(self.chance.choice([*self.offsets, (0,) * len(self.cells)]))


KERNELS = [Kernel(seed) for seed in range(6)]

PROGRAM = """\
#include <cartwright/cartwright.hpp>

using namespace cartwright;

{functions}
int main(int argc, char** argv) {{
  const Environment env(argc, argv);
{calls}}}
"""

FUNCTION = """\
void {name}(const Communicator& comm) {{
  const Stencil stencil(std::vector<Offset>{offsets});
  const Grid grid(comm, {{.cells = {cells}, .stencil = stencil, .periodic = {periodic}}});
  const Field<double> u("u", grid);
  read_npy("{name}.npy", u);
  iterate(u, {steps}, KOKKOS_LAMBDA(Near<double> n) {{ return {formula}; }});
  write_npy("{name}_cpp.npy", u);
}}
"""


def braced(value):
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(braced, value)) + "}"
    return str(value).lower()


def cpp_program():
    functions = [
        FUNCTION.format(
            name=each.name,
            steps=STEPS,
            formula=each.text.cpp,
            **{key: braced(getattr(each, key)) for key in ("offsets", "cells", "periodic")},
        )
        for each in KERNELS
    ]
    calls = [f"  {each.name}(env.world());\n" for each in KERNELS]
    return PROGRAM.format(functions="\n".join(functions), calls="".join(calls))


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(cpp_program())
