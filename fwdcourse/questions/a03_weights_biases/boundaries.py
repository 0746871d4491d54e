"""Moving a unit's boundary, and placing one."""

from collections.abc import Callable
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
    is_close,
)
from fwdcourse.questions.a03_weights_biases.designs import as_unit
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

MOVED_BACKWARDS = Mistake(
    "moved-backwards",
    "Moves the boundary the wrong way",
    "Your boundary moves the wrong way. A larger bias makes the unit easier to switch on. Does "
    "the side where z > 0 then grow or shrink?",
    "boundaries",
)
DISTANCE_SIGN_LOST = Mistake(
    "distance-sign-lost",
    "Ignores the sign of a distance",
    "You move the boundary in the direction of w even when the distance is negative.",
    "boundaries",
)
BIAS_AS_DISTANCE = Mistake(
    "bias-as-distance",
    "Takes the bias for a distance",
    "Your bias changes by the distance itself, which is right only when w has length 1. By how "
    "much does z change over one step along w?",
    "boundaries",
)
LENGTH_MISUSED = Mistake(
    "length-misused",
    "Scales a distance by the wrong power of |w|",
    "Your boundary moves by the wrong multiple of the distance. Check how you work out the length "
    "of w and how you use it: what is the boundary's distance from the origin?",
    "boundaries",
)
OLD_BIAS_LOST = Mistake(
    "old-bias-lost",
    "Moves the boundary from the origin",
    "Your boundary ends up at that distance from the origin, but the distance should be measured "
    "from the old boundary.",
    "boundaries",
)
W_ALONG_BOUNDARY = Mistake(
    "w-along-boundary",
    "Points w along the boundary",
    "Your w points from one of the two points towards the other. "
    "What angle does w make with its own boundary?",
    "boundaries",
)
BIAS_SIGN = Mistake(
    "bias-sign",
    "Gives the bias the wrong sign",
    "Your boundary has the right direction, but lies on the other side of the origin. "
    "A point of the boundary has to satisfy w . x + b = 0, with the w that you return. If you flip "
    "w to choose the side, what has to happen to b?",
    "boundaries",
)
PINNED_TO_ORIGIN = Mistake(
    "pinned-to-origin",
    "Leaves a boundary at the origin",
    "Your boundary has the right direction, but with a bias of 0 it cannot leave the origin.",
    "boundaries",
)
WRONG_SIDE = Mistake(
    "wrong-side",
    "Switches the unit on at the wrong side",
    "The line is right, but z is positive on the wrong side of it. What can you do to both w and "
    "b to flip the sign of z without moving the line? If you already do that, check the test that "
    "decides when: it needs the whole of z at inside, with the bias.",
    "boundaries",
)
VERTICAL_LINE = Mistake(
    "vertical-line",
    "Fails on a vertical boundary",
    "Your answer fails only when the line is vertical. If you use the line's slope, remember that "
    "a vertical line has none. w . x + b = 0 can describe any line without a division.",
    "boundaries",
)


def _position(w: Array, bias: Any) -> float:
    """How far along w the boundary lies from the origin."""
    return float(-as_array(bias, (), "The new bias") / np.linalg.norm(w))


def _moves(value: Any, w: Array, b: float, distance: float) -> None:
    if isinstance(value, tuple):
        raise Wrong("Return the new bias alone, as one number.", symptom="wrong-shape")
    moved = _position(w, value) - _position(w, b)
    if not is_close(moved, float(distance), TOLERANCE):
        raise Wrong(
            f"With that bias the boundary moves by {moved:.7g}, not by {distance:.7g}.",
            DISTANCE_SIGN_LOST if is_close(moved, abs(float(distance))) else None,
            "boundaries",
        )


def _moves_by(model: Callable[[float, float], float]) -> Callable[[Trial], bool]:
    """Whether the boundary moves by `model(distance, the length of w)`."""

    def sign(trial: Trial) -> bool:
        w, b, distance = trial.case
        moved = _position(w, trial.seen.value) - _position(w, b)
        return is_close(moved, model(float(distance), np.sqrt(w @ w)))

    return sign


def _to_move(draw: Draw, length: float | None, way: int, side: int = 1, inputs: int = 0) -> Case:
    if draw.simple and not inputs:
        w = np.array(draw.choice([[3.0, 4.0], [0.0, -2.0], [2.0, 0.0]]))
    else:
        w = draw.rng.uniform(1.5, 3, inputs or draw.size()) * draw.choice([-1, 1])
        w = w.round() if draw.simple else w * draw.rng.choice([-1, 1], len(w))
    if length is not None:
        w *= length / np.linalg.norm(w)
    distance = draw.integer(1, 3) if draw.simple else draw.rng.uniform(0.3, 4)
    return w, side * (abs(float(draw.array())) or 1.0), way * float(distance)


def _both_ways(length: float | None) -> list[Kind]:
    return [
        Kind(f"{direction} w, b {sign} 0", partial(_to_move, length=length, way=way, side=side), 2)
        for direction, way in (("along", 1), ("against", -1))
        for sign, side in ((">", 1), ("<", -1))
    ]


def _whole_numbers(draw: Draw) -> Case:
    return draw.integers(2, low=2, high=4), draw.integer(1, 5), draw.integer(1, 3)


def _with_zeros(length: float) -> list[Kind]:
    def along_an_axis(draw: Draw, b: float, distance: float) -> Case:
        return draw.rng.permutation([0.0, draw.choice([-length, length])]), b, distance

    return [
        Kind("a weight and a bias of 0", partial(along_an_axis, b=0.0, distance=2.0), 1),
        Kind("a distance of 0", partial(along_an_axis, b=3.0, distance=0.0), 1),
    ]


MOVE_BOUNDARY = Question(
    "move_boundary",
    "backwards",
    ["w", "b", "distance"],
    {
        "unit": Part(
            [
                *_both_ways(length=1),
                *_with_zeros(length=1),
                Kind("one input", partial(_to_move, length=1, way=1, inputs=1), 2),
            ]
        ),
        "any": Part(
            [
                *_both_ways(length=None),
                *_with_zeros(length=2),
                Kind("one input", partial(_to_move, length=None, way=1, inputs=1), 2),
                Kind("short w", partial(_to_move, length=0.25, way=1), 1),
                Kind("long w", partial(_to_move, length=1000, way=-1), 1),
                Kind("integers", _whole_numbers, 2),
            ]
        ),
    },
    rule=_moves,
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[
        MOVED_BACKWARDS.when(_moves_by(lambda distance, length: -distance)),
        MOVED_BACKWARDS.when(_moves_by(lambda distance, length: -distance / length)),
        BIAS_AS_DISTANCE.always(_moves_by(lambda distance, length: distance / length)),
        LENGTH_MISUSED.always(_moves_by(lambda distance, length: distance / length**2)),
        LENGTH_MISUSED.always(_moves_by(lambda distance, length: distance * length)),
        OLD_BIAS_LOST.when(
            lambda trial: is_close(_position(trial.case[0], trial.seen.value), float(trial.case[2]))
        ),
    ],
)


def _signed_distances(w: Array, b: float, *points: Array) -> Array:
    """Each point's distance from the boundary, positive where z > 0."""
    return np.asarray((np.array(points) @ w + b) / np.hypot(*w))


def _passes_through(w: Array, b: float, p: Array, q: Array) -> bool:
    allowed = TOLERANCE * (1 + np.abs([p, q]).max())
    return bool(np.hypot(*w) < np.inf and np.abs(_signed_distances(w, b, p, q)).max() <= allowed)


def _placed(with_side: bool, value: Any, p: Array, q: Array, inside: Array) -> None:
    w, b = as_unit(value, 2)
    if not w.any():
        raise Wrong("With w = [0, 0], z is the same everywhere: no boundary.", symptom="boundaries")
    if not _passes_through(w, b, p, q):
        if _passes_through(w, float(-w @ p), p, q):
            cause = "Those are equal, so w has the right direction and b is what needs changing."
        else:
            cause = "No bias can mend that, because w is not at right angles to the line."
        raise Wrong(
            f"z should be 0 at p and at q, but is {w @ p + b:.4g} and {w @ q + b:.4g}. {cause}",
            symptom="boundaries",
        )
    if with_side and not w @ inside + b > 0:
        raise Wrong(f"z should be above 0 at inside, but is {w @ inside + b:.4g}.", WRONG_SIDE)


def _line(draw: Draw, turn: int, step: tuple[int, int] | None = None, scale: float = 1.0) -> Case:
    """Two points, and a third that lies `turn` quarter turns from the way between them."""
    p = complex(*draw.array(2, scale=2))
    if step:
        way = complex(*step) * draw.choice([-2, -1, 1, 2])
    elif draw.simple:
        way = draw.choice([1 + 1j, 2 - 1j, -1 + 2j, -1 - 1j])
    else:
        way = draw.rng.uniform(0.5, 3) * np.exp(1j * draw.rng.uniform(0, 2 * np.pi))
    along, across = (0, 1) if draw.simple else (draw.rng.uniform(-3, 3), draw.rng.uniform(0.1, 2))
    points = (p, p + way, p + way * (along + across * turn * 1j))
    return tuple(scale * np.array([point.real, point.imag]) for point in points)


def _either_side(draw: Draw, step: tuple[int, int] | None = None, scale: float = 1.0) -> Case:
    return _line(draw, draw.choice([-1, 1]), step, scale)


def _through_origin(draw: Draw) -> Case:
    p, q, inside = _either_side(draw)
    return p - q, q - p, inside - q


def _from_origin(draw: Draw, turn: int) -> Case:
    p, q, inside = _line(draw, turn)
    return p - p, q - p, inside - p


def _integer_points(draw: Draw) -> Case:
    p, way = draw.integers(2), draw.integers(2, low=1, high=3) * [2, 1] + [1, 0]
    return p, p + way, p + draw.choice([[1, -1], [-1, 1]])


def _parallel(w: Array, way: Array) -> bool:
    return bool(w.any()) and is_close(abs(w @ way) / np.hypot(*w) / np.hypot(*way), 1.0, 1e-9)


def _has_bias_negated(trial: Trial) -> bool:
    w, b = as_unit(trial.seen.value, 2)
    return _passes_through(w, -b, *trial.case[:2])


def _lacks_only_a_bias(trial: Trial) -> bool:
    (w, b), (p, q, _) = as_unit(trial.seen.value, 2), trial.case
    return b == 0 and _passes_through(w, 0, 0 * p, q - p)


_LINES = [
    Kind("inside to the left", partial(_line, turn=1), 4),
    Kind("inside to the right", partial(_line, turn=-1), 4),
    Kind("a horizontal line", partial(_either_side, step=(1, 0))),
    Kind("a vertical line", partial(_either_side, step=(0, 1))),
    Kind("a line through the origin", _through_origin, 2),
    Kind("p at the origin, inside to the left", partial(_from_origin, turn=1), 1),
    Kind("p at the origin, inside to the right", partial(_from_origin, turn=-1), 1),
    Kind("integers", _integer_points, 2),
    Kind("far points", partial(_either_side, scale=100), 2),
    Kind("close points", partial(_either_side, scale=0.01), 2),
]

BOUNDARY_THROUGH = Question(
    "boundary_through",
    "design",
    ["p", "q", "inside"],
    {
        "line": Part(_LINES, rule=partial(_placed, False)),
        "side": Part(_LINES, rule=partial(_placed, True)),
    },
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[
        W_ALONG_BOUNDARY.when(
            lambda trial: _parallel(as_unit(trial.seen.value, 2)[0], trial.case[1] - trial.case[0])
        ),
        BIAS_SIGN.when(_has_bias_negated),
        PINNED_TO_ORIGIN.when(_lacks_only_a_bias),
        VERTICAL_LINE.when(lambda trial: trial.case[0][0] == trial.case[1][0]),
    ],
)
