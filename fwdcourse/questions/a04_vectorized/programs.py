"""Loop programs to be rewritten with arrays."""

from math import hypot

import numpy as np

import fwdlib as fw
from fwdcourse.checks import Mistake, Part, Question
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a04_vectorized.layers import vectorized
from fwdcourse.questions.networks import affine
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

SUMS_EVERYTHING = Mistake(
    "sums-everything",
    "Sums over the whole matrix",
    "Your result is what one sum or norm over the whole matrix gives, whereas the loops start "
    "again for each unit. That happens if you give no axis, or if the rows are gone by then: "
    "indexing with a mask, for example, gives a flat array.",
    "shapes",
)
SUMS_OVER_UNITS = Mistake(
    "sums-over-units",
    "Sums along the wrong axis",
    "Your result is what summing down the columns gives, which mixes different units. The axis "
    "that you name is the one that disappears. Which index does the inner loop sum over?",
    "shapes",
)
ROOT_LEFT_OUT = Mistake(
    "root-left-out",
    "Divides by the squared length",
    "Your result is divided by the sum of the squares. Read the loop program's last step again.",
    "boundaries",
)
TESTS_THE_SUM = Mistake(
    "tests-the-sum",
    "Applies the loop's test after the sum",
    "Your result is what testing each unit's total gives, when the negative products have already "
    "cancelled positive ones. The if looks at one product at a time, before they are added.",
    "loops",
)
TESTS_THE_FACTORS = Mistake(
    "tests-the-factors",
    "Tests the factors and not their product",
    "You drop negative weights or inputs, but the if looks at their product. "
    "What does a negative weight times a negative input give?",
    "loops",
)
TABLE_TRANSPOSED = Mistake(
    "table-transposed",
    "Returns a table transposed",
    "You have the right numbers, but they are transposed. In the loop program, which index comes "
    "first when the result is stored?",
    "shapes",
)
PRODUCTS_NOT_TURNED = Mistake(
    "products-not-turned",
    "Combines an (out, in) table with an (in, out) one",
    "Your table of products has a row for each unit, as W has, but the result needs a row for "
    "each input. With a square W the mix-up raises no error.",
    "shapes",
)
KEEPS_THE_INPUT = Mistake(
    "keeps-the-input",
    "Keeps the input that should be left out",
    "Row j of your table uses only input j, but the loop program uses every input except that one.",
    "loops",
)
COUNTS_PRODUCTS = Mistake(
    "counts-for-sum",
    "Counts the positive products",
    "Your result is how many products are positive, which is what summing a comparison gives. The "
    "loop program adds up the products themselves.",
    "loops",
)


def _lengths(rows: Array) -> Array:
    return np.array([hypot(*row) for row in rows])


def _distances(W: Array, x: Array, b: Array) -> Array:
    return np.array([z / hypot(*row) for z, row in zip(affine(W, x, b), W, strict=True)])


BOUNDARY_DISTANCES = Question(
    "boundary_distances",
    "adapt",
    ["W", "x", "b"],
    # With shorter rows, an epsilon that guards the division would change the result.
    {"": Part(vectorized(lambda draw, *arrays: arrays, small=0.1))},
    reference=_distances,
    tolerance=TOLERANCE,
    clues=[
        SUMS_EVERYTHING.like(lambda W, x, b: affine(W, x, b) / hypot(*W.flat)),
        SUMS_OVER_UNITS.like(lambda W, x, b: affine(W, x, b) / _lengths(W.T)),
        ROOT_LEFT_OUT.like(lambda W, x, b: _distances(W, x, b) / _lengths(W)),
        common.NO_BIAS.like(lambda W, x, b: _distances(W, x, 0 * b)),
        common.EXTRA_AXIS.like(lambda W, x, b: affine(W, x, b) / _lengths(W)[:, None]),
        common.CASTING_ERROR,
    ],
)


def _positive_products(W: Array, a: Array) -> Array:
    return np.array([[max(0.0, w * x) for w, x in zip(row, a, strict=True)] for row in W.tolist()])


def _excitation(W: Array, a: Array) -> Array:
    return np.array([sum(row) for row in _positive_products(W, a).tolist()])


EXCITATION = Question(
    "excitation",
    "adapt",
    ["W", "a"],
    {"": Part(vectorized(lambda draw, W, a, b: (W, a)))},
    reference=_excitation,
    tolerance=TOLERANCE,
    clues=[
        COUNTS_PRODUCTS.like(lambda W, a: (W * a > 0).sum(1)),
        COUNTS_PRODUCTS.like(lambda W, a: (W * a > 0).sum(0)),
        TESTS_THE_SUM.like(lambda W, a: fw.relu(W @ a)),
        TESTS_THE_FACTORS.like(lambda W, a: fw.relu(W) @ a),
        TESTS_THE_FACTORS.like(lambda W, a: W @ fw.relu(a)),
        TESTS_THE_FACTORS.like(lambda W, a: fw.relu(W) @ fw.relu(a)),
        SUMS_EVERYTHING.like(lambda W, a: sum(_excitation(W, a))),
        SUMS_OVER_UNITS.like(lambda W, a: sum(_positive_products(W, a))),
    ],
)


def _knockouts(W: Array, a: Array, b: Array) -> Array:
    layer = fw.Network([fw.Dense(W, b)])
    return layer([[0 if k == j else x for k, x in enumerate(a)] for j in range(len(a))])


def _not_turned(W: Array, a: Array, b: Array) -> Array:
    z = affine(W, a, b)
    return np.asarray(z - (z - _knockouts(W, a, b)).T)


KNOCKOUTS = Question(
    "knockouts",
    "adapt",
    ["W", "a", "b"],
    {"": Part(vectorized(lambda draw, *arrays: arrays))},
    reference=_knockouts,
    tolerance=TOLERANCE,
    clues=[
        TABLE_TRANSPOSED.like(lambda W, a, b: _knockouts(W, a, b).T),
        PRODUCTS_NOT_TURNED.like(_not_turned),
        KEEPS_THE_INPUT.like(lambda W, a, b: affine(W, np.diag(a), b)),
        common.NO_BIAS.like(lambda W, a, b: _knockouts(W, a, 0 * b)),
    ],
)
