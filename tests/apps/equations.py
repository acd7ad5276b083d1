"""Cases of cartwright-stencil that are written as dictionaries."""

from functools import partial

import h5py
import yaml
from programs import solve

stencil = partial(solve, "cartwright-stencil")

# All that depends on the step or the time, a coefficient, every kind of wall, and wide reads.
MIXED = """\
domain: {size: [1.3, 0.9, 0.7], cells: [13, 10, 9], origin: [1, 2, -3], periodic: [z]}
parameters: {noise: 0.1}
tables:
  load: {rows: [[0, 1], [0.01, 3]]}
fields:
  k: {initial: "1 + random()"}
  u:
    initial: "sin(7*x*y) + 0.1*d_dz(k)"
    boundaries:
      {x_min: {value: "y*cos(100*t)"}, default: {gradient: "z + load(t) - u"}, y_max: mirror}
  T: {initial: "random_normal()"}
rates:
  u: "0.1*div_grad(k, u) - u*T[1,-1,1] + sin(300*t)"
  T: "0.1*laplace(T) - d_dx(u^2/2) + noise*random_normal()"
order: 4
time: {steps: 37, step: 0.0003}
probes:
  inside: [1.65, 2.45, -2.65]
"""

# The same in stages: w is written before it is read, and its wall changes in time.
STAGED = [
    "rates=null",
    "fields.w={boundaries: {default: {value: 'sin(200*t)'}}}",
    "updates=[{w: 'k*laplace(u) + t'}, {u: 'u + 0.1*dt*w[-1,0,0]', T: 'u + noise*random()'},"
    " {T: 'T + dt*d_dx(u)*cos(50*t)'}]",
]


def last_fields(folder):
    """Those of the last snapshot, without the axes that have one cell."""
    with h5py.File(max(folder.glob("fields_*.hdf"))) as file:
        return {name: data[...].squeeze() for name, data in file["VTKHDF/CellData"].items()}


def written(folder, **case):
    folder.mkdir(exist_ok=True)
    (folder / "case.yaml").write_text(yaml.safe_dump(case, sort_keys=False))
    return folder / "case.yaml"


def fields_after(folder, ranks=1, **case):
    stencil(written(folder, **case), folder / "run", ranks=ranks)
    return last_fields(folder / "run")
