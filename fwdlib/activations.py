"""The activation functions g.

Like NumPy's own functions, each returns a new array unless `out` says where to write.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from fwdlib.arrays import Array, as_floats

_ZERO, _INFINITY = np.array(0, np.float32), np.array(np.inf, np.float32)


class Activation(Protocol):
    def __call__(self, z: ArrayLike, *, out: Array | None = None) -> Array: ...


def identity(z: ArrayLike, out: Array | None = None) -> Array:
    """g(z) = z, for an array of any shape."""
    if out is not None and out is z:
        return out
    return np.positive(as_floats(z, "z"), out=out)


def relu(z: ArrayLike, out: Array | None = None) -> Array:
    """g(z) = max(0, z), entry by entry."""
    if out is None or z is not out:
        z = as_floats(z, "z")
    # The same values either way: maximum starts sooner, and clip runs three times as fast.
    return np.maximum(z, _ZERO, out=out) if z.size < 2000 else z.clip(_ZERO, _INFINITY, out)


def tanh(z: ArrayLike, out: Array | None = None) -> Array:
    """g(z) = tanh(z), entry by entry; between -1 and 1."""
    return np.tanh(as_floats(z, "z"), out=out)


# Far below zero exp(-z) overflows to infinity, and 1 / infinity is the right answer, 0.
@np.errstate(over="ignore", under="ignore")
def sigmoid(z: ArrayLike, out: Array | None = None) -> Array:
    """g(z) = 1 / (1 + exp(-z)), entry by entry; between 0 and 1."""
    denominator = np.exp(np.negative(as_floats(z, "z"), out=out), out=out)
    denominator += 1.0
    return np.divide(1.0, denominator, out=out)


@np.errstate(over="ignore", under="ignore")
def softmax(z: ArrayLike, axis: int = -1, *, out: Array | None = None) -> Array:
    """g(z)_i = exp(z_i) / sum_j exp(z_j), over `axis`: by default, each row sums to 1."""
    z = as_floats(z, "z")
    # Shifting an example's scores leaves its softmax alone, and keeps exp from overflowing.
    shifted = np.subtract(z, z.max(axis, keepdims=True, initial=-np.inf), out=out)
    powers: Array = np.exp(shifted, out=out)
    powers /= powers.sum(axis, keepdims=True)
    return powers


ACTIVATIONS: dict[str, Activation] = {
    "identity": identity,
    "relu": relu,
    "sigmoid": sigmoid,
    "softmax": softmax,
    "tanh": tanh,
}


def softmax_of_columns(Z: Array, out: Array | None = None) -> Array:
    return softmax(Z, axis=0, out=out)


# The activations for one example in each column. Only softmax can tell the difference.
ON_COLUMNS: dict[str, Callable[..., Array]] = {**ACTIVATIONS, "softmax": softmax_of_columns}


def name_of(activation: str | Activation) -> str:
    """The name of an activation that was given by name or as one of the functions above."""
    for name, g in ACTIVATIONS.items():
        if activation is g or (isinstance(activation, str) and activation.lower() == name):
            return name
    raise ValueError(
        f"Unknown activation {activation!r}. Use one of {', '.join(map(repr, ACTIVATIONS))}; "
        "'identity' leaves z as it is."
    )
