"""A zigzag of many pieces from few units."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fwdcourse.checks import Kind, Mistake, Part, Question, Trial, Wrong, as_layers, is_close, show
from fwdcourse.questions.networks import about_curve, network
from fwdlib.arrays import Array

TOLERANCE = 1e-3  # Every fold magnifies the rounding of the one before.

TOO_WIDE = Mistake(
    "unit-for-every-piece",
    "Spends too many units on a zigzag",
    "A unit for every piece is too expensive. If one layer's zigzag is the input of another, how "
    "many times does the second one get drawn?",
    "folding",
)
NEVER_FALLS = Mistake(
    "zigzag-never-falls",
    "Builds a zigzag that never comes down",
    "Your curve climbs, but never comes down. At each corner a unit has to bend, and its outgoing "
    "weight has to turn the climb into an equally steep fall. If a single fold works, check that "
    "each row of the next fold's W holds all of those weights.",
    "folding",
)
TOO_LOW = Mistake(
    "zigzag-too-low",
    "Gives a zigzag slopes of 1",
    "The bends are in the right places, but the peaks are too low. How steep is a piece that "
    "climbs all the way to 1 in so short a distance?",
    "folding",
)
FOLDS_ONCE = Mistake(
    "folds-once",
    "Makes only the first fold",
    "Your network has only k pieces, whatever n is. Each further layer should fold the output of "
    "the one before.",
    "folding",
)
SUMS_AS_LAYERS = Mistake(
    "layer-for-each-sum",
    "Gives the sum between two folds a layer of its own",
    "Some of your hidden layers have a single unit, which only adds up the layer before. That sum "
    "is linear, so could the next fold's weights do the adding themselves?",
    "folding",
)


def _places(pieces: int) -> Array:
    """Every corner, and then several places along every piece."""
    along = np.add.outer([0.5, 0.25, 0.75, 0.03, 0.97], np.arange(pieces))
    return np.append(np.arange(pieces + 1), along) / pieces


def _heights(x: Array, pieces: int) -> Array:
    return np.asarray(1 - np.abs(x * pieces % 2 - 1))


def _curve(value: Any, x: Array) -> Array:
    return network(as_layers(value, 1, 1))(x[:, None])[:, 0]


def _is_zigzag(value: Any, k: int, n: int) -> None:
    net = network(as_layers(value, 1, 1))
    hidden = net.widths[1:-1]
    if (units := sum(hidden)) > k * n:
        text = f"The hidden widths {show(hidden)} make {units} units, but you may have {k * n}."
        slip = TOO_WIDE if n > 1 and max(hidden) >= k**n else None
        raise Wrong(text, SUMS_AS_LAYERS if 1 in hidden else slip, "folding")
    x = _places(k**n)
    got, due = net(x[:, None])[:, 0], _heights(x, k**n)
    for i in np.flatnonzero(~(np.abs(got - due) <= TOLERANCE))[:1]:
        text = f"At x = {x[i]:.4g} the output should be {due[i]:.4g}, but is {got[i]:.4g}."
        corners = x[: k**n + 1]
        about = about_curve(net, corners, due[: len(corners)])
        raise Wrong(f"{text} {about}", symptom="folding")


def _draws(shape: Callable[[Array, int, int], Array]) -> Callable[[Trial], bool]:
    def sign(trial: Trial) -> bool:
        k, n = trial.case
        x = _places(k**n)
        return is_close(_curve(trial.seen.value, x), shape(x, k, n))

    return sign


def _never_falls(trial: Trial) -> bool:
    rises = np.diff(_curve(trial.seen.value, np.linspace(0, 1, 1001)))
    return bool(rises.min() > -1e-9 and rises.max() > 1e-9)


ZIGZAG_NETWORK = Question(
    "zigzag_network",
    "design",
    ["k", "n"],
    {
        "single": Part(
            [
                Kind("two pieces", lambda draw: (2, 1), 1),
                Kind("an odd number of pieces", lambda draw: (2 * draw.size(1, 3) + 1, 1), 2),
                Kind("an even number of pieces", lambda draw: (2 * draw.size(2, 3), 1), 2),
            ]
        ),
        "deep": Part(
            [
                Kind("folds in two", lambda draw: (2, draw.size(3, 8)), 2),
                Kind("folds in three", lambda draw: (3, draw.size(2, 5)), 2),
                Kind("folds in more", lambda draw: (draw.size(4, 7), draw.size(2, 3)), 3),
                Kind("eight layers", lambda draw: (2, 8), 1),
            ]
        ),
    },
    rule=_is_zigzag,
    tolerance=TOLERANCE,
    may_use="fwdlib",
    clues=[
        NEVER_FALLS.when(_never_falls),
        TOO_LOW.when(_draws(lambda x, k, n: _heights(x, k**n) / k**n)),
        FOLDS_ONCE.when(_draws(lambda x, k, n: _heights(x, k))),
    ],
)
