"""One fully connected layer."""

from numpy.typing import ArrayLike

from fwdlib import shapes
from fwdlib.activations import ACTIVATIONS, Activation, name_of
from fwdlib.arrays import Array, as_floats


class Dense:
    """A fully connected layer: z = W a + b, then g(z).

    The layer keeps its own copies of `W` and `b`. Edit them in place, or assign arrays of the
    same shapes, and the next forward pass uses the new values.

    Args:
        W: The weights, of shape (out, in). Row i belongs to unit i.
        b: The biases, of shape (out,).
        activation: "identity", "relu", "sigmoid", "softmax" or "tanh".
    """

    def __init__(
        self, W: ArrayLike, b: ArrayLike, activation: str | Activation = "identity"
    ) -> None:
        self._W = as_floats(W, "W").copy()
        self._b = as_floats(b, "b").copy()
        self._activation = name_of(activation)
        shapes.check_layer(self._W.shape, self._b.shape)

    def affine(self, a: Array) -> Array:
        """z = W a + b in a new array, for floats `a` of shape (in,) or (m, in)."""
        W = self._W if self._W.dtype == a.dtype else self._W.astype(a.dtype)
        # The same numbers as a @ W.T, but each unit's values lie side by side in memory,
        # where NumPy adds its bias fastest.
        z: Array = (W @ a.T).T
        z += self._b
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

    @property
    def g(self) -> Activation:
        """The activation function."""
        return ACTIVATIONS[self._activation]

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
