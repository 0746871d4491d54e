"""Taking dead units out of a network, and what that saves."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fwdlib as fw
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
from fwdcourse.questions.a08_digits.dead import dead_in
from fwdcourse.questions.a08_digits.material import INK, of_depths, real_images, trained
from fwdcourse.questions.networks import Pairs
from fwdcourse.questions.rounding import TOLERANCE
from fwdcourse.questions.widths import batch_size
from fwdlib.arrays import Array

NEXT_LAYER_UNTOUCHED = Mistake(
    "next-layer-untouched",
    "Forgets a removed unit's outgoing weights",
    "Your result deals with the weights that lead into a removed unit, but not with those that "
    "lead out of it. Which matrix holds those? If your code does reach it, check that a later "
    "step does not go back to the old one.",
    "pruning",
)
BIAS_KEPT = Mistake(
    "removed-unit-keeps-bias",
    "Keeps a removed unit's bias",
    "The weights are right, but each layer still has as many biases as before.",
    "pruning",
)
ZEROED = Mistake(
    "zeroed-not-removed",
    "Keeps the shapes of a network that should shrink",
    "Your layers still have their old shapes. If you set weights to 0, they are still stored and "
    "multiplied. If you call np.delete, it returns a new array without changing the old one.",
    "pruning",
)
INDICES_SHIFT = Mistake(
    "indices-shift",
    "Deletes units one at a time, by their old indices",
    "The wrong units go when several are removed. If you delete them one at a time, those after "
    "each one move up, and the next index points at another unit.",
    "pruning",
)
COUNTED_TWICE = Mistake(
    "shared-weights-counted-twice",
    "Counts a weight between two removed units twice",
    "Your result is the sum of what each unit would save if it were the only one to go. How often "
    "does that count a weight that joins two removed units?",
    "pruning",
)
WHAT_REMAINS = Mistake(
    "remaining-for-saved",
    "Gives the cost that remains",
    "That is the cost of the pruned network. The task asks how much less it is than before.",
    "pruning",
)


def removed_from_the_front(pairs: Pairs, dead: list[list[int]]) -> Pairs:
    """Deletes by indices that each deletion puts out of date. That is right for a single unit."""
    for l, units in enumerate(dead):
        for unit in units:
            (W, b), (V, c) = pairs[l : l + 2]
            shrunk = (np.delete(W, unit, 0), np.delete(b, unit)), (np.delete(V, unit, 1), c)
            pairs = [*pairs[:l], *shrunk, *pairs[l + 2 :]]
    return pairs


def _lacks_just_those(
    value: Any, pairs: Pairs, dead: list[list[int]], biases: bool = True, columns: bool = True
) -> None:
    gone = [[], *dead, []]
    for l, layer in enumerate(as_items(value, len(pairs)), start=1):
        W, b = as_items(layer, 2, f"Layer {l}, a pair (W, b),")
        _fills_up(W, pairs[l - 1][0], [gone[l], gone[l - 1] * columns], f"Layer {l}'s W")
        _fills_up(b, pairs[l - 1][1], [gone[l] * biases], f"Layer {l}'s b")


def _fills_up(value: Any, old: Array, gone: list[list[int]], what: str) -> None:
    """With gaps opened at the indices that are `gone` from each axis, `value` must match `old`."""
    shape = [length - len(indices) for length, indices in zip(old.shape, gone, strict=True)]
    spread = new = as_array(value, shape, what)
    for axis, indices in enumerate(gone):
        spread = np.insert(spread, [i - n for n, i in enumerate(indices)], np.nan, axis)
    if not is_close(np.where(np.isnan(spread), old, spread), old, TOLERANCE):
        text = f"{what} is {show(new)}, which is not what should be left of {show(old)}."
        raise Wrong(text, symptom="pruning")


def _right_but_for(trial: Trial, **kept: bool) -> bool:
    pairs, dead = trial.case
    _lacks_just_those(trial.seen.value, pairs, dead, **kept)
    return True


def _numbered(draw: Draw, widths: list[int]) -> Pairs:
    """Simple weights all differ within a matrix, so that it is plain which ones were kept."""
    pairs = draw.weights(widths)
    if not draw.simple:
        return pairs
    return [
        (np.arange(1.0, W.size + 1).reshape(W.shape), -np.arange(1.0, len(b) + 1)) for W, b in pairs
    ]


def _some_of(draw: Draw, width: int) -> list[int]:
    """At least two units, where that leaves one."""
    return sorted(draw.rng.permutation(width)[: draw.integer(min(2, width - 1), width - 1)])


def _in_one_layer(draw: Draw, widths: list[int]) -> Case:
    widths[chosen := draw.integer(1, len(widths) - 2)] += 1
    dead = [_some_of(draw, d) if l == chosen else [] for l, d in enumerate(widths)]
    return _numbered(draw, widths), dead[1:-1]


def _in_every_layer(draw: Draw, widths: list[int]) -> Case:
    return _numbered(draw, widths), [_some_of(draw, width) for width in widths[1:-1]]


def _same_shapes(trial: Trial) -> bool:
    layers = zip(trial.seen.value, trial.case[0], strict=True)
    return all(np.shape(new[0]) == old[0].shape for new, old in layers)


REMOVE_UNITS = Question(
    "remove_units",
    "adapt",
    ["pairs", "dead"],
    {
        "one": Part(
            [
                *of_depths(_in_one_layer, 2, 3, 6),
                Kind("the first two units", lambda draw: (_numbered(draw, [1, 4, 1]), [[0, 1]]), 1),
                Kind("layer 2", lambda draw: (_numbered(draw, [1, 2, 3, 2]), [[], [1]]), 1),
                Kind("none dead", lambda draw: (_numbered(draw, [2, 3, 2, 1]), [[], []]), 1),
            ]
        ),
        "several": Part(
            [
                *of_depths(_in_every_layer, 3, 4, 6),
                Kind(
                    "the trained network",
                    lambda draw: (trained(), dead_in(real_images(draw, 60) / INK, trained())),
                    1,
                ),
            ]
        ),
    },
    rule=_lacks_just_those,
    tolerance=TOLERANCE,
    clues=[
        NEXT_LAYER_UNTOUCHED.always(partial(_right_but_for, columns=False)),
        BIAS_KEPT.always(partial(_right_but_for, biases=False)),
        INDICES_SHIFT.like(removed_from_the_front),
        ZEROED.always(_same_shapes),
    ],
)


def _narrowed(widths: list[int], removed: list[int]) -> list[int]:
    return [width - gone for width, gone in zip(widths, [0, *removed, 0], strict=True)]


def _saved(widths: list[int], removed: list[int], m: int) -> tuple[int, int]:
    before, after = fw.cost(widths, m), fw.cost(_narrowed(widths, removed), m)
    return before.parameters - after.parameters, before.multiply_adds - after.multiply_adds


def _saved_with(weights: Callable[[list[int], list[int]], int]) -> Callable[..., tuple[int, int]]:
    """The savings, if `weights(widths, removed)` weights went."""
    return lambda d, removed, m: (weights(d, removed) + sum(removed), m * weights(d, removed))


def _incoming(widths: list[int], removed: list[int]) -> int:
    return int(np.dot(widths[:-2], removed))


def _remaining(widths: list[int], removed: list[int], m: int) -> tuple[int, int]:
    after = fw.cost(_narrowed(widths, removed), m)
    return after.parameters, after.multiply_adds


def _cuts(draw: Draw, widths: list[int]) -> Case:
    return widths, [draw.integer(1, width - 1) for width in widths[1:-1]], batch_size(draw)


PRUNING_SAVINGS = Question(
    "pruning_savings",
    "adapt",
    ["widths", "removed", "m"],
    {
        "": Part(
            [
                *of_depths(_cuts, 3, 2, 4, 5, 6),
                Kind("nothing removed", lambda draw: (draw.sizes(4, 3), [0, 0], 1), 1),
                Kind("the trained network", lambda draw: _cuts(draw, [64, 32, 16, 10]), 1),
            ]
        )
    },
    reference=_saved,
    tolerance=TOLERANCE,
    clues=[
        NEXT_LAYER_UNTOUCHED.like(_saved_with(_incoming)),
        COUNTED_TWICE.like(_saved_with(lambda d, r: _incoming(d, r) + _incoming(d[::-1], r[::-1]))),
        WHAT_REMAINS.like(_remaining),
        common.BIASES_NOT_COUNTED.like(lambda d, r, m: (_saved(d, r, 1)[1], _saved(d, r, m)[1])),
        common.BIASES_AS_WORK.like(lambda d, r, m: (saved := _saved(d, r, m)[0], m * saved)),
        common.BATCH_IGNORED.like(lambda d, r, m: _saved(d, r, 1)),
        common.FLOPS_CONFUSED.like(lambda d, r, m: _saved(d, r, 2 * m)),
    ],
)
