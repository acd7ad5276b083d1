"""Checks of arguments, whose messages name the one at fault."""

import difflib
import numbers
import operator
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InputError

Array: TypeAlias = NDArray[np.float64]
StencilLike: TypeAlias = str | Iterable[Iterable[int]]
PeriodicLike: TypeAlias = bool | str | Iterable[bool] | Iterable[str]
T = TypeVar("T")

AXES = ("x", "y", "z")


def shown(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of the shape {value.shape}"
    return "a function" if callable(value) and hasattr(value, "__name__") else reprlib.repr(value)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def instance(value: object, kind: type[T], name: str) -> T:
    if isinstance(value, kind):
        return value
    raise TypeError(f"{name} must be a {kind.__name__}, not {shown(value)}")


def integer(value: Any, name: str, least: int = -(2**31), most: int = 2**31 - 1) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {shown(value)}") from None
    if not least <= whole <= most:
        limit = f"{least} or more" if whole < least else f"at most {most}"
        raise InputError(f"{name} must be {limit}, not {whole}")
    return whole


def is_number(value: object) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.ndim == 0 and value.dtype.kind in "biuf"
    return isinstance(value, numbers.Real)


def number(value: Any, name: str) -> float:
    if is_number(value):
        return float(value)
    raise TypeError(f"{name} must be a number, not {shown(value)}")


def entries(values: Any, name: str) -> list[Any]:
    """The entries of a list with one for each axis. None has none."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list with an entry for each axis, not {shown(values)}")
    return list(values)


def integers(values: Any, name: str) -> list[int]:
    return [integer(each, f"each entry of {name}") for each in entries(values, name)]


def reals(values: Any, name: str) -> list[float]:
    return [number(each, f"each entry of {name}") for each in entries(values, name)]


def choice(word: object, words: Sequence[str], name: str) -> int:
    """The place of `word` among `words`."""
    if isinstance(word, str) and word in words:
        return words.index(word)
    raise InputError(f"unknown {name} {shown(word)}; {offer(str(word), words)}")


def offer(word: str, words: Sequence[str]) -> str:
    nearest = difflib.get_close_matches(word, words, n=1, cutoff=0.7)
    listed = f"the choices are {', '.join(words)}" if words else "there is none"
    return f"did you mean '{nearest[0]}'? T{listed[1:]}" if nearest else listed


def periods(periodic: PeriodicLike, dimension: int) -> list[bool]:
    """From one truth value, one for each axis, or the names of the periodic axes."""
    if isinstance(periodic, bool | np.bool_):
        return [bool(periodic)] * dimension
    given = list(periodic) if isinstance(periodic, str) else entries(periodic, "periodic")
    if all(isinstance(each, str) for each in given):
        chosen = [choice(each, AXES[:dimension], "periodic axis") for each in given]
        return [axis in chosen for axis in range(dimension)]
    if len(given) != dimension or any(each not in (False, True) for each in given):
        raise InputError(
            f"periodic needs True or False for each of the {dimension} axes, not {shown(given)}"
        )
    return [bool(each) for each in given]


def stencil_of(stencil: StencilLike, dimension: int) -> _core.Stencil:
    if isinstance(stencil, str):
        return _core.Stencil.named(stencil, dimension)
    if not isinstance(stencil, Iterable):
        raise TypeError(f"a stencil is a name or a list of offsets, not {shown(stencil)}")
    return _core.Stencil([integers(offset, "an offset of the stencil") for offset in stencil])
