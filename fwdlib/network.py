"""A chain of layers, and the forward pass through it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fwdlib import shapes
from fwdlib.arrays import FLOATS, Array, as_numbers
from fwdlib.costs import Cost, cost
from fwdlib.layer import Dense
from fwdlib.trace import Trace

Layout = Literal["rows", "columns"]
Forward = Callable[[Sequence[Dense], Array], Array]

# A block's activations are about this many numbers, so that they stay in the cache ...
BLOCK_NUMBERS = 750_000
# ... but a block has at least this many examples, so that wide layers reuse each weight enough.
BLOCK_EXAMPLES = 2000


def sweep(
    layers: Iterable[Dense], A: Array, kept: list[tuple[Array, Array]] | None = None
) -> Array:
    """The recurrence, Z = W A + b and A = g(Z), with one example in each column of A."""
    for layer in layers:
        Z = layer.weigh(A)
        if kept is None:
            A = layer.activate(Z, Z)  # Nothing needs Z again, so A takes over its memory.
        else:
            A = layer.activate(Z)
            kept.append((Z, A))
    return A


def sweep_to_logits(layers: Sequence[Dense], A: Array) -> Array:
    return layers[-1].weigh(sweep(layers[:-1], A))


class Network:
    """A feedforward network of fully connected layers.

    Every method takes one example of shape (d0,) or a batch of shape (m, d0). With
    `layout="columns"` a batch is (d0, m), and so are the results. The layout is never guessed.

    A float32 or float64 array is computed in its own precision; anything else, such as a list
    or integers, in the precision of the first layer's weights. Inputs are never changed.

    Args:
        layers: The layers, from the input to the output.
    """

    def __init__(self, layers: Iterable[Dense]) -> None:
        self._layers = tuple(layers)
        for l, layer in enumerate(self._layers, start=1):
            if not isinstance(layer, Dense):
                raise TypeError(
                    f"Layer {l} is a {type(layer).__name__}; build it with Dense(W, b, activation)."
                )
        weights = [layer.W.shape for layer in self._layers]
        shapes.check_chain(weights)
        self._widths = (weights[0][1], *(units for units, _ in weights))
        self._block = max(BLOCK_EXAMPLES, BLOCK_NUMBERS // sum(self._widths))

    @classmethod
    def random(
        cls,
        widths: Sequence[int],
        hidden: str = "relu",
        output: str = "identity",
        rng: int | np.random.Generator | None = None,
        dtype: DTypeLike = np.float64,
    ) -> Self:
        """A network with random parameters, scaled so that values keep their size with depth.

        Args:
            widths: d0, ..., dL.
            hidden: The activation of every layer but the last.
            output: The activation of the last layer.
            rng: A seed or a generator. The same seed gives the same network.
            dtype: The precision of the parameters.
        """
        shapes.check_widths(widths)
        normal = np.random.default_rng(rng).normal
        layers = [
            Dense(
                normal(0, np.sqrt(2 / inputs), (units, inputs)).astype(dtype),
                normal(0, 0.1, units).astype(dtype),
                hidden,
            )
            for inputs, units in pairwise(widths)
        ]
        layers[-1].activation = output
        return cls(layers)

    def __call__(self, x: ArrayLike, layout: Layout = "rows") -> Array:
        """The output a[L]: (d0,) gives (dL,), and (m, d0) gives (m, dL)."""
        return self._run(sweep, x, layout)

    def logits(self, x: ArrayLike, layout: Layout = "rows") -> Array:
        """The last pre-activation z[L], in the shape of the output."""
        return self._run(sweep_to_logits, x, layout)

    def predict(self, x: ArrayLike, threshold: float = 0.5, layout: Layout = "rows") -> Array:
        """Labels or values, as the last layer's activation implies.

        After softmax, the likeliest class of each example: (m,). After sigmoid, 1 where the
        probability is at least `threshold` and 0 elsewhere: (m,) for one unit, (m, dL) for
        several. After any other activation the task is regression, and this is the output.
        """
        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold is a probability, from 0 to 1; got {threshold!r}.")

        def decide(layers: Sequence[Dense], A: Array) -> Array:
            if layers[-1].activation == "softmax":
                return np.asarray(sweep_to_logits(layers, A).argmax(axis=0))
            output = sweep(layers, A)
            if layers[-1].activation != "sigmoid":
                return output
            labels = (output >= threshold).astype(np.int64)
            return labels[0] if self._widths[-1] == 1 else labels

        return self._run(decide, x, layout)

    def trace(self, x: ArrayLike, layout: Layout = "rows") -> Trace:
        """Run the forward pass and keep every z and a."""
        A, dtype, one = self._read(x, layout)
        first = A.astype(dtype)
        kept: list[tuple[Array, Array]] = []
        sweep(self._layers, first, kept)

        def rows(columns: Array) -> Array:
            return columns[:, 0] if one else columns.T

        return Trace(self._layers, rows(first), [(rows(Z), rows(A)) for Z, A in kept], layout)

    def cost(self, batch: int = 1) -> Cost:
        """The work and memory of one pass over `batch` examples, in the weights' precision."""
        return cost(self._widths, batch, self._layers[0].W.itemsize)

    @property
    def layers(self) -> tuple[Dense, ...]:
        """The layers in order. Python counts from 0, so layer l is `layers[l - 1]`."""
        return self._layers

    @property
    def widths(self) -> list[int]:
        """d0, ..., dL."""
        return list(self._widths)

    @property
    def n_parameters(self) -> int:
        """The number of weights and biases."""
        return self.cost().parameters

    def __repr__(self) -> str:
        steps = [f"{len(layer.b)} {layer.activation}" for layer in self._layers]
        if len(steps) > 8:
            steps[4:-2] = [f"({len(steps) - 6} more layers)"]
        return (
            f"Network({self._widths[0]} -> {' -> '.join(steps)}; {self.n_parameters:,} parameters)"
        )

    def _read(self, x: ArrayLike, layout: Layout) -> tuple[Array, np.dtype, bool]:
        """The examples as columns, the precision to compute in, and whether x is one vector."""
        if type(x) is np.ndarray and x.dtype in FLOATS:
            array, dtype = x, x.dtype
        else:
            array = as_numbers(x, "The input")
            keeps_precision = array.dtype in FLOATS and not isinstance(x, list | tuple)
            dtype = array.dtype if keeps_precision else self._layers[0].W.dtype
        if layout not in ("rows", "columns"):
            raise ValueError(f'layout must be "rows" or "columns", not {layout!r}.')
        one = array.ndim == 1
        A = array[:, None] if one else array.T if layout == "rows" else array
        if A.ndim != 2 or len(A) != self._widths[0]:
            raise shapes.input_error(array.shape, self._layers[0].W.shape, layout)
        return A, dtype, one

    def _run(self, forward: Forward, x: ArrayLike, layout: Layout) -> Array:
        """Apply `forward` a block of examples at a time, so working memory stays bounded."""
        A, dtype, one = self._read(x, layout)
        m, size = A.shape[1], self._block
        if m <= 4 * size:  # So few blocks would not repay the copying of their outputs.
            result = forward(self._layers, A if A.dtype is dtype else A.astype(dtype))
        else:
            for start in range(0, m, size):
                block = forward(self._layers, np.asarray(A[:, start : start + size], dtype))
                if start == 0:
                    result = np.empty_like(block, shape=(*block.shape[:-1], m))
                result[..., start : start + size] = block
                del block  # The next block then reuses its memory.
        return result[..., 0] if one else result.T if layout == "rows" else result
