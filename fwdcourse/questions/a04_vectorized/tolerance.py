"""Comparing two results with a tolerance."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

EXACT_EQUALITY = Mistake(
    "exact-equality",
    "Compares floats exactly",
    "You accept only arrays that are exactly equal. Two right programs can round differently, "
    "which is what atol and rtol are for.",
    "rounding",
)
COMPARISON_BROADCASTS = Mistake(
    "comparison-broadcasts",
    "Lets a comparison broadcast",
    "Your function goes wrong when the shapes differ. Subtraction and np.allclose both broadcast, "
    "so they accept some arrays of the wrong shape and raise an error on others. Does a test of "
    "the shapes stop those first?",
    "rounding",
)
SIZE_FOR_SHAPE = Mistake(
    "size-for-shape",
    "Compares lengths or sizes for shapes",
    "You accept arrays whose shapes differ. (3,) and (3, 1) have the same len and the same size, "
    "and are the same once flattened.",
    "shapes",
)
TOLERANCES_IGNORED = Mistake(
    "tolerances-ignored",
    "Uses NumPy's default tolerances",
    "Your answers follow fixed tolerances like NumPy's defaults, instead of the ones that you are "
    "given.",
    "rounding",
)
TOLERANCES_SWAPPED = Mistake(
    "tolerances-swapped",
    "Swaps atol and rtol",
    "Your function treats atol as rtol, and rtol as atol. If you call np.allclose, it takes rtol "
    "first, so it is safer to pass them by name.",
    "rounding",
)
SIGNED_DIFFERENCE = Mistake(
    "signed-difference",
    "Leaves an absolute value out of the comparison",
    "Your answer depends on a sign that should not matter, as if an absolute value were missing "
    "or misplaced. Neither side of the inequality should ever be negative.",
    "rounding",
)
RELATIVE_TO_X = Mistake(
    "relative-to-x",
    "Scales rtol by the wrong array",
    "Your tolerance grows with x, but it should depend on the trusted array.",
    "rounding",
)
ONE_TOLERANCE = Mistake(
    "one-tolerance-for-all",
    "Gives every entry the largest entry's tolerance",
    "Your answers are what you get if every entry is allowed the tolerance of y's largest one, so "
    "a large entry hides an error in a small one. Each entry has a tolerance of its own.",
    "rounding",
)
ANY_FOR_ALL = Mistake(
    "any-for-all",
    "Accepts arrays of which one entry agrees",
    "Your function is satisfied by one close entry, but every entry has to be close.",
    "rounding",
)
LIMIT_EXCLUDED = Mistake(
    "limit-excluded",
    "Rejects a difference that equals the tolerance",
    "You reject a difference that is exactly as large as the tolerance. With both tolerances at "
    "0, an array would then disagree with itself.",
    "rounding",
)
NAN_SLIPS_THROUGH = Mistake(
    "nan-slips-through",
    "Lets NaN pass a comparison",
    "Your function accepts an array that holds NaN. Every comparison with NaN by <, <=, > or >= "
    "is False, so 'no entry is too far off' is not the same as 'every entry is close'.",
    "nan",
)

Test = Callable[[Array, Array, float, float], Any]


def _close(x: Array, y: Array, atol: float, rtol: float) -> Array:
    return np.isclose(x, y, rtol, atol)


def _agrees(x: Array, y: Array, atol: float, rtol: float, test: Test = _close) -> bool:
    return x.shape == y.shape and bool(np.all(test(x, y, atol, rtol)))


def _pair(
    draw: Draw, off: list[float], atol: float, rtol: float, sign: int = 0, axes: int = 1
) -> Case:
    """Arrays of which the first entries are `off` allowances apart, and the others just differ."""
    shape = (2, 1, 1, 1)[:axes] if draw.simple else (draw.size(), 3, 1, 2)[:axes]
    sizes = draw.integers(*shape, low=2, high=4) if draw.simple else draw.rng.uniform(2, 4, shape)
    y = 1.0 * sizes * (sign or draw.rng.choice([-1, 1], shape))
    shares = np.full(y.size, 0.0 if draw.simple else 0.1)
    shares[draw.rng.permutation(y.size)[: len(off)]] = off
    return y + shares.reshape(shape) * (atol + rtol * np.abs(y)), y, atol, rtol


def _off(label: str, off: list[float], atol: float, rtol: float, sign: int = 0) -> Kind:
    return Kind(label, partial(_pair, off=off, atol=atol, rtol=rtol, sign=sign), 1)


def _rounded(draw: Draw) -> Case:
    y = draw.integers(draw.size(1), low=1, high=9) / 10
    return np.nextafter(y, 1), y, 1e-12, 1e-12


def _at_the_limit(draw: Draw) -> Case:
    y, gap = draw.integers(draw.size(1)), draw.integer(1, 3)
    return y + gap, y, gap, 0


def _identical(draw: Draw) -> Case:
    y = draw.array(draw.size(1))
    return y.copy(), y, 0.0, 0.0


def _mixed_sizes(draw: Draw) -> Case:
    y = draw.rng.permutation([1.0, 1000.0])
    return y + 1, y, 0.0, 0.01


def _rearranged(label: str, change: Callable[[Array], Array]) -> Kind:
    """Numbers that are far apart, against the same after a change."""

    def make(draw: Draw) -> Case:
        y = np.arange(1.0, draw.size() + 1)
        return change(y), y, 0.1, 0.1

    return Kind(label, make, 1)


def _round_zero(draw: Draw) -> Case:
    gap = draw.size(1, 4) / 100
    return np.array([gap, gap, 0.0]), np.array([0.0, -gap, 0.0]), 0.1, 0.1


def _last_of_many(draw: Draw) -> Case:
    y = np.ones(draw.size(12, 40))
    return np.append(y[1:], 2), y, 0.1, 0.1


def _one_rounding_apart(draw: Draw) -> Case:
    return *_rounded(draw)[:2], 0.0, 0.0


def _shaped(label: str, shapes: Callable[[int], list[tuple[int, ...]]], even: bool) -> Kind:
    """The same numbers in two shapes; if `even`, all the numbers are equal."""

    def make(draw: Draw) -> Case:
        numbers = np.full(1, draw.array()) if even else draw.array(50)
        x, y = (np.resize(numbers, shape) for shape in shapes(draw.size()))
        return x, y, 0.1, 0.0

    return Kind(label, make, 1)


def _with_nan(draw: Draw, where: str) -> Case:
    x, y, atol, rtol = _pair(draw, [0.5], 0.1, 0.1, axes=draw.size(1, 3))
    index = draw.integer(0, x.size - 1)
    for name, array in (("x", x), ("y", y)):
        if name in where:
            array.flat[index] = np.nan
    return x, y, atol, rtol


# Arrays that agree or disagree by so much that a slip in the formula hardly matters.
_PLAIN = [
    *(
        Kind(f"{label} {arrays}", partial(_pair, off=[off], atol=0.1, rtol=0.1, axes=axes), 1)
        for label, off in [("close", 0.1), ("distant", 50)]
        for arrays, axes in [("vectors", 1), ("matrices", 2), ("arrays of four axes", 4)]
    ),
    _rearranged("every entry very close", lambda y: y + 0.001),
    _rearranged("every entry far off", lambda y: y + 10),
]


def _model(test: Test) -> Callable[..., bool]:
    return partial(_agrees, test=test)


AGREES = Question(
    "agrees",
    "write",
    ["x", "y", "atol", "rtol"],
    {
        "values": Part(
            [
                *_PLAIN,
                Kind("rounding errors", _rounded, 1),
                Kind("identical arrays", _identical, 1),
                Kind("integers at the limit", _at_the_limit, 1),
                Kind("entries of very different sizes", _mixed_sizes, 1),
                _off("within atol", [0.9, -0.9], 0.1, 0.0),
                _off("one entry above atol", [1.1], 0.1, 0.0),
                _off("one entry below atol", [-1.1], 0.1, 0.0),
                _off("within rtol, y positive", [0.9, -0.9], 0.0, 0.5, sign=1),
                _off("within rtol, y negative", [0.9, -0.9], 0.0, 0.5, sign=-1),
                Kind(
                    "one entry of a matrix", partial(_pair, off=[1.1], atol=0.1, rtol=0, axes=2), 1
                ),
                _off("beyond rtol", [1.1], 0.0, 0.5, sign=1),
                _off("within the two together", [0.9], 0.3, 0.1),
                _off("beyond the two together", [1.1], 0.3, 0.1),
                _off("a tiny atol", [3.0], 1e-10, 0.0),
                Kind("no tolerance at all", _one_rounding_apart, 1),
                Kind("entries at and near 0", _round_zero, 1),
                Kind("the last of many entries", _last_of_many, 1),
                _rearranged("opposite signs", np.negative),
                _rearranged("another order", np.flip),
            ]
        ),
        "shapes": Part(
            [
                *_PLAIN,
                _shaped("a flat vector and a column", lambda d: [(d,), (d, 1)], True),
                _shaped("a column and a flat vector", lambda d: [(d, 1), (d,)], True),
                _shaped("a flat vector and a row", lambda d: [(d,), (1, d)], False),
                _shaped("one entry and several", lambda d: [(1,), (d,)], True),
                _shaped("several entries and one", lambda d: [(d,), (1,)], True),
                _shaped("different lengths", lambda d: [(d,), (d + 1,)], True),
                _shaped("a matrix and a column", lambda d: [(d, 2), (d, 1)], True),
                _shaped("axes swapped", lambda d: [(d, d + 1), (d + 1, d)], False),
                _shaped("a row and a column", lambda d: [(1, d), (d, 1)], True),
                _shaped("another third axis", lambda d: [(1, 2, d), (1, 2, 1)], True),
            ]
        ),
        "nan": Part(
            [
                *_PLAIN,
                Kind("NaN in x", partial(_with_nan, where="x"), 2),
                Kind("NaN in y", partial(_with_nan, where="y"), 2),
                Kind("NaN in both", partial(_with_nan, where="xy"), 2),
            ]
        ),
    },
    reference=_agrees,
    tolerance=TOLERANCE,
    clues=[
        EXACT_EQUALITY.like(_model(lambda x, y, atol, rtol: x == y)),
        TOLERANCES_IGNORED.like(_model(lambda x, y, atol, rtol: np.isclose(x, y))),
        TOLERANCES_SWAPPED.like(_model(lambda x, y, atol, rtol: _close(x, y, rtol, atol))),
        RELATIVE_TO_X.like(_model(lambda x, y, atol, rtol: _close(y, x, atol, rtol))),
        ONE_TOLERANCE.like(
            _model(lambda x, y, atol, rtol: abs(x - y) <= atol + rtol * abs(y).max())
        ),
        ANY_FOR_ALL.like(_model(lambda *case: _close(*case).any())),
        SIGNED_DIFFERENCE.like(_model(lambda x, y, atol, rtol: x - y <= atol + rtol * abs(y))),
        SIGNED_DIFFERENCE.like(_model(lambda x, y, atol, rtol: abs(x - y) <= atol + rtol * y)),
        LIMIT_EXCLUDED.like(_model(lambda x, y, atol, rtol: abs(x - y) < atol + rtol * abs(y))),
        NAN_SLIPS_THROUGH.like(_model(lambda x, y, *rest: _close(x, y, *rest) | np.isnan(x + y))),
        COMPARISON_BROADCASTS.like(lambda *case: _close(*case).all()),
        SIZE_FOR_SHAPE.like(lambda x, y, *rest: len(x) == len(y) and _close(x, y, *rest).all()),
        SIZE_FOR_SHAPE.like(lambda x, y, *rest: x.size == y.size and _close(x, y, *rest).all()),
    ],
)
