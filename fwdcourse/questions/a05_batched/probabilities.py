"""Softmax by row."""

from collections.abc import Callable
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

WHOLE_MATRIX = Mistake(
    "softmax-whole-matrix",
    "Normalises over the whole matrix",
    "Your whole batch sums to 1, so the examples share a single 100% between them. Each example "
    "needs a sum of its own.",
    "softmax",
)
NO_KEEPDIMS = Mistake(
    "no-keepdims",
    "Broadcasts one number per example across the classes",
    "A number that belongs to each row is being applied to a column instead. That happens with a "
    "flat array of shape (m,), which NumPy lines up with the last axis. What shape would give "
    "each row its own?",
    "softmax",
)
NO_SHIFT = Mistake(
    "softmax-no-shift",
    "Exponentiates large logits as they are",
    "Your result is what exp gives on the logits as they are. In float64 it overflows above about "
    "709 and gives 0 below about -745, and both inf / inf and 0 / 0 are NaN. What can you do to "
    "all of a row's logits without changing its softmax? If you do that already, check what exp is "
    "given.",
    "softmax",
)
EPSILON = Mistake(
    "softmax-epsilon-for-shift",
    "Adds an epsilon where a shift is needed",
    "When all of a row's logits are very negative, your row no longer sums to 1. A small number "
    "added to the denominator has that effect, because the exponentials are smaller still. What "
    "can you do to the logits so that the denominator is never tiny?",
    "softmax",
)
GLOBAL_MAX = Mistake(
    "softmax-global-max",
    "Shifts by one maximum for the whole batch",
    "An example whose logits all lie far below another's is left with 0 / 0, as happens when the "
    "whole batch is shifted by one number. One example's result should not depend on any other.",
    "softmax",
)
SHIFT_BY_CLASS = Mistake(
    "softmax-shift-by-class",
    "Shifts each class by its own maximum",
    "Your result is what you get if each class is shifted by its own maximum over the examples. "
    "Softmax stays the same only if all of an example's logits move together.",
    "softmax",
)
POOR_SHIFT = Mistake(
    "softmax-poor-shift",
    "Shifts by the mean or the minimum",
    "Your exp overflows when a row's logits lie far apart, so some of them are still large and "
    "positive when they reach it. Which shift leaves none of them above 0?",
    "softmax",
)
NUMERATOR_ONLY = Mistake(
    "softmax-numerator-only",
    "Shifts the numerator only",
    "Your rows do not sum to 1. They look as if the logits were shifted in the numerator but not "
    "in the denominator, and the shift cancels only if both have it.",
    "softmax",
)
NO_EXPONENTIAL = Mistake(
    "softmax-no-exp",
    "Normalises the logits themselves",
    "Your result is the logits divided by their sum. Logits can be negative and probabilities "
    "cannot: what makes them positive first?",
    "softmax",
)


def _levels(draw: Draw, levels: list[float], k: int) -> Case:
    """A row of close logits at each level, so that no probability is simply 0 or 1."""
    Z = draw.rng.permutation(levels)[:, None] + draw.array(len(levels), k)
    return (_in_float32(Z.clip(-1e4, 1e4)),)


def _far_apart(draw: Draw) -> Case:
    if draw.simple:
        return (draw.rng.permutation([1000.0, -1000.0, -1000.0])[None],)
    Z = draw.rng.uniform(-1e4, 1e4, draw.sizes(2, low=3))
    Z[0, :2] = -1e4, 1e4
    return (_in_float32(Z),)


def _in_float32(Z: Array) -> Array:
    """Large logits that lose nothing in an answer that converts them to float32."""
    return Z.astype(np.float32).astype(float)


def _large(draw: Draw, level: float) -> float:
    return level / 10 if draw.simple else level * draw.rng.uniform(0.9, 1)


def _logits(draw: Draw, m: int, k: int, scale: float = 2.0) -> Case:
    return (draw.array(m, k, scale=scale).clip(-20, 20),)


def _different(draw: Draw) -> list[int]:
    return [size + 1 for size in draw.sizes(2, low=1)]


def _shared_out(
    shift: Callable[[Array], Any], axis: int | None, keep: bool = True, epsilon: float = 0
) -> Any:
    """A softmax that subtracts `shift(Z)`, and sums over `axis`."""

    def softmax(Z: Array) -> Any:
        powers = np.exp(Z - shift(Z))
        return powers / (powers.sum(axis, keepdims=keep) + epsilon)

    return softmax


def _row_max(Z: Array) -> Any:
    return Z.max(1, keepdims=True)


def _column_max(Z: Array) -> Any:
    return Z.max(0)


def _flat_max(Z: Array) -> Any:
    return Z.max(1)


def _numerator_only(shift: Callable[[Array], Any]) -> Callable[[Array], Any]:
    return lambda Z: np.exp(Z - shift(Z)) / np.exp(Z).sum(1, keepdims=True)


_SHIFTS: list[Callable[[Array], Any]] = [np.zeros_like, np.max, _row_max]

SOFTMAX = Question(
    "softmax",
    "write",
    ["Z"],
    {
        "ordinary": Part(
            [
                Kind("different sizes", lambda draw: _logits(draw, *_different(draw)), 2),
                Kind("equal sizes", lambda draw: _logits(draw, *[draw.size()] * 2), 1),
                Kind("one example", lambda draw: _logits(draw, 1, draw.size(5)), 1),
                Kind("all at -20", lambda draw: (np.full((1, 2), -20.0),), 1),
                Kind("one class", lambda draw: _logits(draw, draw.size(5), 1), 1),
                Kind("integers", lambda draw: (draw.integers(*_different(draw)),), 1),
                Kind("small logits", lambda draw: _logits(draw, 3, draw.size(), 0.01), 1),
                Kind("a large batch", lambda draw: _logits(draw, draw.size(3, 70), 10, 4.9), 1),
                Kind(
                    "-20 and 20",
                    lambda draw: (np.append(draw.array(4), [-20, 20]).reshape(2, 3),),
                    1,
                ),
            ]
        ),
        "extreme": Part(
            [
                Kind("all large", lambda draw: _levels(draw, [_large(draw, 1e4)], draw.size()), 1),
                Kind(
                    "all very negative",
                    lambda draw: _levels(draw, [_large(draw, -1e4)] * draw.size(1), draw.size()),
                    1,
                ),
                Kind("rows far apart", lambda draw: _levels(draw, [0, _large(draw, 1e4)], 2), 1),
                Kind("rows of each size", lambda draw: _levels(draw, [-1e4, -90, 0, 1e4], 3), 1),
                Kind("far apart in a row", _far_apart, 1),
                Kind("integers", lambda draw: (draw.integers(2, 3) + 800,), 1),
            ]
        ),
    },
    reference=fw.softmax,
    tolerance=TOLERANCE,
    may_use="nothing",
    clues=[
        *(WHOLE_MATRIX.like(_shared_out(shift, None)) for shift in _SHIFTS),
        *(common.BATCH_AXIS.like(_shared_out(shift, 0)) for shift in [*_SHIFTS, _column_max]),
        *(NO_KEEPDIMS.like(_shared_out(shift, 1, keep=False)) for shift in [*_SHIFTS, _flat_max]),
        NO_KEEPDIMS.like(_shared_out(_flat_max, 1)),
        NO_SHIFT.like(_shared_out(np.zeros_like, 1)),
        *(EPSILON.like(_shared_out(np.zeros_like, 1, epsilon=10.0**-n)) for n in range(6, 13)),
        GLOBAL_MAX.like(_shared_out(np.max, 1)),
        SHIFT_BY_CLASS.like(_shared_out(_column_max, 1)),
        POOR_SHIFT.like(_shared_out(lambda Z: Z.mean(1, keepdims=True), 1)),
        POOR_SHIFT.like(_shared_out(lambda Z: Z.min(1, keepdims=True), 1)),
        NUMERATOR_ONLY.like(_numerator_only(_row_max)),
        NUMERATOR_ONLY.like(_numerator_only(np.max)),
        NO_EXPONENTIAL.like(lambda Z: Z / Z.sum(1, keepdims=True)),
        common.FLAT_RESULT.like(lambda Z: fw.softmax(Z).squeeze()),
        common.INTEGER_RESULT.like(lambda Z: fw.softmax(Z).astype(Z.dtype)),
        common.CASTING_ERROR,
    ],
)
