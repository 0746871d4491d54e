"""One fully connected layer."""

from numpy.typing import ArrayLike

from fwdlib import shapes
from fwdlib.activations import ACTIVATIONS, ON_COLUMNS, Activation, name_of
from fwdlib.arrays import Array, as_floats
from fwdlib.products import long_affine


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
        W, b = as_floats(W, "W"), as_floats(b, "b")
        self.activation = activation
        shapes.check_layer(W.shape, b.shape)
        self._store(W.copy(), b[:, None].copy())

    def affine(self, a: Array) -> Array:
        """z = W a + b in a new array, for floats `a` of shape (in,) or (m, in)."""
        return self.weigh(a[:, None])[:, 0] if a.ndim == 1 else self.weigh(a.T).T

    def weigh(self, A: Array) -> Array:
        """Z = W A + b in a new array, for floats `A` with one example in each column.

        :meta private:
        """
        W, b, m = self._W, self._b, A.shape[1]
        if A.dtype is not self._precision:
            W, b = W.astype(A.dtype, copy=False), b.astype(A.dtype, copy=False)
        if m > 64 and m * W.size > 30_000:
            return long_affine(W, A, b)
        # In a small pass the calls cost more than the arithmetic. dot is quicker to call
        # than @, and a sum of equal shapes is quicker to set up than a broadcast.
        Z: Array = W.dot(A) + (b if m == 1 else b.repeat(m, 1))
        return Z

    @property
    def W(self) -> Array:
        """The weights, of shape (out, in)."""
        return self._W

    @W.setter
    def W(self, W: ArrayLike) -> None:
        self._store(_replacement(self._W, W, "W"), self._b)

    @property
    def b(self) -> Array:
        """The biases, of shape (out,)."""
        return self._b[:, 0]

    @b.setter
    def b(self, b: ArrayLike) -> None:
        self._store(self._W, _replacement(self.b, b, "b")[:, None])

    @property
    def activation(self) -> str:
        """The name of the activation function."""
        return self._activation

    @activation.setter
    def activation(self, activation: str | Activation) -> None:
        self._activation = name_of(activation)
        self.activate = ON_COLUMNS[self._activation]

    @property
    def g(self) -> Activation:
        """The activation function. To change it, assign to `activation`."""
        return ACTIVATIONS[self._activation]

    def __repr__(self) -> str:
        units, inputs = self._W.shape
        return f"Dense({inputs} -> {units}, {self._activation})"

    def _store(self, W: Array, b: Array) -> None:
        self._W, self._b = W, b  # b is kept as a column, the shape in which it is added.
        self._precision = W.dtype if W.dtype == b.dtype else None


def _replacement(old: Array, values: ArrayLike, name: str) -> Array:
    new = as_floats(values, name)
    if new.shape != old.shape:
        raise ValueError(
            f"This layer's {name} has shape {old.shape} and cannot be replaced by one of shape "
            f"{new.shape}. To change a width, build a new Dense."
        )
    return new.copy()
