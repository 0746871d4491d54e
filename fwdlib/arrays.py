"""What fwdlib accepts as numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


def as_numbers(values: ArrayLike, name: str) -> Array:
    """View `values` as an array of real numbers, without copying one that already is."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; make them equally long.") from None
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, but its dtype is {array.dtype}.")
    return array


def as_floats(values: ArrayLike, name: str) -> Array:
    """Keep float32 and float64 as they are, and turn other numbers into float64."""
    if type(values) is np.ndarray and values.dtype in FLOATS:
        return values
    array = as_numbers(values, name)
    return array if array.dtype in FLOATS else array.astype(np.float64)
