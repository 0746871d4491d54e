"""Piecewise-linear shapes, built from ReLUs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import Case, Clue, Draw, Kind, Mistake, Part, Question, Trial, Wrong, is_close
from fwdcourse.questions.a03_weights_biases.designs import as_relu_network, first_miss
from fwdcourse.questions.networks import about_curve, kinks_of
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

Dots = tuple[Array, Array]

KINKS_MIRRORED = Mistake(
    "kinks-mirrored",
    "Puts a kink at -c for c",
    "Your kinks are at the negatives of the right places. A unit's kink is where its z is 0. For "
    "which x is x + b equal to 0?",
    "building",
)
SLOPES_PILE_UP = Mistake(
    "slopes-pile-up",
    "Uses slopes for changes of slope",
    "You give each unit the slope of its own piece. But the earlier units are still active "
    "there, and their slopes add to it.",
    "building",
)
RISE_FOR_SLOPE = Mistake(
    "rise-for-slope",
    "Uses a piece's rise for its slope",
    "Each piece's slope equals the change in height that it should make, which is right only when "
    "the piece has a width of 1.",
    "building",
)
NOT_LEVELLED = Mistake(
    "not-levelled",
    "Lets a piece run on past the end",
    "The shape is right from the first corner to the last, but it does not level off outside "
    "them. Levelling off is a change of slope too.",
    "building",
)
STARTS_AT_ZERO = Mistake(
    "starts-at-zero",
    "Leaves out the starting height",
    "Your curve has the right shape, but starts from a height of 0. "
    "Which parameter lifts the whole output?",
    "building",
)
ASSUMES_SYMMETRY = Mistake(
    "assumes-symmetry",
    "Makes both sides equally steep",
    "Your tent comes down as steeply as it went up, but its two sides can have different widths.",
    "building",
)

_FRACTIONS = np.array([0.5, 0.25, 0.75, 0.01, 0.99, *np.linspace(0.05, 0.95, 10)])
_BEYOND = np.array([1, 0.01, 0.3, 3, 10, 1000, 1e6, 1e12])


def _curve(net: fw.Network, x: Array) -> Array:
    return net(x[:, None])[:, 0]


def _follows(value: Any, xs: Array, ys: Array, outside: bool) -> None:
    """Require the curve to join the dots and, with `outside`, to stay level beyond them."""
    net = as_relu_network(value, 1)
    # With one hidden layer, both curves are straight between the corners and the kinks.
    kinks = kinks_of(net).clip(xs[0] - _BEYOND[-1], xs[-1] + _BEYOND[-1])
    pieces = xs[:-1] + np.outer(_FRACTIONS, np.diff(xs))
    x = np.concatenate([xs, pieces.ravel(), kinks.clip(xs[0], xs[-1])])
    between = len(x)
    if outside:
        x = np.concatenate([x, xs[-1] + _BEYOND, xs[0] - _BEYOND, kinks])
    got, due = _curve(net, x), np.interp(x, xs, ys)
    # Hinges cancel only as well as their weights are stored, which may be in float32.
    bends = np.diff(np.diff(ys) / np.diff(xs), prepend=0, append=0)
    terms = (np.abs(x)[:, None] + np.abs(xs)) @ (np.abs(bends) + 1e-6)
    row = first_miss(got, due, terms / 8)
    if row is not None:
        text = f"At x = {x[row]:.7g} the output should be {due[row]:.7g}, but is {got[row]:.7g}."
        raise Wrong(
            text if row >= between else f"{text} {about_curve(net, xs, ys)}",
            NOT_LEVELLED if row >= between else None,
            "building",
        )


def _runs_on(trial: Trial) -> bool:
    return bool(trial.wrong and trial.wrong.mistake is NOT_LEVELLED)


def _clues(dots: Callable[..., Dots]) -> list[Clue]:
    """The mistakes that any shape can meet, where `dots(*case)` gives its corners."""

    def has_slopes(model: Callable[[Array, Array], Array]) -> Callable[[Trial], bool]:
        """Whether the pieces' slopes are `model(rises, widths)`."""

        def sign(trial: Trial) -> bool:
            xs, ys = dots(*trial.case)
            rises = np.diff(_curve(as_relu_network(trial.seen.value, 1), xs))
            slopes = rises / np.diff(xs)
            # Where the model's slopes are the right ones, it does not explain a wrong height.
            explains = not is_close(rises, np.diff(ys) * 1.0) or _runs_on(trial)
            return explains and is_close(slopes, model(np.diff(ys), np.diff(xs)))

        return sign

    def mirrored(trial: Trial) -> bool:
        xs, kinks = dots(*trial.case)[0], kinks_of(as_relu_network(trial.seen.value, 1))
        return len(kinks) > 0 and bool(np.isclose(kinks[:, None], -xs).any(axis=1).all())

    return [
        KINKS_MIRRORED.when(mirrored),
        SLOPES_PILE_UP.when(has_slopes(lambda rises, widths: np.cumsum(rises / widths))),
        RISE_FOR_SLOPE.when(has_slopes(lambda rises, widths: rises)),
    ]


def _corners(draw: Draw, count: int, scale: float = 1.0, even: bool = False) -> Array:
    """Increasing places, whose gaps differ unless `even`."""
    if draw.simple:
        gaps = draw.rng.permutation(np.resize([2.0, 1.0, 4.0], count - 1))
    else:
        gaps = draw.rng.permutation(np.linspace(0.3, 2.4, count)[1:]) * draw.rng.uniform(0.5, 1.5)
    if even:
        gaps[:] = gaps.max()
    return np.asarray(scale * np.cumsum([draw.array(scale=3), *gaps]))


def _tent_dots(left: float, peak: float, right: float) -> Dots:
    return np.array([left, peak, right], float), np.array([0.0, 1.0, 0.0])


def _tents(even: bool) -> list[Kind]:
    def tent(draw: Draw, scale: float = 1.0, sign: int = 0) -> Case:
        corners = _corners(draw, 3, scale, even)
        if sign:
            corners += sign * (1 + np.abs(corners).max())
        return tuple(corners.tolist())

    def whole(draw: Draw) -> Case:
        left, up = draw.integer(-5, 5), draw.size(2, 4)
        return left, left + up, left + 2 * up + (not even)

    def from_zero(draw: Draw, corner: int) -> Case:
        corners = tent(draw)
        return tuple(place - corners[corner] for place in corners)

    return [
        Kind("near 0", tent, 2),
        Kind("left at 0", partial(from_zero, corner=0), 1),
        Kind("peak at 0", partial(from_zero, corner=1), 1),
        Kind("left of 0", partial(tent, sign=-1), 2),
        Kind("right of 0", partial(tent, sign=1), 2),
        Kind("integers", whole, 2),
        Kind("a narrow tent", partial(tent, scale=0.1), 1),
        Kind("a wide tent", partial(tent, scale=100), 1),
    ]


def _falls_as_it_rose(trial: Trial) -> bool:
    left, peak, right = trial.case
    xs = np.array([left, peak, peak + min(peak - left, right - peak) / 2])
    up, down = np.diff(_curve(as_relu_network(trial.seen.value, 1), xs)) / np.diff(xs)
    lopsided = not is_close(peak - left, float(right - peak))
    return lopsided and is_close([up * (peak - left), down * (peak - left)], [1.0, -1.0])


TENT_NETWORK = Question(
    "tent_network",
    "design",
    ["left", "peak", "right"],
    {"even": Part(_tents(even=True)), "lopsided": Part(_tents(even=False))},
    rule=lambda value, *corners: _follows(value, *_tent_dots(*corners), outside=True),
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[*_clues(_tent_dots), ASSUMES_SYMMETRY.when(_falls_as_it_rose)],
)


def _dots(draw: Draw, count: int = 0, scale: float = 1.0, even: bool = False) -> Dots:
    xs = _corners(draw, count or draw.size(3, 8), scale, even)
    return xs, draw.array(len(xs), scale=2)


def _level_piece(draw: Draw) -> Dots:
    xs, ys = _dots(draw)
    ys[1] = ys[0]
    return xs, ys


def _integer_dots(draw: Draw) -> Dots:
    count = draw.size(3, 6)
    return np.cumsum(draw.integers(count, low=2, high=4)) - 6, draw.integers(count)


def _lacks_height(trial: Trial) -> bool:
    xs, ys = trial.case
    return bool(ys[0]) and is_close(
        _curve(as_relu_network(trial.seen.value, 1), xs), ys - ys[0] + 0.0
    )


_DOTS = [
    Kind("uneven gaps", _dots, 4),
    Kind("even gaps", partial(_dots, even=True), 1),
    Kind("two dots", partial(_dots, count=2), 2),
    Kind("twelve dots", partial(_dots, count=12), 1),
    Kind("a level piece", _level_piece, 1),
    Kind("integers", _integer_dots, 2),
    Kind("close dots", partial(_dots, scale=0.1), 1),
    Kind("distant dots", partial(_dots, scale=100), 1),
]

JOIN_THE_DOTS = Question(
    "join_the_dots",
    "design",
    ["xs", "ys"],
    {
        "between": Part(_DOTS, rule=partial(_follows, outside=False)),
        "outside": Part(_DOTS, rule=partial(_follows, outside=True)),
    },
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[*_clues(lambda xs, ys: (xs, ys)), STARTS_AT_ZERO.when(_lacks_height)],
)
