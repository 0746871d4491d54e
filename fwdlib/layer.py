"""One fully connected layer."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fwdlib import shapes
from fwdlib.activations import ACTIVATIONS, Activation, name_of
from fwdlib.arrays import Array, as_floats


def batch_product(A: Array, W: Array) -> Array:
    """A @ W.T, in whichever of its equal forms NumPy computes fastest."""
    m, (units, inputs) = len(A), W.shape
    # dot is quicker to call than matmul, but wastes a pass on filling its result with zeros.
    multiply: Any = np.ndarray.dot if m * units < 10_000 or inputs == 1 else np.matmul
    # Columns suit a few examples in a wide layer, and many examples in a tiny one.
    Z: Array = multiply(W, A.T).T if m < units or W.size < 100 < m else multiply(A, W.T)
    return Z


class Dense:
    """A fully connected layer: z = W a + b, then g(z).

    The layer keeps its own copies of `W` and `b`. Edit them in place, or assign arrays of the
    same shapes, and the next forward pass uses the new values.

    Args:
        W: The weights, of shape (out, in). Row i belongs to unit i.
        b: The biases, of shape (out,).
        activation: "identity", "relu", "sigmoid", "softmax" or "tanh".

    Attributes:
        g: The activation function. To change it, assign to `activation`.
    """

    def __init__(
        self, W: ArrayLike, b: ArrayLike, activation: str | Activation = "identity"
    ) -> None:
        self._W = as_floats(W, "W").copy()
        self._b = as_floats(b, "b").copy()
        self.activation = activation
        shapes.check_layer(self._W.shape, self._b.shape)

    def affine(self, a: Array) -> Array:
        """z = W a + b in a new array, for floats `a` of shape (in,) or (m, in)."""
        W, b = self._W, self._b
        if W.dtype is not a.dtype:
            W, b = W.astype(a.dtype, copy=False), b.astype(a.dtype, copy=False)
        if a.ndim == 1:
            z: Array = W.dot(a) + b
            return z
        z = batch_product(a, W)
        z += b
        return z

    @property
    def W(self) -> Array:
        """The weights, of shape (out, in)."""
        return self._W

    @W.setter
    def W(self, W: ArrayLike) -> None:
        self._W = _replacement(self._W, W, "W")

    @property
    def b(self) -> Array:
        """The biases, of shape (out,)."""
        return self._b

    @b.setter
    def b(self, b: ArrayLike) -> None:
        self._b = _replacement(self._b, b, "b")

    @property
    def activation(self) -> str:
        """The name of the activation function."""
        return self._activation

    @activation.setter
    def activation(self, activation: str | Activation) -> None:
        self._activation = name_of(activation)
        self.g = ACTIVATIONS[self._activation]

    def __repr__(self) -> str:
        units, inputs = self._W.shape
        return f"Dense({inputs} -> {units}, {self._activation})"


def _replacement(old: Array, values: ArrayLike, name: str) -> Array:
    new = as_floats(values, name)
    if new.shape != old.shape:
        raise ValueError(
            f"This layer's {name} has shape {old.shape} and cannot be replaced by one of shape "
            f"{new.shape}. To change a width, build a new Dense."
        )
    return new.copy()
