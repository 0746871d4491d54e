"""Removing a unit that is not dead, by handing its work to other parameters."""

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
    as_layers,
    is_close,
    show,
)
from fwdcourse.questions.a08_digits.material import of_depths
from fwdcourse.questions.a08_digits.pruning import ZEROED, removed_from_the_front
from fwdcourse.questions.networks import Pairs, network
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

CONTRIBUTION_LOST = Mistake(
    "contribution-lost",
    "Removes a live unit as if it were dead",
    "The unit has gone, and with it everything that it added to the next layer's z. It was not "
    "dead, so which of the remaining parameters could add the same amount? If you do change those, "
    "check that the changed arrays are the ones that you return.",
    "pruning",
)
STUCK_BELOW_ZERO = Mistake(
    "stuck-unit-not-rectified",
    "Takes a stuck unit's bias for its activation",
    "Your answer is wrong only when the unit's bias is negative. What is its activation then?",
    "activations",
)
SCALE_OF_TWIN = Mistake(
    "twin-scale",
    "Merges twins without the right scale",
    "Your answer works when the twins are identical, but not when one is a multiple of the other. "
    "Write the removed unit's activation in terms of its twin's.",
    "pruning",
)


@cache
def _inputs(width: int) -> Array:
    """Inputs of every direction and several sizes, so that each unit is both on and off."""
    spread = np.random.default_rng(0).normal(size=(48, width)) * np.resize([1, 10, 100], (48, 1))
    return np.vstack([np.eye(width), -np.eye(width), spread])


def _same_function(value: Any, pairs: Pairs, l: int, unit: int, twin: int | None) -> None:
    old = network(pairs)
    due = [width - (k == l) for k, width in enumerate(old.widths)]
    new = network(as_layers(value, due[0], due[-1]))
    if new.widths != due:
        text = f"The widths should be {due}, but are {new.widths}."
        raise Wrong(text, ZEROED if new.widths == old.widths else None, "pruning")
    X = _inputs(due[0])
    before, after = old(X), new(X)
    allowed = TOLERANCE * (1 + np.abs(before).max())
    (changed,) = np.nonzero(~(np.abs(after - before) <= allowed).all(1))
    if len(changed):
        x, was, now = (show(array[changed[0]]) for array in (X, before, after))
        raise Wrong(f"For x = {x} the output was {was}, and is now {now}.", symptom="pruning")


def _with_spare(draw: Draw, widths: list[int], bias: float = 0.0, scale: float = 0.0) -> Case:
    """A network with a unit that is stuck at `bias`, or is `scale` times its twin."""
    pairs, l = draw.weights(widths), draw.integer(1, len(widths) - 2)
    unit, twin = (int(index) for index in draw.rng.permutation(widths[l])[:2])
    W, b = pairs[l - 1]
    # Neither what the unit reads nor what it adds to the next layer is small.
    for weights, index in (W, (twin, 0)), (pairs[l][0], (0, unit)):
        weights[index] += np.copysign(1, weights[index])
    for k, (_, biases) in enumerate([] if draw.simple else pairs[:-1]):
        biases += 1 - network(pairs[: k + 1])(np.eye(widths[0])[0])  # No unit is always off.
    W[unit], b[unit] = scale * W[twin], scale * b[twin] + bias
    return pairs, l, unit, twin if scale else None


def _awkward_twins(draw: Draw, signs: tuple[int, int]) -> Case:
    """Twins with no bias, whose ratio does not show in every weight, or in the weights' sum."""
    W, V = np.outer([1, 3], signs) * (np.abs(draw.array(1)) + 1), np.abs(draw.array(1, 2)) + 1
    return [(W, np.zeros(2)), (V, draw.array(1))], 1, 1, 0


def _only_removed(trial: Trial) -> bool:
    pairs, l, unit, _ = trial.case
    return is_close(trial.seen.value, _without(pairs, l, unit), TOLERANCE)


def _without(pairs: Pairs, l: int, unit: int) -> Any:
    return removed_from_the_front(pairs, [[unit] * (k == l) for k in range(1, len(pairs))])


def _misses_relu(trial: Trial) -> bool:
    pairs, l, unit, twin = trial.case
    bias, layers = pairs[l - 1][1][unit], _without(pairs, l, unit)
    layers[l] = layers[l][0], layers[l][1] + bias * pairs[l][0][:, unit]
    return twin is None and bias < 0 and is_close(trial.seen.value, layers, TOLERANCE)


def _misses_scale(trial: Trial) -> bool:
    """Whether the twin took over some multiple of the unit's outgoing weights, and that is all."""
    pairs, l, unit, twin = trial.case
    layers, outgoing = _without(pairs, l, unit), pairs[l][0][:, unit]
    V, column = layers[l][0], twin - (twin > unit)
    scale = (trial.seen.value[l][0][0][column] - V[0, column]) / outgoing[0]
    V[:, column] += scale * outgoing
    identical = is_close(pairs[l - 1][0][unit], pairs[l - 1][0][twin])
    return 0 < scale < np.inf and not identical and is_close(trial.seen.value, layers, TOLERANCE)


def _labelled(label: str, widths: list[int], **spare: float) -> Kind:
    return Kind(label, lambda draw: _with_spare(draw, widths, **spare), 1)


ABSORB_UNIT = Question(
    "absorb_unit",
    "design",
    ["pairs", "l", "unit", "twin"],
    {
        "stuck": Part(
            [
                *of_depths(partial(_with_spare, bias=1.5), 2, 3, 6),
                _labelled("a negative bias", [1, 2, 1], bias=-2),
            ]
        ),
        "twins": Part(
            [
                *of_depths(partial(_with_spare, scale=2), 2, 3, 6),
                _labelled("identical twins", [1, 2, 1], scale=1),
                _labelled("a smaller twin", [2, 4, 3], scale=0.25),
                Kind("the first weight is 0", partial(_awkward_twins, signs=(0, -1)), 1),
                Kind("the last weight is 0", partial(_awkward_twins, signs=(-1, 0)), 1),
                Kind("weights that cancel", partial(_awkward_twins, signs=(1, -1)), 1),
            ]
        ),
    },
    rule=_same_function,
    tolerance=TOLERANCE,
    may_use="fwdlib",
    clues=[
        CONTRIBUTION_LOST.always(_only_removed),
        STUCK_BELOW_ZERO.when(_misses_relu),
        SCALE_OF_TWIN.when(_misses_scale),
    ],
)
