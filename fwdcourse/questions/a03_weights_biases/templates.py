"""A layer whose largest z picks out the nearest template."""

from collections.abc import Callable
from functools import cache, partial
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
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.networks import affine
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

LONG_TEMPLATE_WINS = Mistake(
    "long-template-wins",
    "Lets a long template outscore a near one",
    "Your units all have the same bias. A dot product grows with the template's length, so a long "
    "template can beat a nearer one unless each unit's own bias makes up for that.",
    "templates",
)
DIRECTION_ONLY = Mistake(
    "direction-only",
    "Compares directions, not distances",
    "Rows of length 1 find the template that points most nearly the same way as x. "
    "That need not be the nearest: think of two templates in one direction.",
    "templates",
)
HANDICAP_OFF = Mistake(
    "handicap-off",
    "Misjudges the bias that offsets a template's length",
    "Your weights are fine, but with your biases two units do not tie halfway between their "
    "templates. Multiply out the squared distance, and check each sign, factor and power.",
    "templates",
)

_SHARES = np.array([0.4, 0.49, 0.4999])


@cache
def _offsets(count: int, d: int) -> Array:
    return np.random.default_rng(d).normal(size=(count, d))


def _telling_points(templates: Array) -> Array:
    """The templates, then points on either side of where two of them are equally near."""
    first, second = np.nonzero(~np.eye(len(templates), dtype=bool))
    starts, ways = templates[first], templates[second] - templates[first]
    on_the_way = starts + _SHARES[:, None, None] * ways
    # Sliding along a boundary shows whether it is tilted.
    offsets = _offsets(*ways.shape) * np.abs(ways).max()
    offsets = offsets - ways * ((offsets * ways).sum(1) / (ways * ways).sum(1))[:, None]
    slid = [on_the_way[-1] + size * offsets for size in (0.3, -1, 10)]
    return np.vstack([templates, *on_the_way, *slid])


def _as_layer(value: Any, templates: Array) -> tuple[Array, Array]:
    W, b = as_items(value, 2, "The result, W and b,")
    return as_array(W, templates.shape, "W"), as_array(b, templates.shape[:1], "b")


def _picks_nearest(value: Any, templates: Array) -> None:
    W, b = _as_layer(value, templates)
    X = _telling_points(templates)
    distances, Z = ((X[:, None] - templates) ** 2).sum(axis=2), affine(W, X, b)
    least, second = np.sort(distances, axis=1).T[:2]
    nearest = distances.argmin(axis=1)
    beaten = (Z[np.arange(len(X)), nearest, None] > Z).sum(axis=1)
    longest = np.linalg.norm(templates, axis=1).max()
    tied = second - least <= TOLERANCE * longest * (longest + np.linalg.norm(X, axis=1))
    faulty = (beaten < len(templates) - 1) & ~tied
    if faulty.any():
        row = faulty.argmax()
        raise Wrong(
            f"x = {show(X[row])} is nearest to templates[{nearest[row]}], "
            f"so z[{nearest[row]}] should be the largest. But z = {show(Z[row])}.",
            symptom="templates",
        )


def _any_lengths(draw: Draw, count: int = 0, d: int = 0, scale: float = 1.0) -> Case:
    count, d = count or draw.size(2, 5), d or draw.size()
    templates = draw.array(count, d)
    # Different first entries keep the templates apart.
    templates[:, 0] = draw.rng.permutation([-2, -1, 1, 2, 4])[:count]
    templates[:, 0] += 0 if draw.simple else draw.rng.uniform(-0.3, 0.3, count)
    return (scale * templates,)


def _same_direction(draw: Draw) -> Case:
    return (np.outer(draw.rng.permutation([1, 3]), draw.integers(2, low=1, high=2)) * 1.0,)


def _round_the_origin(draw: Draw) -> Case:
    """Many templates, of which one is all zeros."""
    count = draw.size(2) if draw.simple else draw.integer(7, 8)
    places = draw.rng.permutation(count)
    return (np.column_stack([places, draw.array(count) * (places > 0)]),)


def _integers(draw: Draw) -> Case:
    count = draw.size(2, 5)
    return (np.column_stack([draw.rng.permutation(count), draw.integers(count, 2)]),)


def _equal_lengths(draw: Draw, count: int, d: int) -> Case:
    if draw.simple:
        ring = np.array([[1.0, 2.0], [2.0, -1.0], [-1.0, 2.0], [-2.0, -1.0]])
        return (draw.rng.permutation(ring)[: draw.size(2)],)
    templates = draw.array(count, d)
    return (templates * draw.rng.uniform(0.5, 4) / np.linalg.norm(templates, axis=1)[:, None],)


def _is_layer(test: Callable[[Array, Array, Array], object]) -> Callable[[Trial], object]:
    return lambda trial: test(*_as_layer(trial.seen.value, trial.case[0]), trial.case[0])


def _scaled_copy(W: Array, templates: Array) -> bool:
    return is_close(W / np.abs(W).max(), templates / np.abs(templates).max())


def _unit_rows(trial: Trial) -> bool:
    (templates,), (W, b) = trial.case, trial.seen.value
    lengths = np.linalg.norm(templates, axis=1, keepdims=True)
    return is_close(np.nan_to_num(W) * lengths, templates * 1.0) and not np.any(b)


NEAREST_TEMPLATE = Question(
    "nearest_template",
    "design",
    ["templates"],
    {
        "equal": Part(
            [
                Kind("different sizes", lambda draw: _equal_lengths(draw, *draw.sizes(2))),
                Kind("equal sizes", lambda draw: _equal_lengths(draw, *[draw.size(2, 4)] * 2), 2),
                Kind("two inputs", lambda draw: _equal_lengths(draw, draw.size(3, 5), 2), 2),
            ]
        ),
        "any": Part(
            [
                Kind("several inputs", _any_lengths),
                Kind("equal sizes", lambda draw: _any_lengths(draw, *[draw.size(2, 4)] * 2), 1),
                Kind("one input", partial(_any_lengths, d=1), 2),
                Kind("templates in one direction", _same_direction, 1),
                Kind("integers", _integers, 1),
                Kind("a template at the origin", _round_the_origin, 1),
                Kind("short templates", partial(_any_lengths, scale=0.001), 1),
                Kind("long templates", partial(_any_lengths, scale=100), 1),
            ]
        ),
    },
    rule=_picks_nearest,
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[
        LONG_TEMPLATE_WINS.when(_is_layer(lambda W, b, T: _scaled_copy(W, T) and not np.ptp(b))),
        HANDICAP_OFF.when(_is_layer(lambda W, b, T: _scaled_copy(W, T) and np.ptp(b))),
        DIRECTION_ONLY.when(_unit_rows),
        common.TRANSPOSED_WEIGHTS.when(
            lambda trial: _scaled_copy(np.transpose(trial.seen.value[0]), trial.case[0])
        ),
    ],
)
