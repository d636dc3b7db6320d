"""Checks Python's values, and converts them to the forms that the library takes."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np

from . import _ashlab
from ._errors import InputError, LimitError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from numpy.typing import NDArray

Count: TypeAlias = SupportsIndex | float | str
Path: TypeAlias = str | os.PathLike[str]
Array: TypeAlias = tuple[tuple[int, ...], bytes]
Record = TypeVar("Record", bound="DataclassInstance")


def count(value: Count, name: str, minimum: int = 0, bits: int | None = 64) -> int:
    """A whole number, which may also be written as `1e12` or `"2^40"`."""
    if isinstance(value, str):
        number = _ashlab.parse_count(value)
    elif isinstance(value, float | np.floating):
        if not (float(value).is_integer() and value >= 0):
            raise InputError(f"{name} must be a whole number of {minimum} or more, not {value}")
        # The float 1e30 is not quite the number that was typed.
        number = _ashlab.parse_count(repr(abs(float(value))).replace("+", "").removesuffix(".0"))
    else:
        number = operator.index(value)
    if number < minimum:
        raise InputError(f"{name} must be a whole number of {minimum} or more, not {number}")
    if bits and number >> bits:
        raise LimitError(f"{name} must be below 2^{bits}")
    return number


def text(value: object) -> str:
    """A value in the command line's notation. Rounding errors such as that of 0.1 + 0.2 are removed."""
    if isinstance(value, Integral | np.bool_):
        return str(int(value))
    if isinstance(value, Real):
        number = value if isinstance(value, np.floating) else float(value)
        return np.format_float_positional(number, precision=15, fractional=False, trim="-")
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Sequence | np.ndarray):
        return ",".join(map(text, value))
    raise TypeError(f"a value is a number, a text or a list of numbers, not {type(value).__name__}")


def numbers(given: Any, name: str) -> NDArray[Any]:
    """Any array, table or nested list of real numbers. What is masked or missing becomes NaN."""
    try:
        array = np.asanyarray(given.toarray() if hasattr(given, "toarray") else given)
        if array.dtype.kind == "O" and not any(isinstance(entry, str | bytes) for entry in array.flat):
            array = array.astype(np.float64)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise InputError(f"{name} must be an array of real numbers, not {given!r:.60}")
    return np.ma.filled(array.astype(np.float64), np.nan) if isinstance(array, np.ma.MaskedArray) else np.asarray(array)


def states(given: Any) -> Array:
    array = numbers(given, "the cells")
    with np.errstate(invalid="ignore"):
        small = array.astype(np.uint8, copy=False)
    if array.dtype not in (np.uint8, np.bool_) and not np.array_equal(small, array):
        place = tuple(np.argwhere(small != array)[0].tolist())
        raise InputError(f"a state is a whole number from 0 to 255, and the array has {array[place]} at {place}")
    return small.shape, small.tobytes()


def reals(given: Any, name: str, kind: type[np.floating[Any]] = np.float32) -> Array:
    with np.errstate(over="ignore"):
        array = numbers(given, name).astype(kind)
    return array.shape, array.tobytes()


def sides(size: SupportsIndex | Iterable[SupportsIndex], max_axes: int = 2) -> list[int]:
    """One number is a square."""
    listed = [count(side, "a side", 1) for side in (size if isinstance(size, Iterable) else (size, size))]
    if not 2 <= len(listed) <= max_axes:
        raise InputError(f"a size is a width and a height, not {size}")
    return listed


def cell_list(cells: Mapping[Any, Any] | Iterable[Any]) -> list[tuple[tuple[int, int], int]]:
    """Each x and y with its state, which in a set is 1."""
    listed = cells.items() if isinstance(cells, Mapping) else ((cell, 1) for cell in cells)
    try:
        found = [((operator.index(x), operator.index(y)), operator.index(state)) for (x, y), state in listed]
    except (TypeError, ValueError):
        cause = "off a graph, cells are given by (x, y) pairs of whole numbers, and states by number"
        raise InputError(cause) from None
    if any(not 0 <= state <= 255 or max(abs(x), abs(y)) > 1 << 60 for (x, y), state in found):
        raise InputError("a state is from 0 to 255, and a cell lies within 2^60 of the origin")
    return found


def named(given: Any, name: str) -> dict[str, Any]:
    if not (given is None or hasattr(given, "items")):
        raise TypeError(f"{name} is a dict by name, not {type(given).__name__}")
    return {} if given is None else dict(given.items())


def rectangle(view: Iterable[SupportsIndex]) -> tuple[int, int, int, int]:
    parts = [operator.index(part) for part in view]
    if len(parts) != 4 or min(parts[2:]) < 1:
        raise InputError(f"a view is x, y, width and height, with sides of 1 or more, not {parts}")
    return parts[0], parts[1], parts[2], parts[3]


def from_json(kind: type[Record], source: str | dict[str, Any], **more: Any) -> Record:
    """Builds a dataclass from the matching keys of some JSON."""
    known = (json.loads(source) if isinstance(source, str) else source) | more
    return kind(**{field.name: known.get(field.name) for field in fields(kind)})
