"""Storing weights in a few bits each."""

from functools import partial
from typing import Any

import numpy as np

from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Trial,
    Wrong,
    as_array,
    as_items,
)
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

ONE_CODE_TOO_MANY = Mistake(
    "one-code-too-many",
    "Counts a ruler's marks as its gaps",
    "Your largest code is one too large. The codes start at 0, so how many gaps lie between the "
    "first and the last?",
    "quantising",
)
NOT_ROUNDED = Mistake(
    "codes-not-whole",
    "Leaves fractions in the codes",
    "Your codes still have fractions, which a few bits can't store. Each weight has to move to a "
    "mark on the ruler.",
    "quantising",
)
ROUNDS_DOWN = Mistake(
    "codes-rounded-down",
    "Rounds every weight down",
    "Every weight moves down, sometimes by more than half a step. Both // and astype(int) drop "
    "the fraction, even when the next mark up is nearer.",
    "quantising",
)
ONE_RULER = Mistake(
    "one-step-for-all-rows",
    "Uses one step for a whole matrix",
    "All of your rows share one step, which is too coarse for a row whose weights lie close "
    "together. Each row can have its own.",
    "quantising",
)
ZERO_STEP = Mistake(
    "zero-step",
    "Divides by a step of 0",
    "A row of equal weights gives you a step of 0. Even if you avoid dividing by it, the step that "
    "you return has to be above 0. Does it matter which step such a row has?",
    "quantising",
)


def _unpacked(value: Any, W: Array) -> tuple[Array, Array, Array]:
    """The codes, the steps, and the weights that they stand for."""
    Q, steps, starts = as_items(value, 3, "The result, Q, steps and starts,")
    steps, starts = as_array(steps, (len(W),), "steps"), as_array(starts, (len(W),), "starts")
    if (steps <= 0).any():
        text = f"Every step should be above 0, but one is {steps.min():g}."
        is_flat = (np.ptp(W, axis=1)[steps <= 0] == 0).all()
        raise Wrong(text, ZERO_STEP if is_flat else None, "quantising")
    Q = as_array(Q, W.shape, "Q")
    return Q, steps, starts[:, None] + steps[:, None] * Q


def _is_packed(value: Any, W: Array, bits: int) -> None:
    Q, _, stored = _unpacked(value, W)
    if (np.abs(Q - Q.round()) > TOLERANCE).any():
        raise Wrong("Q should hold only whole numbers.", NOT_ROUNDED)
    if Q.min() < 0 or Q.max() >= 2**bits:
        text = f"Q runs from {Q.min():g} to {Q.max():g}, but may only use 0 to {2**bits - 1}."
        raise Wrong(text, ONE_CODE_TOO_MANY if Q.max() == 2**bits else None, "quantising")
    errors, budgets = np.abs(stored - W).max(axis=1), np.ptp(W, axis=1) / (2 ** (bits + 1) - 2)
    for i in np.flatnonzero(~(errors <= budgets + TOLERANCE * (1 + np.abs(W).max())))[:1]:
        text = f"A weight of W[{i}] is off by {errors[i]:.4g}, but its budget is {budgets[i]:.4g}."
        raise Wrong(text, symptom="quantising")


def _rounds_down(trial: Trial) -> bool:
    W = trial.case[0]
    _, steps, stored = _unpacked(trial.seen.value, W)
    lost = (W - stored) / steps[:, None]
    return bool(lost.min() > -1e-6 and 0.5 < lost.max() < 1 + 1e-6)


def _has_one_ruler(trial: Trial) -> bool:
    steps = _unpacked(trial.seen.value, trial.case[0])[1]
    return len(steps) > 1 and bool(np.ptp(steps) == 0)


def _weights(draw: Draw, bits: int = 0, rows: int = 0, offset: float = 0.0) -> Case:
    """Each row is three times as spread out as the one before."""
    rows = rows or draw.size(2, 4)
    W = draw.array(rows, draw.size(4, 12))
    W[:, 0] = W.max(axis=1) + 1
    W = draw.rng.permuted(W, axis=1) * 3.0 ** np.arange(rows)[:, None]
    return W + offset, bits or draw.size(2, 6)


def _integers(draw: Draw) -> Case:
    W, bits = _weights(draw)
    return np.floor(W).astype(int), bits


def _flat_row(draw: Draw, level: float) -> Case:
    W, bits = _weights(draw, rows=draw.size(3, 4))
    W[draw.integer(0, len(W) - 1)] = level
    return W, bits


PACK_ROWS = Question(
    "pack_rows",
    "design",
    ["W", "bits"],
    {
        "varied": Part(
            [
                Kind("weights of both signs", _weights),
                Kind("positive weights", partial(_weights, offset=100), 1),
                Kind("negative weights", partial(_weights, offset=-100), 1),
                Kind("one bit", partial(_weights, bits=1), 1),
                Kind("eight bits", partial(_weights, bits=8), 1),
                Kind("one row", partial(_weights, rows=1), 1),
                Kind("integers", _integers, 1),
            ]
        ),
        "flat": Part(
            [
                Kind("a row of zeros", partial(_flat_row, level=0), 2),
                Kind("a row of equal weights", partial(_flat_row, level=-1.5), 2),
            ]
        ),
    },
    rule=_is_packed,
    tolerance=TOLERANCE,
    clues=[ROUNDS_DOWN.when(_rounds_down), ONE_RULER.when(_has_one_ruler)],
)
