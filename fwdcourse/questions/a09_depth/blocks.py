"""LayerNorm, GELU and the residual block."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question, Trial, Wrong, require_close
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.networks import affine, network
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

DOWN_THE_BATCH = Mistake(
    "norm-down-batch",
    "Normalises each unit across the batch",
    "Your result is what you get with the mean or the variance taken down each column, so that it "
    "depends on the rest of the batch. LayerNorm takes both from the example's own row.",
    "residual",
)
WHOLE_BATCH = Mistake(
    "norm-whole-batch",
    "Normalises a whole batch at once",
    "You use one mean and one variance for the whole batch. Each example needs its own.",
    "residual",
)
NO_EPSILON = Mistake(
    "norm-without-epsilon",
    "Leaves epsilon out of LayerNorm",
    "Your result is what it would be without eps. What do you divide by when all of a row's "
    "entries are equal?",
    "residual",
)
EPSILON_OUTSIDE = Mistake(
    "epsilon-outside-root",
    "Adds epsilon after the square root",
    "Your result is what you get with eps added to the standard deviation. It belongs under the "
    "square root, with the variance, and for a row that hardly varies the two give very different "
    "results.",
    "residual",
)
ONE_FEWER = Mistake(
    "variance-of-a-sample",
    "Divides a variance by d - 1",
    "Your variance divides by one less than the width, as a statistician's estimate does. "
    "LayerNorm takes the plain mean of the squares.",
    "residual",
)
NO_ROOT = Mistake(
    "divides-by-variance",
    "Divides by the variance",
    "Your result is divided by the variance, which is a mean of squares. What turns that back "
    "into a size?",
    "residual",
)
SKIP_NORMALISED = Mistake(
    "skip-normalised",
    "Carries the normalised input round a block",
    "The shortcut carries the normalised values. If the branch gave all zeros, would your block "
    "hand back exactly what it was given?",
    "residual",
)
SUM_CLAMPED = Mistake(
    "sum-clamped",
    "Applies ReLU after a residual sum",
    "Your block's result is never negative, so a negative entry can't pass through it unchanged. "
    "Where does the task put the only ReLU?",
    "residual",
)
GATE_ALONE = Mistake(
    "gelu-gate-alone",
    "Returns GELU's gate alone",
    "Your result always lies between 0 and 1. That is the share of z that GELU lets through, and "
    "it has yet to be multiplied by z.",
    "residual",
)
RELU_FOR_GELU = Mistake(
    "relu-for-gelu",
    "Uses ReLU for GELU",
    "That is a ReLU. GELU is close to it far from 0, but curves smoothly in between.",
    "residual",
)
OTHER_CURVE = Mistake(
    "gelu-other-curve",
    "Gets the shape of GELU's bend wrong",
    "Your result is right far from 0, but not in the bend. Compare your formula with the task's: "
    "a mistyped constant or a misplaced bracket does this, and so does another approximation of "
    "GELU.",
    "residual",
)


def _standard(A: Array, eps: float = 1e-5, axis: int | None = 1, ddof: int = 0) -> Array:
    spread = np.sqrt(A.var(axis, ddof=ddof, keepdims=True) + eps)
    return np.asarray((A - A.mean(axis, keepdims=True)) / spread)


def _varied(draw: Draw, m: int, d: int) -> Array:
    """Rows with so much spread that epsilon makes no visible difference."""
    A = draw.array(m, d, scale=4)
    A[:, 0] = A.max(axis=1) + 8
    return draw.rng.permuted(A, axis=1)


def _rows(draw: Draw, A: Array, eps: float = 1e-5) -> Case:
    d = A.shape[1]
    return A, np.abs(draw.array(d)) + 1, draw.array(d), eps


def _one_flat_row(draw: Draw) -> Case:
    A = _varied(draw, draw.size(), draw.size(3, 6))
    A[-1] = draw.integer(-3, 3)
    return _rows(draw, A)


def _scaled(standard: Callable[[Array, float], Array]) -> Callable[..., Array]:
    return lambda A, gain, shift, eps: gain * standard(A, eps) + shift


def _over(divisor: Callable[[Array, float], Array]) -> Callable[..., Array]:
    """LayerNorm that divides by `divisor(variance, eps)`."""
    return _scaled(lambda A, eps: (A - A.mean(1)[:, None]) / divisor(A.var(1)[:, None], eps))


NORMALISE_ROWS = Question(
    "normalise_rows",
    "write",
    ["A", "gain", "shift", "eps"],
    {
        "values": Part(
            [
                Kind("a batch", lambda draw: _rows(draw, _varied(draw, draw.size(2, 3), 4))),
                Kind("a square batch", lambda draw: _rows(draw, _varied(draw, 3, 3)), 2),
                Kind("one example", lambda draw: _rows(draw, _varied(draw, 1, draw.size())), 1),
                Kind("integers", lambda draw: _rows(draw, _varied(draw, 2, 5).astype(int)), 1),
            ]
        ),
        "epsilon": Part(
            [
                Kind("a row of equal entries", _one_flat_row, 2),
                Kind("rows that hardly vary", lambda draw: _rows(draw, _varied(draw, 2, 3) / 1e3)),
                Kind("a large eps", lambda draw: _rows(draw, _varied(draw, 3, 4), 4.0), 2),
            ]
        ),
    },
    reference=_scaled(_standard),
    tolerance=TOLERANCE,
    clues=[
        DOWN_THE_BATCH.like(_scaled(partial(_standard, axis=0))),
        WHOLE_BATCH.like(_scaled(partial(_standard, axis=None))),
        ONE_FEWER.like(_scaled(partial(_standard, ddof=1))),
        NO_EPSILON.like(_over(lambda variance, eps: np.sqrt(variance))),
        EPSILON_OUTSIDE.like(_over(lambda variance, eps: np.sqrt(variance) + eps)),
        NO_ROOT.like(_over(lambda variance, eps: variance + eps)),
    ],
)


def _gate(Z: Array) -> Array:
    return fw.sigmoid(np.sqrt(8 / np.pi) * (Z + 0.044715 * Z**3))


def _gelu(Z: Array) -> Array:
    return np.asarray(Z * _gate(Z))


def _layer(draw: Draw, m: int, inputs: int, units: int, scale: float = 1.0) -> Case:
    return draw.array(m, inputs, scale=scale), *draw.weights([inputs, units])[0]


def _bends_otherwise(trial: Trial) -> bool:
    A, W, b = trial.case
    z = np.abs(affine(W, A, b))
    allowed = np.where(z < 20, z.clip(0, 1) / 4, 0) + 1e-8
    errors = np.abs(trial.seen.value - trial.expected)
    return np.shape(trial.seen.value) == z.shape and bool((errors <= allowed).all())


GELU_LAYER = Question(
    "gelu_layer",
    "write",
    ["A", "W", "b"],
    {
        "": Part(
            [
                Kind("different sizes", lambda draw: _layer(draw, *draw.sizes(3)), 4),
                Kind("equal sizes", lambda draw: _layer(draw, 3, 3, 3), 2),
                Kind("one example and one unit", lambda draw: _layer(draw, 1, 2, 1), 1),
                Kind("large entries", lambda draw: _layer(draw, 4, 2, 3, scale=300), 1),
                Kind(
                    "integers",
                    lambda draw: tuple(draw.integers(*shape) for shape in [(4, 2), (3, 2), (3,)]),
                    1,
                ),
            ]
        )
    },
    reference=lambda A, W, b: _gelu(affine(W, A, b)),
    tolerance=TOLERANCE,
    clues=[
        GATE_ALONE.like(lambda A, W, b: _gate(affine(W, A, b))),
        RELU_FOR_GELU.like(lambda A, W, b: fw.relu(affine(W, A, b))),
        OTHER_CURVE.always(_bends_otherwise),
        common.NO_BIAS.like(lambda A, W, b: _gelu(affine(W, A, 0 * b))),
        common.BIAS_AFTER_ACTIVATION.like(lambda A, W, b: _gelu(affine(W, A, 0 * b)) + b),
    ],
)


def _block(draw: Draw, m: int, d: int, hidden: int, scale: float = 1.0) -> Case:
    first, second = draw.weights([d, hidden, d])
    return scale * (_varied(draw, m, d) - 4), *first, *second


def _behaves(value: Any, case: Case, *bugs: Mistake, axes: tuple[int, int] = (1, 1)) -> None:
    """Require the value to come from a block with these bugs, and these axes of mean and spread."""
    X, W1, b1, W2, b2 = case
    N = (X - X.mean(axes[0], keepdims=True)) / np.sqrt(X.var(axes[1], keepdims=True) + 1e-5)
    total = (N if SKIP_NORMALISED in bugs else X) + network([(W1, b1), (W2, b2)])(N)
    require_close(value, fw.relu(total) if SUM_CLAMPED in bugs else total, TOLERANCE)


def _has(bug: Mistake, *others: tuple[Mistake, ...]) -> Callable[[Trial], bool]:
    """Whether the block has this bug, alone or with one of these sets of other bugs."""

    def fits(trial: Trial, also: tuple[Mistake, ...], axes: tuple[int, int]) -> bool:
        try:
            _behaves(trial.seen.value, trial.case, bug, *also, axes=axes)
        except Wrong:
            return False
        return True

    all_axes = [(0, 0), (0, 1), (1, 0)] if bug is DOWN_THE_BATCH else [(1, 1)]
    return lambda trial: any(fits(trial, *each) for each in product([(), *others], all_axes))


REPAIRED_BLOCK = Question(
    "repaired_block",
    "repair",
    ["X", "W1", "b1", "W2", "b2"],
    {
        "": Part(
            [
                Kind("a batch", lambda draw: _block(draw, draw.size(2, 4), 3, draw.size(4, 8)), 4),
                Kind("equal sizes", lambda draw: _block(draw, 4, 4, 4), 2),
                Kind("one example", lambda draw: _block(draw, 1, draw.size(3, 6), 2), 2),
                Kind("a faint signal", lambda draw: _block(draw, 2, 4, 5, scale=1e-3), 2),
            ]
        )
    },
    rule=lambda value, *case: _behaves(value, case),
    tolerance=TOLERANCE,
    clues=[
        DOWN_THE_BATCH.when(
            _has(DOWN_THE_BATCH, (SKIP_NORMALISED,), (SUM_CLAMPED,), (SKIP_NORMALISED, SUM_CLAMPED))
        ),
        SKIP_NORMALISED.when(_has(SKIP_NORMALISED, (SUM_CLAMPED,))),
        SUM_CLAMPED.when(_has(SUM_CLAMPED)),
    ],
)
