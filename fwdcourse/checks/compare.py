"""Compares plain values: shape before value, and never by broadcasting.

Each function raises `Wrong` with a sentence about `what`, such as "The result".
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fwdcourse.checks.trial import Wrong
from fwdcourse.probing.plain import Opaque, TensorData, identical
from fwdlib.arrays import Array

RESULT = "The result"


def as_array(
    value: Any, shape: Sequence[int | None] | None = None, what: str = RESULT, finite: bool = True
) -> Array:
    """`value` as a float array. None in `shape` allows any length along that axis."""
    try:
        array = np.asarray(_without_tensors(value))
    except ValueError:
        raise Wrong(f"{what} has rows of different lengths.", symptom="wrong-shape") from None
    if array.dtype.kind not in "fiub":
        due = "a number" if shape == () else "an array of numbers"
        raise Wrong(f"{what} should be {due}, but is {describe(value)}.", symptom="wrong-shape")
    if shape is not None and not (
        len(shape) == array.ndim
        and all(due in (None, length) for due, length in zip(shape, array.shape, strict=True))
    ):
        due = f"have shape {tuple(shape)}".replace("None", "any") if shape else "be a single number"
        found = f"has shape {array.shape}" if array.ndim else "is a single number"
        raise Wrong(f"{what} should {due}, but {found}.", symptom="wrong-shape")
    if finite and not np.isfinite(array).all():
        raise Wrong(f"{what} holds NaN or infinity.", symptom="nan")
    return array.astype(np.float64)


def as_integer(value: Any, what: str = RESULT) -> int:
    """`value` as a whole number, however it was stored."""
    if type(value) is int:
        return value
    number = float(as_array(value, (), what))
    if not number.is_integer():
        raise Wrong(f"{what} should be a whole number, but is {number:g}.", symptom="wrong-numbers")
    return int(number)


def as_items(value: Any, count: int | None = None, what: str = RESULT) -> list[Any]:
    """The items of a list or tuple, or the rows of an array."""
    value = value.array if isinstance(value, TensorData) else value
    if not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
        raise Wrong(
            f"{what} should be a list or tuple, but is {describe(value)}.", symptom="wrong-shape"
        )
    if count is not None and len(value) != count:
        due = f"{count} item{'s' * (count != 1)}"
        raise Wrong(f"{what} should have {due}, but has {len(value)}.", symptom="wrong-shape")
    return list(value)


def as_record(value: Any, *keys: str) -> dict[str, Any]:
    """The dict that a question's own probe returned. An answer could have tampered with it."""
    if not isinstance(value, dict) or not value.keys() >= set(keys):
        raise Wrong("Your code interfered with the check.")
    return value


def as_layers(value: Any, inputs: int, outputs: int | None = None) -> list[tuple[Array, Array]]:
    """`value` as a list of (W, b) that fit each other and the given outer widths."""
    pairs = as_items(value)
    if not pairs:
        raise Wrong("The result should have at least one layer.", symptom="wrong-shape")
    layers = []
    for l, pair in enumerate(pairs, start=1):
        if isinstance(pair, np.ndarray):
            text = f"Item {l} of your result is one array, but each layer should be a pair (W, b)."
            raise Wrong(f"{text} Keep each W together with its b.", symptom="wrong-shape")
        W, b = as_items(pair, 2, f"Layer {l}, a pair (W, b),")
        W = as_array(W, (outputs if l == len(pairs) else None, inputs), f"Layer {l}'s W")
        inputs = len(W)
        if inputs == 0:
            raise Wrong(f"Layer {l} has no units.", symptom="wrong-shape")
        layers.append((W, as_array(b, (inputs,), f"Layer {l}'s b")))
    return layers


def require_close(value: Any, expected: Any, tolerance: float = 1e-6, what: str = RESULT) -> None:
    """Require `value` to equal `expected`: integers exactly, and floats within the tolerance.

    A list or tuple may stand for an array, and the other way round.
    """
    holder = "In the result, item " if what == RESULT else what
    if isinstance(expected, dict):
        if not isinstance(value, dict) or value.keys() != expected.keys():
            raise Wrong(f"{what} should be a dict with the keys {list(expected)}.")
        for key, item in expected.items():
            require_close(value[key], item, tolerance, f"{holder}[{key!r}]")
        return
    if isinstance(expected, list | tuple):
        for index, item in enumerate(as_items(value, len(expected), what)):
            require_close(item, expected[index], tolerance, f"{holder}[{index}]")
        return
    if expected is None or isinstance(expected, str):
        same = type(value) is type(expected) and value == expected
    elif isinstance(expected, int | np.integer | np.bool_):
        same = as_integer(value, what) == int(expected)
    elif isinstance(expected, float | np.floating | np.ndarray):
        same = _close(value, np.asarray(expected), tolerance, what)
    else:
        same = type(value) is type(expected) and value == expected
    if not same:
        raise Wrong(f"{what} is not right.", symptom="wrong-numbers")


def is_close(value: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    try:
        require_close(value, expected, tolerance)
    except Wrong:
        return False
    return True


def describe(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of other things"
    names = {type(None): "None", str: "text", dict: "a dict", bool: str(value)}
    return names.get(type(value), "a function" if callable(value) else "a single number")


def _close(value: Any, expected: Array, tolerance: float, what: str) -> bool:
    if expected.dtype.kind == "f" and identical(value, expected):  # As most right answers are.
        return True
    if expected.size == 0 and isinstance(value, list | tuple) and len(value) == 0:
        return expected.shape == (0,)
    got = as_array(value, expected.shape, what, finite=False)
    largest = np.abs(expected).max(initial=0)
    if not np.isfinite(largest):
        # Only a model of a mistake expects NaN or infinity.
        return bool(np.allclose(got, expected, tolerance, tolerance, equal_nan=True))
    allowed = tolerance * (1 + largest) if expected.dtype.kind == "f" else 0
    error = np.abs(got - expected).max(initial=0)
    if not np.isfinite(error):
        raise Wrong(f"{what} holds NaN or infinity.", symptom="nan")
    return bool(error <= allowed)


def _without_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_tensors(item) for item in value]
    return value.array if isinstance(value, TensorData) else value
