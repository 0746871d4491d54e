"""Plain data: all that passes between a student's code and the judge.

It is None, bool, int, float, str, numeric arrays, the three classes below, and lists, tuples and
dicts of these. It carries none of the student's code, so it cannot bend a comparison.
"""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from fwdlib.activations import ACTIVATIONS
from fwdlib.arrays import Array

Case = tuple[Any, ...]

MOST_ENTRIES = 1_000_000
MOST_DEPTH = 12

_SCALARS: dict[type, Callable[[Any], Any]] = {np.bool_: bool, Integral: int, Real: float, str: str}

SUPPLIED: dict[str, Callable[[Any], Any]] = {
    **ACTIVATIONS,
    "abs": np.abs,
    "sin": np.sin,
    "square": np.square,
}


@dataclass(frozen=True)
class Supplied:
    """A function that a case gives to an answer, by name."""

    name: str

    def __call__(self, z: Any) -> Any:
        return SUPPLIED[self.name](z)

    @property
    def __name__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class TensorData:
    """The numbers of a torch tensor."""

    array: Array


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"

    @staticmethod
    def within(value: Any) -> bool:
        """Whether plain data holds one of these. Any two of a type look alike."""
        if isinstance(value, list | tuple | dict):
            return any(map(Opaque.within, value.values() if isinstance(value, dict) else value))
        return isinstance(value, Opaque)


_UNCHANGING = {type(None), bool, int, float, str, Supplied, Opaque}


def plain(value: Any, holders: tuple[int, ...] = ()) -> Any:
    """A deep copy of `value` in plain data. `holders` are the ids of the containers around it."""
    if type(value) in _UNCHANGING:
        return value
    if isinstance(value, np.ndarray):
        if value.size > MOST_ENTRIES:
            return Opaque(f"an array of shape {value.shape}, far too large")
        if value.dtype.kind in "fiub":
            return np.array(value)
        value = value.tolist()
    if isinstance(value, (list, tuple, dict, range, deque)):
        if id(value) in holders or len(holders) == MOST_DEPTH or len(value) > MOST_ENTRIES:
            return Opaque(f"a {type(value).__name__}, far too large or deep")
        holders = (*holders, id(value))
        if isinstance(value, dict):
            return {_key(key): plain(item, holders) for key, item in value.items()}
        items = [plain(item, holders) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, TensorData):
        return TensorData(value.array.copy())
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor) and value.numel() <= MOST_ENTRIES:
        try:
            held = value.float() if value.dtype == torch.bfloat16 else value
            array = plain(held.numpy(force=True))
        except (TypeError, RuntimeError):  # NumPy cannot hold every kind of tensor.
            array = None
        if isinstance(array, np.ndarray):
            return TensorData(array)
    for kind, convert in _SCALARS.items():
        if isinstance(value, kind):
            return convert(value)
    return Opaque(f"an object of type {type(value).__name__}")


def entries(value: Any) -> int:
    """How many numbers and other items a piece of plain data holds."""
    if isinstance(value, list | tuple | dict):
        return 1 + sum(map(entries, value.values() if isinstance(value, dict) else value))
    return int(getattr(getattr(value, "array", value), "size", 1))


def identical(first: Any, second: Any) -> bool:
    """Whether two pieces of plain data are the same, to the bit."""
    if type(first) is not type(second):
        return False
    if isinstance(first, np.ndarray):
        alike = first.shape == second.shape and first.dtype == second.dtype
        return bool(alike and first.tobytes() == second.tobytes())
    if isinstance(first, TensorData):
        return identical(first.array, second.array)
    if isinstance(first, dict):
        return identical(list(first.items()), list(second.items()))
    if isinstance(first, (list, tuple)):
        return len(first) == len(second) and all(map(identical, first, second))
    return first is second or bool(first == second)


def _key(key: Any) -> str | int:
    return int(key) if isinstance(key, Integral) else str(key)
