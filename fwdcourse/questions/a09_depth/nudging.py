"""A gradient found by nudging one weight at a time."""

from functools import partial
from typing import Any

import numpy as np

from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

ONE_WAY = Mistake(
    "nudged-one-way",
    "Nudges in one direction only",
    "Your slopes are those of a nudge upwards compared with the weights as they were. This task "
    "compares a nudge upwards with a nudge downwards. Does the weight really take both values?",
    "nudging",
)
HALF_THE_RUN = Mistake(
    "slope-over-h",
    "Divides a two-sided difference by h",
    "Your slopes are twice as large as they should be. How far apart are the two values of the "
    "weight that you try?",
    "nudging",
)
DOWNHILL = Mistake(
    "slope-negated",
    "Subtracts the two losses the wrong way round",
    "Every slope has the wrong sign. A slope is positive if raising the weight raises the loss.",
    "nudging",
)
NUDGE_CUT_OFF = Mistake(
    "nudge-cut-off",
    "Nudges an integer array",
    "Your nudge is lost when the weights are integers. An integer array, or a copy of one, cuts "
    "the fraction off whatever is stored in it, so you need one that holds floats.",
    "shapes",
)
NOT_PUT_BACK = Mistake(
    "nudge-not-undone",
    "Leaves each weight nudged",
    "Your first slope is right, but the later ones are those that you get if each weight stays "
    "lowered after its turn. All of the other weights must have their original values.",
    "nudging",
)


def _rise(W: Array, V: Array, step: Any) -> Array:
    """By algebra, how much the probe's loss rises if any one weight moves by `step`."""
    return np.asarray((W + step) ** 3 - W**3 + 2 * np.sum(V * W) * V * step + (V * step) ** 2)


def _slopes(W: Array, h: float, V: Array) -> Array:
    return np.asarray(3 * W**2 + h**2 + 2 * np.sum(V * W) * V)


def _cut_off(W: Array, h: float, V: Array) -> Array:
    up, down = ((W + step).astype(W.dtype) - W for step in (h, -h))
    return np.asarray((_rise(W, V, up) - _rise(W, V, down)) / (2 * h))


def _drifting(W: Array, h: float, V: Array) -> Array:
    earlier = np.tri(W.size, k=-1).reshape(-1, *W.shape)
    return np.reshape([_slopes(W - h * E, h, V).flat[n] for n, E in enumerate(earlier)], W.shape)


def _case(draw: Draw, shape: tuple[int, ...] = (), h: float = 0.0, whole: bool = False) -> Case:
    shape = shape or tuple(draw.sizes(2))
    W = draw.integers(*shape, low=-3, high=3) if whole else draw.array(*shape)
    return W, h or draw.choice([0.5, 0.25, 0.1]), draw.array(*shape)


NUDGED_GRADIENT = Question(
    "nudged_gradient",
    "adapt",
    ["W", "h"],
    {
        "floats": Part(
            [
                Kind("a matrix", _case),
                Kind("a square matrix", partial(_case, shape=(3, 3)), 1),
                Kind("one weight", partial(_case, shape=(1, 1)), 1),
                Kind("a small nudge", partial(_case, h=0.001), 1),
            ]
        ),
        "integers": Part([Kind("integer weights", partial(_case, whole=True))]),
    },
    reference=_slopes,
    probe="with_a_loss",
    tolerance=TOLERANCE,
    clues=[
        ONE_WAY.like(lambda W, h, V: _rise(W, V, h) / h),
        ONE_WAY.like(lambda W, h, V: _rise(W, V, h) / (2 * h)),
        NOT_PUT_BACK.like(_drifting),
        HALF_THE_RUN.like(lambda W, h, V: 2 * _slopes(W, h, V)),
        DOWNHILL.like(lambda W, h, V: -_slopes(W, h, V)),
        NUDGE_CUT_OFF.like(_cut_off),
        NUDGE_CUT_OFF.like(lambda W, h, V: _cut_off(W, h, V).astype(W.dtype)),
        common.INTEGER_RESULT.like(lambda W, h, V: _slopes(W, h, V).astype(W.dtype)),
    ],
)
