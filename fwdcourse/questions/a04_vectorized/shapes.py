"""Predicting shapes, and repairing a shape bug that raises no error."""

from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np

from fwdcourse.checks import (
    ONCE,
    Case,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Trial,
    Wrong,
    as_integer,
    as_items,
    is_close,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a04_vectorized.layers import draw_layer, vectorized
from fwdcourse.questions.networks import affine
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array
from fwdlib.shapes import Shape

VECTOR_AS_COLUMN = Mistake(
    "vector-as-column",
    "Takes a flat vector for a row or a column",
    "You treat a flat vector as if it had a second axis of length 1. It has only one axis, which "
    "a product sums over and which .T leaves as it is.",
    "shapes",
)
PRODUCT_COMMUTES = Mistake(
    "product-commutes",
    "Expects @ to work in either order",
    "The order of a matrix product matters. Write the two shapes side by side. Which two lengths "
    "meet in the middle?",
    "shapes",
)
STRETCH_UNSEEN = Mistake(
    "stretch-unseen",
    "Expects a vector and a column to add entry by entry",
    "NumPy accepts this sum, but it does not simply add matching entries. Write the two shapes "
    "one above the other, lined up on the right, and stretch every length of 1.",
    "shapes",
)
LINES_UP_FIRST_AXES = Mistake(
    "lines-up-first-axes",
    "Lines shapes up from the left",
    "You match the vector with the matrix's first axis. From which end does NumPy line shapes up?",
    "shapes",
)
STAR_SUMS = Mistake(
    "star-sums",
    "Expects * to sum",
    "That is the shape of a matrix product, but * works entry by entry and adds nothing up.",
    "shapes",
)
SILENT_TABLE = Mistake(
    "silent-table",
    "Averages over a table that broadcasting made",
    "Your result is the mean of a whole square table, which broadcasting makes when a flat vector "
    "meets a column. Print the shape at each step, using the arguments above.",
    "shapes",
)
SUM_FOR_MEAN = Mistake(
    "sum-for-mean",
    "Sums where a mean is due",
    "Your result is the sum of the squared errors, but the task asks for their mean. What should "
    "it be divided by?",
    "wrong-numbers",
)

Prediction = Shape | str

_W, _a, _b, _c = (np.zeros(shape) for shape in [(3, 4), (4,), (3,), (3, 1)])

# Each expression, how to evaluate it, and the predictions that give a mistake away.
_EXPRESSIONS: dict[str, list[tuple[str, Callable[[], Any], dict[Prediction, Mistake]]]] = {
    "products": [
        ("W @ a", lambda: _W @ _a, {(3, 1): VECTOR_AS_COLUMN, (1, 3): VECTOR_AS_COLUMN}),
        ("a @ W", lambda: _a @ _W, {(3,): PRODUCT_COMMUTES}),
        ("W.T @ c", lambda: _W.T @ _c, {}),
        (
            "b @ b",
            lambda: _b @ _b,
            dict.fromkeys([(1,), (1, 1), (3, 3), "error"], VECTOR_AS_COLUMN),
        ),
    ],
    "broadcasts": [
        ("W * a", lambda: _W * _a, {(3,): STAR_SUMS}),
        ("W + b", lambda: _W + _b, {(3, 4): LINES_UP_FIRST_AXES}),
        ("W @ a + c", lambda: _W @ _a + _c, dict.fromkeys([(3,), (3, 1), "error"], STRETCH_UNSEEN)),
        ("b.T + c.T", lambda: _b.T + _c.T, {(3, 3): VECTOR_AS_COLUMN}),
    ],
}
_RULES = {
    "products": "Write down the shapes on either side of the @. The two lengths that meet must be "
    "equal and disappear, and every other axis stays, even if its length is 1.",
    "broadcasts": "Write down the shape of each side, and line the two up on the right. An axis "
    "that is missing or has length 1 is stretched, and none disappears.",
}


def _as_prediction(value: Any, what: str) -> Prediction:
    if isinstance(value, str) and value.strip().lower() == "error":
        return "error"
    if isinstance(value, int):
        raise Wrong(f"{what} is not a tuple.", common.TUPLE_WITHOUT_COMMA)
    return tuple(as_integer(length, f"{what}'s length") for length in as_items(value, None, what))


def _predicts(part: str, value: Any) -> None:
    listed = as_items(value, 2, "The result, two lists,")[list(_EXPRESSIONS).index(part)]
    predictions = as_items(listed, len(_EXPRESSIONS[part]), f"The list of {part}")
    for prediction, (text, evaluate, slips) in zip(predictions, _EXPRESSIONS[part], strict=True):
        predicted = _as_prediction(prediction, f"Your shape for {text}")
        try:
            outcome: Prediction = np.shape(evaluate())
        except ValueError:
            outcome = "error"
        if predicted != outcome:
            slip = slips.get(predicted)
            text = f"Your prediction for {text} is not right. {'' if slip else _RULES[part]}"
            raise Wrong(text.strip(), slip, "shapes")


PREDICT_SHAPES = Question(
    "predict_shapes",
    "by hand",
    [],
    {part: Part(ONCE, rule=partial(_predicts, part)) for part in _EXPRESSIONS},
    clues=[
        common.FORMAT_EXAMPLE.like(
            lambda: ([(5,), (), "error", (5, 2)], [(2,), (2, 2), (), "error"])
        )
    ],
    tolerance=TOLERANCE,
)


def _error(W: Array, x: Array, b: Array, y: Array) -> float:
    return fmean(
        (affine(W[[i]], x, np.array([b.item(i)])).item() - y.item(i)) ** 2 for i in range(len(W))
    )


def _stored(draw: Draw, W: Array, x: Array, b: Array, *, columns: str) -> Case:
    """A layer and its targets, with those that `columns` names stored as columns."""
    y = draw.integers(len(b)) if W.dtype.kind == "i" else draw.array(len(b))
    return W, x, *(v[:, None] if name in columns else v for name, v in (("b", b), ("y", y)))


def _storage(label: str, columns: str) -> Kind:
    def make(draw: Draw) -> Case:
        return _stored(draw, *draw_layer(draw, draw.size(), draw.size(1)), columns=columns)

    return Kind(label, make, 2)


def _averages_a_table(trial: Trial) -> bool:
    """Whether a wrong result comes from some mixture of flat vectors and columns."""
    W, x, b, y = trial.case
    mixtures = product(*([v.reshape(-1), v.reshape(-1, 1)] for v in (W @ x, b, y)))
    return not is_close(trial.seen.value, trial.expected) and any(
        is_close(trial.seen.value, np.mean((Wx + b - y) ** 2)) for Wx, b, y in mixtures
    )


MEAN_SQUARED_ERROR = Question(
    "mean_squared_error",
    "repair",
    ["W", "x", "b", "y"],
    {
        "biases": Part([*vectorized(partial(_stored, columns="b")), _storage("a flat b", "")]),
        "targets": Part(
            [
                *vectorized(partial(_stored, columns="by")),
                _storage("a flat b and a column y", "y"),
                _storage("a column b and a flat y", "b"),
                _storage("a flat b and a flat y", ""),
            ]
        ),
    },
    reference=_error,
    tolerance=TOLERANCE,
    clues=[
        SILENT_TABLE.when(_averages_a_table),
        SUM_FOR_MEAN.like(lambda W, x, b, y: len(W) * _error(W, x, b, y)),
    ],
)
