"""One affine step, with loops and with a product."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Wrong,
    as_integer,
    require_close,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a04_vectorized.layers import draw_layer, kinds_of_layer, vectorized
from fwdcourse.questions.networks import affine
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

BIAS_IN_INNER_LOOP = Mistake(
    "bias-in-inner-loop",
    "Adds the bias once for each input",
    "Each unit gets its bias once for every input. Is the bias added inside the sum over the "
    "inputs?",
    "loops",
)
ACCUMULATOR_NOT_RESET = Mistake(
    "accumulator-not-reset",
    "Carries one unit's sum into the next",
    "Each unit's sum starts where the previous one ended, so you return running totals. Does the "
    "total start afresh for each unit?",
    "loops",
)
LAST_PRODUCT_ONLY = Mistake(
    "last-product-only",
    "Keeps only a unit's last product",
    "Each unit ends up with only its last product. Check that the total is added to inside the "
    "inner loop, and is not replaced or reset there.",
    "loops",
)
FIRST_UNIT_ONLY = Mistake(
    "first-unit-only",
    "Returns after the first unit",
    "You return only the first unit's z. Is your return inside a loop?",
    "loops",
)
LAST_UNIT_ONLY = Mistake(
    "last-unit-only",
    "Keeps only the last unit",
    "You return only the last unit's z. Is every unit's sum stored inside the outer loop, in a "
    "list that is made just once?",
    "loops",
)
LOOPS_LEFT_TO_NUMPY = Mistake(
    "loops-left-to-numpy",
    "Leaves a loop to NumPy where loops were asked for",
    "NumPy is running at least one of the two loops for you. Save that for the next question, and "
    "here multiply one weight by one input at a time.",
    "loops",
)


def _as_lists(draw: Draw, *arrays: Array) -> Case:
    return tuple(array.tolist() for array in arrays)


def _on_arrays(model: Callable[[Array, Array, Array], Array]) -> Callable[..., Array]:
    return lambda *lists: model(*(np.array(items, float) for items in lists))


def _wide(draw: Draw) -> Case:
    sizes = draw.sizes(2) if draw.simple else [draw.integer(11, 12), draw.integer(13, 14)]
    return _as_lists(draw, *draw_layer(draw, *sizes))


def _visits_every_weight(value: Any, W: Any, a: Any, b: Any) -> None:
    if isinstance(value, dict) and "steps" in value:
        steps, weights = as_integer(value["steps"]), len(W) * len(a)
        raise Wrong(
            f"Your own code multiplied at most {steps} times, for {weights} weights.",
            LOOPS_LEFT_TO_NUMPY,
            "slow",
        )
    require_close(value, affine(W, a, b), TOLERANCE)


AFFINE_LOOPS = Question(
    "affine_loops",
    "write",
    ["W", "a", "b"],
    {
        "values": Part(kinds_of_layer(_as_lists), reference=affine),
        "loops": Part([Kind("a wide layer", _wide, 1)], rule=_visits_every_weight),
    },
    probe="by_loops",
    tolerance=TOLERANCE,
    clues=[
        mistake.like(_on_arrays(model))
        for mistake, model in [
            (BIAS_IN_INNER_LOOP, lambda W, a, b: affine(W, a, len(a) * b)),
            (ACCUMULATOR_NOT_RESET, lambda W, a, b: (W @ a).cumsum() + b),
            (ACCUMULATOR_NOT_RESET, lambda W, a, b: affine(W, a, b).cumsum()),
            (LAST_PRODUCT_ONLY, lambda W, a, b: W[:, -1] * a[-1] + b),
            (FIRST_UNIT_ONLY, lambda W, a, b: affine(W, a, b)[:1]),
            (LAST_UNIT_ONLY, lambda W, a, b: affine(W, a, b)[-1:]),
            (common.NO_BIAS, lambda W, a, b: W @ a),
        ]
    ]
    + [
        common.TRANSPOSED_WEIGHTS.like(
            lambda W, a, b: [
                sum(W[j][i] * a[j] for j in range(len(a))) + b[i] for i in range(len(b))
            ]
        )
    ],
)

AFFINE_PRODUCT = Question(
    "affine_product",
    "write",
    ["W", "a", "b"],
    {"": Part(vectorized(lambda draw, *arrays: arrays))},
    reference=affine,
    tolerance=TOLERANCE,
    clues=[
        common.STAR_FOR_PRODUCT.like(lambda W, a, b: W * a + b),
        common.TRANSPOSED_WEIGHTS.like(lambda W, a, b: a @ W + b),
        common.TRANSPOSED_WEIGHTS.like(lambda W, a, b: W.T @ a + b),
        common.NO_BIAS.like(lambda W, a, b: W @ a),
        common.BIAS_BEFORE_PRODUCT.like(lambda W, a, b: W @ (a + b)),
        common.EXTRA_AXIS.like(lambda W, a, b: W @ a + b[:, None]),
        common.EXTRA_AXIS.like(lambda W, a, b: W @ a[:, None] + b),
        common.EXTRA_AXIS.like(lambda W, a, b: affine(W, a, b)[:, None]),
        common.CASTING_ERROR,
    ],
)
