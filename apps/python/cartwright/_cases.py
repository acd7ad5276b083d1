"""Runs the cases of the heat, flow and stencil programs."""

import contextlib
import itertools
import json
import os
import re
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _arguments as check
from . import _core, _job
from ._errors import Error, InputError
from ._field import PathLike
from ._results import Result

# The keys that only one program has.
KEYS = {
    "stencil": {"fields", "rates", "updates"},
    "flow": {"fluid", "lattice", "obstacles", "reference", "acceleration", "thermal"},
    "heat": {"materials"},
}
MOST_CASE_BYTES = 1_000_000  # the programs refuse a larger one

OPTIONS = {
    "--overwrite": "overwrite=True",
    "--restart": "restart=True",
    "--output": "output=",
    "--max-minutes": "max_minutes",
    "--set": "set",
}


def run(
    case: PathLike | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    restart: bool = False,
    program: str | None = None,
    max_minutes: float | None = None,
    quiet: bool = True,
    comm: Any = None,
) -> Result:
    """Runs a case as its program would, and returns the results on every rank.

    Ctrl-C writes a checkpoint and raises KeyboardInterrupt. Another signal that stops the programs,
    such as SIGTERM, takes its usual effect once the checkpoint is written.

    Args:
        case: a YAML file, or a dict with the same keys.
        set: values that replace or add keys, such as {"fluid.viscosity": 2e-3}. None removes one.
        output: the folder for the files. By default a new one: output/CASE, output/CASE-2, ...
        overwrite: replace the results that `output` holds.
        restart: go on from the checkpoint that `output` holds.
        program: "heat", "flow" or "stencil". By default the case's keys tell.
        max_minutes: write a checkpoint and return within this time.
        quiet: if False, print the plan and the progress. Warnings are always printed.
        comm: a communicator of mpi4py. By default all ranks.
    """
    if not isinstance(case, Mapping | str | os.PathLike):
        raise TypeError(f"a case is the path of a file or a dict, not {check.shown(case)}")
    if restart and (overwrite or output is None):
        raise InputError("restart=True needs the run's folder as output=, and no overwrite=True")
    if max_minutes is not None and not check.number(max_minutes, "max_minutes") > 0:
        raise InputError(f"max_minutes must be above 0, not {max_minutes}")
    if not isinstance(set, Mapping | None):
        raise TypeError(f"set must be a dict, such as {{'time.end': 2}}, not {check.shown(set)}")
    overrides = [f"{key}={_as_yaml(value)}" for key, value in (set or {}).items()]
    path, text = (Path("case"), _as_yaml(case)) if isinstance(case, Mapping) else (Path(case), None)

    ranks = _job.communicator(comm)
    ranks.meet_for("run")
    if program is None:
        program = ranks.share(_program_of(case).encode() if ranks.rank == 0 else b"").decode()
    check.choice(program, list(KEYS), "program")
    is_new = output is None and not overwrite
    folder = _new_folder(ranks, path.stem) if is_new else Path(output or Path("output", path.stem))
    with contextlib.suppress(Exception):
        sys.stdout.flush()
    try:
        stopped_by = _core.run(
            ranks,
            program,
            os.fspath(path),  # the extension would lose a Ctrl-C while it converts a Path
            text,
            overrides,
            os.fspath(folder),
            bool(overwrite),
            bool(restart),
            max_minutes,
            bool(quiet),
        )
    except Error as error:
        if is_new and ranks.rank == 0:
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise type(error)(_in_python(str(error), is_dict=text is not None)) from None
    if stopped_by == "SIGINT":
        raise KeyboardInterrupt(f"go on with output={str(folder)!r}, restart=True")
    if stopped_by is not None:
        signal.raise_signal(signal.Signals[stopped_by])
    result = Result(folder)
    ranks.refuse_together("")  # no rank may replace the files while another reads them
    return result


def _as_yaml(value: Any) -> str:
    def plain(other: Any) -> Any:
        if isinstance(other, np.ndarray | np.generic):
            return other.tolist()
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, Mapping):
            return dict(other)
        raise TypeError(
            f"a case holds numbers, texts, lists and dicts, not {check.shown(other)}; "
            'write a formula as a text, such as "sin(x)"'
        )

    return json.dumps(value, default=plain, ensure_ascii=False)


def _program_of(case: PathLike | Mapping[str, Any]) -> str:
    """Any program can say what is wrong with a case that names none."""
    keys = list(case) if isinstance(case, Mapping) else _keys_in(Path(case))
    found = {str(key).lower() for key in keys}
    return next((name for name, own in KEYS.items() if own & found), "heat")


def _keys_in(path: Path) -> list[Any]:
    import yaml

    try:
        if not path.is_file():  # a pipe can be read only once
            return []
        with path.open("rb") as file:
            data = file.read(MOST_CASE_BYTES)
    except (OSError, ValueError):
        return []
    try:
        return [key.value for key, _ in yaml.compose(data, yaml.SafeLoader).value]
    except Exception:  # the programs forgive more than PyYAML does
        return re.findall(r"^(\w+)\s*:", data.decode(errors="replace"), re.MULTILINE)


def _new_folder(ranks: _core.Communicator, name: str) -> Path:
    folder, fault = Path("output", name), ""
    if ranks.rank == 0:
        try:
            folder.parent.mkdir(exist_ok=True)
            for number in itertools.count(2):
                with contextlib.suppress(FileExistsError):
                    folder.mkdir()
                    break
                folder = Path("output", f"{name}-{number}")
        except (OSError, ValueError) as error:
            fault = f"cannot make the folder {str(folder)!r}: {error}; choose another with output="
    ranks.refuse_together(fault)
    return Path(os.fsdecode(ranks.share(os.fsencode(folder))))


def _in_python(message: str, is_dict: bool) -> str:
    """A program's message, with the arguments of `run` in place of its options."""
    if is_dict:
        message = re.sub(r"^case(:\d+)*: ", "", message)
    return re.sub(rf"(?<![\w'/-])({'|'.join(OPTIONS)})\b", lambda hit: OPTIONS[hit[1]], message)
