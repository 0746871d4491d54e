"""Units and networks that compute logic functions."""

from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question, Trial, Wrong, is_close, show
from fwdcourse.questions.a03_weights_biases.designs import as_relu_network, as_unit, first_miss
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

ON_THE_BOUNDARY = Mistake(
    "on-the-boundary",
    "Puts an input exactly on the boundary",
    "Your boundary runs through some of the inputs, so z is neither above 0 nor below it there. "
    "A threshold is safest halfway between the scores that it must separate.",
    "boundaries",
)
ZEROS_IGNORED = Mistake(
    "zeros-ignored",
    "Gives no weight to an input that must be 0",
    "Where the pattern has a 0 your weight is 0, so the unit cannot tell what that input is. "
    "A 1 in that place should count against the match.",
    "templates",
)
MISSES_IGNORED = Mistake(
    "misses-ignored",
    "Accepts only the exact pattern",
    "Your unit accepts the exact pattern and nothing else. Which parameter decides how good a "
    "match has to be, and does it move far enough for each miss that is allowed?",
    "boundaries",
)
OUTPUT_NOT_SCALED = Mistake(
    "output-not-scaled",
    "Gives a multiple of the wanted output",
    "The right inputs switch your network on, but its output is not 1. An active ReLU passes on "
    "its z, whatever size that is. How large is z when one of your units is active?",
    "building",
)
NO_HIDDEN_LAYER = Mistake(
    "no-hidden-layer",
    "Uses a single affine layer for logic",
    "Your network is a single affine layer, in which each input always has the same effect. "
    "In most tables, what one input does depends on the others.",
    "building",
)


@cache
def _all_inputs(n: int) -> Array:
    """Every vector of n zeros and ones, in counting order."""
    return np.array(list(product([0, 1], repeat=n)))


def _scores(value: Any, pattern: Array) -> tuple[Array, Array]:
    """Each input's z, with rounding errors round 0 removed, and its misses."""
    w, b = as_unit(value, len(pattern))
    X = _all_inputs(len(pattern))
    z = X @ w + b
    return np.where(np.abs(z) > 1e-13 * np.abs(w).max(), z, 0), (pattern != X).sum(axis=1)


def _detects(value: Any, pattern: Array, misses: int) -> None:
    z, missed = _scores(value, pattern)
    faulty = np.sign(z) != np.where(missed <= misses, 1, -1)
    if faulty.any():
        row = int(np.argmax(faulty * (1 + (z != 0))))
        side = "above" if missed[row] <= misses else "below"
        raise Wrong(
            f"x = {show(_all_inputs(len(pattern))[row])} differs from the pattern in "
            f"{missed[row]} of its entries, so z should be {side} 0. It is {z[row]:.4g}.",
            symptom="boundaries",
        )


def _only_ties(trial: Trial) -> bool:
    pattern, misses = trial.case
    z, missed = _scores(trial.seen.value, pattern)
    right_or_tied = z * np.where(missed <= misses, 1, -1) >= 0
    return bool(right_or_tied.all() and as_unit(trial.seen.value, len(pattern))[0].all())


def _exact_only(trial: Trial) -> bool:
    z, missed = _scores(trial.seen.value, trial.case[0])
    return bool((np.sign(z) == np.where(missed == 0, 1, -1)).all())


def _blind_to_zeros(trial: Trial) -> bool:
    pattern = trial.case[0]
    return 0 in pattern and is_close(np.sign(as_unit(trial.seen.value, len(pattern))[0]), pattern)


def _pattern(draw: Draw, least_misses: int, bit: int | None = None, spare: int = 0) -> Case:
    n = draw.size(2 + spare, 6)
    pattern = draw.rng.permutation([0, 1, *draw.integers(n - 2, low=0, high=1)])
    misses = draw.integer(least_misses, n - 1) if least_misses else 0
    return pattern if bit is None else np.full(n, bit), misses


def _six_ones(draw: Draw, misses: int) -> Case:
    return np.ones(6, int), misses


def _patterns(least_misses: int) -> list[Kind]:
    return [
        Kind("zeros and ones", partial(_pattern, least_misses=least_misses), 6),
        Kind("all ones", partial(_pattern, least_misses=least_misses, bit=1), 1),
        Kind("six ones", partial(_six_ones, misses=least_misses), 1),
        Kind("all zeros", partial(_pattern, least_misses=least_misses, bit=0), 2),
    ]


PATTERN_UNIT = Question(
    "pattern_unit",
    "design",
    ["pattern", "misses"],
    {
        "exact": Part(
            [
                *_patterns(0),
                Kind("a single 0", lambda draw: (np.array([0]), 0), 1),
                Kind("a single 1", lambda draw: (np.array([1]), 0), 1),
            ]
        ),
        "tolerant": Part(
            [
                *_patterns(1),
                Kind("all but one may miss", partial(_six_ones, misses=5), 1),
                Kind("several misses", partial(_pattern, least_misses=2, spare=2)),
            ]
        ),
    },
    rule=_detects,
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[
        ON_THE_BOUNDARY.when(_only_ties),
        ZEROS_IGNORED.when(_blind_to_zeros),
        MISSES_IGNORED.when(_exact_only),
    ],
)


def _outputs(value: Any, inputs: Array) -> Array:
    return as_relu_network(value, inputs.shape[1])(inputs)[:, 0]


def _reproduces(value: Any, inputs: Array, outputs: Array) -> None:
    got = _outputs(value, inputs)
    row = first_miss(got, outputs)
    if row is not None:
        raise Wrong(
            f"For x = {show(inputs[row])} the output should be {outputs[row]}, "
            f"but is {got[row]:.7g}.",
            symptom="building",
        )


def _is_multiple(trial: Trial) -> bool:
    inputs, outputs = trial.case
    got = _outputs(trial.seen.value, inputs)
    return bool(got.max() > 1e-3) and is_close(got, got.max() * outputs)


def _detects_ones_only(trial: Trial) -> bool:
    inputs, outputs = trial.case
    signs = np.sign(trial.seen.value[0][0])
    return 0 in signs and (is_close(signs, inputs[outputs == 1]) or is_close(signs, inputs))


def _two_inputs(outputs: Array) -> Kind:
    return Kind(f"outputs {show(outputs)}", lambda draw: (_all_inputs(2), outputs), 1)


def _table(draw: Draw, n: int) -> Case:
    outputs = draw.integers(2**n, low=0, high=1)
    outputs[draw.integer(0, 2**n - 1)] = 1
    return _all_inputs(n), outputs


def _by_count(draw: Draw, counts: range) -> Case:
    """The function that is 1 when the number of ones is among `counts`."""
    inputs = _all_inputs(draw.size(3, 5))
    return inputs, np.isin(inputs.sum(axis=1), counts).astype(int)


LOGIC_NETWORK = Question(
    "logic_network",
    "design",
    ["inputs", "outputs"],
    {
        "two": Part([_two_inputs(outputs) for outputs in _all_inputs(4)[1:]]),
        "any": Part(
            [
                *(Kind(f"n = {n}", partial(_table, n=n), 2) for n in range(1, 6)),
                Kind("an odd number of ones", partial(_by_count, counts=range(1, 6, 2)), 1),
                Kind("no ones", partial(_by_count, counts=range(1)), 1),
                Kind("always 1", partial(_by_count, counts=range(6)), 1),
            ]
        ),
    },
    rule=_reproduces,
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[
        OUTPUT_NOT_SCALED.when(_is_multiple),
        ZEROS_IGNORED.when(_detects_ones_only),
        NO_HIDDEN_LAYER.when(
            lambda trial: len(as_relu_network(trial.seen.value, len(trial.case[0].T)).layers) == 1
        ),
    ],
)
