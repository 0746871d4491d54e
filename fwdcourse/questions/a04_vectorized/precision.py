"""What finite numbers do to a product: wrapping round, and rounding."""

from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from fwdcourse.checks import (
    ONCE,
    Case,
    Draw,
    Kind,
    Mistake,
    NoLoop,
    Part,
    Question,
    Wrong,
    as_array,
    as_items,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.networks import affine
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

MOST_TERMS = 100

STILL_TOO_NARROW = Mistake(
    "still-too-narrow",
    "Converts pixels to a type that is still too small",
    "Your sums still don't fit the type that they are computed in. How large can a sum of 784 "
    "products of 255 by 255 become?",
    "shapes",
)
ORDER_HARMLESS = Mistake(
    "order-harmless",
    "Chooses numbers that round alike in both orders",
    "A float64 keeps about 16 digits, so a term is lost only beside one that is some 10**16 times "
    "as large. The order matters only with three terms or more.",
    "rounding",
)
OVERFLOW_FOR_ROUNDING = Mistake(
    "overflow-for-rounding",
    "Uses overflow to make two sums differ",
    "One of the sums has overflowed, which is a different problem from rounding. Much smaller "
    "numbers will do.",
    "rounding",
)
LOST_BOTH_WAYS = Mistake(
    "small-term-lost-both-ways",
    "Loses the small term in both orders",
    "A small term survives only if it is added after the huge ones have cancelled. Where in the "
    "list would it have to stand for that to happen in just one of the two directions?",
    "rounding",
)


def _pixels(draw: Draw, units: int, inputs: int, low: int = 0, high: int = 255) -> Case:
    masks, pixels = (
        draw.integers(*shape, low=low, high=high) for shape in [(units, inputs), (inputs,)]
    )
    if draw.simple and high > 100:
        masks, pixels = (np.maximum(array // 50 * 50, 2) for array in (masks, pixels))
    return masks.astype(np.uint8), pixels.astype(np.uint8), draw.array(units) + 0.5


def _computed_in(dtype: type, masks: Array, pixels: Array, b: Array) -> Array:
    return np.asarray(masks.astype(dtype) @ pixels.astype(dtype) + b)


PIXEL_SCORES = Question(
    "pixel_scores",
    "write",
    ["masks", "pixels", "b"],
    {
        "": Part(
            [
                Kind("a few pixels", lambda draw: _pixels(draw, *draw.sizes(2))),
                Kind("one pixel", lambda draw: _pixels(draw, draw.size(1), 1), 2),
                Kind("square masks", lambda draw: _pixels(draw, *[draw.size()] * 2), 2),
                Kind("dim pixels", lambda draw: _pixels(draw, draw.size(), draw.size(), high=4), 2),
                Kind("a large, bright image", lambda draw: _pixels(draw, 2, 784, low=200), 1),
                NoLoop(lambda draw, n: _pixels(draw, n, n + 1)),
            ]
        )
    },
    reference=affine,
    tolerance=TOLERANCE,
    clues=[
        common.UINT8_WRAPS.like(partial(_computed_in, np.uint8)),
        common.UINT8_WRAPS.like(lambda masks, pixels, b: (masks * pixels).sum(axis=1) + b),
        *(
            STILL_TOO_NARROW.like(partial(_computed_in, dtype))
            for dtype in (np.int8, np.int16, np.uint16, np.float16)
        ),
        common.NO_BIAS.like(lambda masks, pixels, b: affine(masks, pixels, 0 * b)),
    ],
)


def _as_vector(value: Any, name: str) -> Array:
    # NumPy has no integer type for 10**20, which is a natural thing to write here.
    items = [
        float(item) if type(item) is int and item.bit_length() < 1000 else item
        for item in as_items(value, None, name)
    ]
    return as_array(items, (None,), name)


def _first_loss(terms: list[float]) -> str:
    for total, term in zip(accumulate(terms), terms[1:], strict=False):
        small, large = sorted([total, term], key=abs)
        if small and small + large == large:
            return f"{small:g} is lost beside {large:g}"
    return ""


def _sums_differ(in_sign: bool, value: Any) -> None:
    w, a = map(_as_vector, as_items(value, 2, "The result, w and a,"), "wa")
    if not 1 <= len(w) == len(a) <= MOST_TERMS:
        raise Wrong(
            f"w and a should have the same length, from 1 to {MOST_TERMS}.", symptom="wrong-shape"
        )
    terms = (w * a).tolist()
    # Python's own sum corrects for rounding from version 3.12 on.
    forwards, backwards = ([*accumulate(ordered)][-1] for ordered in (terms, terms[::-1]))
    report = f"Forwards the sum is {forwards!r}, and backwards it is {backwards!r}."
    if not np.isfinite([forwards, backwards]).all():
        raise Wrong(report, OVERFLOW_FOR_ROUNDING)
    losses = _first_loss(terms), _first_loss(terms[::-1])
    report += " Forwards {}, and backwards {}.".format(*(s or "no term is lost" for s in losses))
    if forwards == backwards:
        raise Wrong(report, LOST_BOTH_WAYS if all(losses) else ORDER_HARMLESS)
    if abs(forwards - backwards) < 1:
        raise Wrong(f"{report} The sums differ by less than 1.", symptom="rounding")
    if in_sign and not (max(forwards, backwards) >= 1 and min(forwards, backwards) <= -1):
        raise Wrong(
            f"{report} One sum should be at least 1, and the other at most -1, so each direction "
            "needs a term of its own that survives.",
            symptom="rounding",
        )


ORDER_MATTERS = Question(
    "order_matters",
    "expose",
    [],
    {
        "differ": Part(ONCE, rule=partial(_sums_differ, False)),
        "sign": Part(ONCE, rule=partial(_sums_differ, True)),
    },
    clues=[common.FORMAT_EXAMPLE.like(lambda: ([1.0, 2.0], [3.0, 4.0]))],
    may_use="fwdlib",
    tolerance=TOLERANCE,
)
