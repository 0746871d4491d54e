"""The size of the signal: predicting it, keeping it steady, and finding where it goes astray."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from fwdcourse.checks import (
    Case,
    Clue,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Trial,
    Wrong,
    as_array,
    as_integer,
)
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

SHARE = 1e-4  # Sizes may be tiny, so their errors are measured as a share of the right value.

COUNTS_UNITS = Mistake(
    "scale-by-units",
    "Scales by a layer's units instead of its inputs",
    "Your result follows the number of units in each layer. A unit's z is a sum, and its size "
    "depends on how many terms that sum has. Which width is that?",
    "signal",
)
RELU_FORGOTTEN = Mistake(
    "scale-without-relu",
    "Leaves the ReLU out of a signal's size",
    "That would be right with no activation function. What does a ReLU do to the mean square of "
    "numbers that are negative half of the time?",
    "signal",
)
ROOT_FORGOTTEN = Mistake(
    "square-for-size",
    "Returns a square for a size",
    "Your result is the square of the right one. It is easiest to reason about mean squares, but "
    "a size or a deviation is the square root of one.",
    "signal",
)
LEAK_IGNORED = Mistake(
    "leak-ignored",
    "Scales a leaky ReLU as a plain one",
    "That is right for a plain ReLU, but the negative entries now add to the mean square too.",
    "signal",
)
LEAK_NOT_SQUARED = Mistake(
    "leak-not-squared",
    "Does not square a leaky ReLU's slope",
    "You allow for the leak, but by the wrong amount. If an entry is multiplied by the slope, "
    "what happens to its square?",
    "signal",
)
COUNTS_FROM_ZERO = Mistake(
    "bad-layer-from-zero",
    "Numbers the first layer 0",
    "You find the right layer, but your number for it is one too low. The input is at index 0, so "
    "layer 1 is at index 1.",
    "symbols",
)
ONLY_TOO_LARGE = Mistake(
    "fading-missed",
    "Misses a signal that fades",
    "You notice a signal that is too large, but not one that is too small.",
    "signal",
)
LIMITS_EXCLUDED = Mistake(
    "limits-excluded",
    "Reports a layer whose size equals a limit",
    "You report a layer whose size is exactly low or high. Check whether your comparisons allow "
    "that, and that nothing, such as an epsilon, is added to the size.",
    "signal",
)
NAN_PASSES = Mistake(
    "nan-in-range",
    "Takes NaN to be in range",
    "A layer that holds NaN gets past your test. Any comparison of NaN by <, <=, > or >= is "
    "False, so it is safer to ask whether a layer is good. If you already do, check that the NaN "
    "reaches your size: np.nanmean and its kin skip it.",
    "signal",
)
INPUT_JUDGED = Mistake(
    "input-judged",
    "Reports the input as a bad layer",
    "You report layer 0, but the input isn't a layer, and may have any size.",
    "counting",
)
SIZE_HALVED = Mistake(
    "relu-halves-the-size",
    "Halves the size at each ReLU",
    "Your size is halved by every ReLU, but what a ReLU halves is the mean square. What does that "
    "do to its root?",
    "signal",
)
PRODUCT_OVERFLOWS = Mistake(
    "widths-overflow",
    "Multiplies the widths as integers",
    "Your result is what you get when the product of the widths overflows. A NumPy integer wraps "
    "around without a warning at about 10**19, to a negative number or to 0. What type has room "
    "for such a product?",
    "signal",
)
OTHER_MEASURE = Mistake(
    "size-is-not-rms",
    "Measures a size in another way",
    "Your answers are those for another measure of size, such as the standard deviation or the "
    "mean absolute value. The size is the root of the mean of the squares, with no mean "
    "subtracted first.",
    "signal",
)


def _is_one(ratio: Any) -> bool:
    return bool(np.all(np.abs(ratio - 1) <= SHARE))


def _widths(draw: Draw, layers: int) -> list[int]:
    return [2 * size if draw.simple else 16 * size + 1 for size in draw.sizes(layers + 1)]


def _random_network(draw: Draw, low: int, high: int) -> Case:
    widths = _widths(draw, draw.size(low, high))
    choices = [0.5, 2.0, 3.0] if draw.simple else [0.02, 0.05, 0.1, 0.25, 0.5, 1.5]
    return widths, [draw.choice(choices) for _ in widths[1:]]


def _tower(draw: Draw, deviation: float) -> Case:
    layers = draw.size(20, 50)
    return [64] + [256] * layers, [deviation] * layers


def _leads_back(size: Any, terms: Sequence[int], deviations: Any, loss: float = 2) -> bool:
    """Whether undoing every layer takes this size back to the input's, which is 1."""
    undone = np.log(loss / np.multiply(terms, np.square(deviations))).sum() / 2
    return _is_one(as_array(size, ()) * np.exp(undone))


def _is_predicted(value: Any, widths: list[int], deviations: list[float]) -> None:
    if not _leads_back(value, widths[:-1], deviations):
        first = widths[0] * deviations[0] ** 2
        raise Wrong(
            "That is not the size that the last layer should have. Follow your code through layer "
            f"1: its z should have a mean square of {first:.4g}, and its a of {first / 2:.4g}.",
            symptom="signal",
        )


def _overflows(trial: Trial) -> bool:
    widths, deviations = trial.case
    wrapped = np.prod(widths[:-1], dtype=np.int64)
    if trial.seen.error:
        return bool(wrapped < 0) and (trial.raised("domain") or trial.raised("nonnegative"))
    size = np.sqrt(wrapped / 2 ** len(deviations)) * np.prod(deviations)
    return bool(np.isclose(trial.seen.value, size, SHARE, 0, equal_nan=True))


def _when(mistake: Mistake, holds: Callable[..., bool]) -> Clue:
    return mistake.when(lambda trial: holds(trial.seen.value, *trial.case))


PREDICTED_SIZE = Question(
    "predicted_size",
    "adapt",
    ["widths", "deviations"],
    {
        "shallow": Part(
            [
                Kind("one layer", partial(_random_network, low=1, high=1)),
                Kind("several layers", partial(_random_network, low=2, high=5), 5),
            ]
        ),
        "deep": Part(
            [
                Kind("mixed layers", partial(_random_network, low=20, high=30), 2),
                Kind("a signal that explodes", partial(_tower, deviation=1.0), 1),
                Kind("a signal that fades", partial(_tower, deviation=0.01), 1),
            ]
        ),
    },
    rule=_is_predicted,
    tolerance=SHARE,
    clues=[
        _when(
            COUNTS_UNITS, lambda size, d, s: any(_leads_back(size, d[1:], s, k) for k in (1, 2, 4))
        ),
        _when(SIZE_HALVED, lambda size, d, s: _leads_back(size, d[:-1], s, loss=4)),
        PRODUCT_OVERFLOWS.when(_overflows),
        _when(RELU_FORGOTTEN, lambda size, d, s: _leads_back(size, d[:-1], s, loss=1)),
        _when(ROOT_FORGOTTEN, lambda size, d, s: _leads_back(np.sqrt(size), d[:-1], s)),
    ],
)


def _gains(deviations: Any, terms: Sequence[int], slope: float) -> Array:
    """What each layer multiplies the size by, going by what it does to a z of 1 and of -1."""
    kept = np.sqrt(np.mean(np.square([1, -slope])))
    return np.asarray(as_array(deviations, (len(terms),)) * np.sqrt(terms) * kept)


def _is_steady(value: Any, widths: list[int], slope: float) -> None:
    for l, gain in enumerate(_gains(value, widths[:-1], slope), start=1):
        if not _is_one(gain):
            text = f"Layer {l} would multiply the size by {gain:.5g}, but should keep it."
            raise Wrong(text, symptom="signal")


def _leaky(slopes: Sequence[float]) -> Part:
    return Part(
        [
            Kind("one layer", lambda draw: (_widths(draw, 1), draw.choice(slopes)), 2),
            Kind("several layers", lambda draw: (_widths(draw, draw.size()), draw.choice(slopes))),
        ]
    )


STEADY_DEVIATIONS = Question(
    "steady_deviations",
    "backwards",
    ["widths", "slope"],
    {"relu": _leaky([0.0]), "leaky": _leaky([0.1, 0.2, 0.25, 0.5, 0.75])},
    rule=_is_steady,
    tolerance=SHARE,
    clues=[
        _when(COUNTS_UNITS, lambda s, d, slope: _is_one(_gains(s, d[1:], slope))),
        _when(RELU_FORGOTTEN, lambda s, d, slope: _is_one(_gains(s, d[:-1], 1))),
        _when(ROOT_FORGOTTEN, lambda s, d, slope: _is_one(_gains(np.sqrt(s), d[:-1], slope))),
        _when(LEAK_IGNORED, lambda s, d, slope: _is_one(_gains(s, d[:-1], 0))),
        _when(LEAK_NOT_SQUARED, lambda s, d, slope: _is_one(_gains(s, d[:-1], slope**0.5))),
    ],
)


def _record(draw: Draw, *story: str, start: str = "good") -> Case:
    """The activations of an input and then of one layer for each word of the story."""
    low, high = draw.choice([(0.5, 2.0), (0.25, 4.0), (2.0, 8.0)])
    margin, m = 2 if draw.simple else 1.02, draw.size(1, 4)
    sizes = {"large": high * margin, "small": low / margin, "zero": 0.0}
    activations = []
    for word in start, *story:
        A = draw.rng.choice([-1.0, 1.0], (m, draw.size(2, 6)))
        if not draw.simple:
            A *= draw.rng.uniform(0.1, 1, A.shape) ** 3
            A /= np.linalg.norm(A) / A.size**0.5
        A *= sizes.get(word, draw.choice([low * margin, high / margin]))
        if word in ("nan", "inf"):
            A[-1, -1] = float(word)
        activations.append(A)
    return activations, low, high


def _after_good_layers(*story: str, start: str = "good") -> Callable[[Draw], Case]:
    return lambda draw: _record(draw, *["good"] * draw.size(1, 5), *story, start=start)


def _at_the_limits(draw: Draw) -> Case:
    """With four entries of one size, no way of finding that size has to round."""
    low, high = draw.choice([(0.5, 2.0), (1.0, 4.0)])
    return [size * draw.rng.choice([-1.0, 1.0], (2, 2)) for size in (1, low, high, 8)], low, high


def _comes_first(value: Any, case: Case, is_bad: Callable[..., Any], first: int = 1) -> bool:
    """Whether `value` numbers a bad layer with none before it, or is None and there is none."""
    activations, low, high = case
    bad = [bool(is_bad(np.linalg.norm(A) / A.size**0.5, low, high)) for A in activations[1:]]
    if value is None:
        return not any(bad)
    index = as_integer(value) - first
    return 0 <= index < len(bad) and bad[index] and not any(bad[:index])


def _strays(size: float, low: float, high: float) -> bool:
    return bool(np.clip(size, low, high) != size)


def _is_first_bad(value: Any, *case: Any) -> None:
    if not _comes_first(value, case, _strays):
        sizes = [np.linalg.norm(A) / A.size**0.5 for A in case[0]]
        l = None if value is None else as_integer(value)
        if l is not None and not 1 <= l < len(sizes):
            text = f"The input is not a layer, and the layers run from 1 to {len(sizes) - 1}."
        elif l is not None and not _strays(sizes[l], *case[1:]):
            text = f"Layer {l} is good: its size is from low to high, both included."
        else:
            text = "You pass over a bad layer."
        listed = ", ".join(f"{size:.3g}" for size in sizes[1:])
        raise Wrong(f"{text} From layer 1 on, the root mean squares are {listed}.", None, "signal")


_MEASURES: list[Callable[[Array], Any]] = [
    np.std,
    np.var,
    np.linalg.norm,
    lambda A: np.mean(A**2),
    lambda A: np.abs(A).mean(),
    lambda A: np.abs(A).max(),
]


def _measured(measure: int, activations: list[Array], low: float, high: float) -> int | None:
    sizes = enumerate(map(_MEASURES[measure], activations[1:]), start=1)
    return next((l for l, size in sizes if _strays(size, low, high)), None)


def _looks_for(is_bad: Callable[..., Any], first: int = 1) -> Callable[[Trial], bool]:
    return lambda trial: _comes_first(trial.seen.value, trial.case, is_bad, first)


def _misses_nan(trial: Trial) -> bool:
    return _looks_for(lambda size, *limits: size == size and _strays(size, *limits))(trial)


def _misses_fading(trial: Trial) -> bool:
    has_nan = any(np.isnan(A).any() for A in trial.case[0])
    return not has_nan and _looks_for(lambda size, low, high: size > high)(trial)


_DRIFTING = [
    Kind("a signal that grows", _after_good_layers("large", "large")),
    Kind("a signal that fades", _after_good_layers("small", "zero")),
    Kind("a signal that recovers", _after_good_layers("small", "good", "large", "good"), 2),
    Kind("a bad first layer", lambda draw: _record(draw, "large", "good"), 1),
    Kind("a bad last layer", _after_good_layers("zero"), 1),
    Kind("sizes at the limits", _at_the_limits, 1),
    Kind("no bad layer", _after_good_layers()),
    Kind("a large input", _after_good_layers("large", start="large"), 1),
]
_BROKEN = [
    Kind("one NaN", _after_good_layers("nan", "nan")),
    Kind("one infinity", _after_good_layers("inf", "nan"), 2),
    Kind("trouble before the NaN", _after_good_layers("large", "inf", "nan"), 2),
]

FIRST_BAD_LAYER = Question(
    "first_bad_layer",
    "adapt",
    ["activations", "low", "high"],
    {"drifting": Part(_DRIFTING), "broken": Part(_BROKEN)},
    rule=_is_first_bad,
    tolerance=TOLERANCE,
    clues=[
        *(OTHER_MEASURE.like(partial(_measured, n)) for n in range(len(_MEASURES))),
        COUNTS_FROM_ZERO.always(_looks_for(_strays, first=0)),
        LIMITS_EXCLUDED.when(lambda t: t.kind == "sizes at the limits" and t.seen.value in (1, 2)),
        ONLY_TOO_LARGE.when(_misses_fading),
        NAN_PASSES.when(_misses_nan),
        _when(INPUT_JUDGED, lambda l, a, low, high: l == 0 and np.abs(a[0]).max() > high),
    ],
)
