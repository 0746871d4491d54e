"""Counting operations and bytes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import prod
from statistics import fmean
from typing import Any

import fwdlib as fw
from fwdcourse.checks import (
    ONCE,
    Case,
    Draw,
    Kind,
    Mistake,
    Part,
    Question,
    Wrong,
    as_integer,
    as_items,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.rounding import TOLERANCE
from fwdcourse.questions.widths import batch_size, draw_widths, kinds_of_widths

PARAMETERS_EACH = replace(
    common.PARAMETERS_TIMES_M,
    explanation="You count the parameters once for each example. Does every example need a copy "
    "of its own, or does the whole batch share one?",
    section="memory",
)
INTENSITY_OF_ONE = replace(
    PARAMETERS_EACH,
    explanation="Your result is the intensity for one example, whatever m is. Either m is left "
    "out, or it multiplies the parameters' bytes too, although the whole batch shares one copy of "
    "them.",
)
HALF_THE_FLOPS = replace(
    common.FLOPS_CONFUSED,
    explanation="That is half of the right number. Did you count both of a block's layers, and two "
    "FLOPs for each multiply-add?",
)
NUMBERS_FOR_BYTES = Mistake(
    "numbers-for-bytes",
    "Counts numbers instead of bytes",
    "You count numbers, but memory is measured in bytes, and each number takes several.",
    "memory",
)
INPUT_NOT_STORED = Mistake(
    "input-not-stored",
    "Leaves the input out of the memory",
    "You leave out the input batch, which takes up memory just as the other activations do.",
    "memory",
)
Z_STORED_TOO = Mistake(
    "z-stored-too",
    "Counts z as well as a",
    "Your count is that of two arrays for each layer. Here the activation overwrites z, so one is "
    "enough.",
    "memory",
)
PARAMETERS_AS_ACTIVATIONS = Mistake(
    "parameters-as-activations",
    "Counts parameters among the activations",
    "You include the weights and biases. This question asks only for the memory that grows with m.",
    "memory",
)
WIDEST_NOT_ADJACENT = Mistake(
    "widest-not-adjacent",
    "Takes the widest layers, adjacent or not",
    "Your count comes from the widest layers, wherever in the network they are. While a layer is "
    "being computed, which arrays must exist together?",
    "memory",
)
WIDEST_ALONE = Mistake(
    "widest-layer-alone",
    "Counts the widest layer alone",
    "Your count is that of the widest layer alone, but a layer's input and its output have to "
    "exist together. If you meant to add two lists of widths, note that + joins lists and does not "
    "add their entries.",
    "memory",
)
OTHER_MODE = Mistake(
    "training-for-inference",
    "Confuses the memory of training and of inference",
    "Your count is the one for the other value of `training`. Training needs every activation "
    "again later, whereas inference can drop each one as soon as it has computed the next.",
    "memory",
)
HIDDEN_MOVED_ONCE = Mistake(
    "hidden-moved-once",
    "Moves each hidden activation once",
    "You count each hidden activation once. One layer writes it: does anything read it?",
    "roofline",
)
INTENSITY_INVERTED = Mistake(
    "intensity-inverted",
    "Divides bytes by FLOPs",
    "You compute bytes per FLOP. Intensity is high when a lot of work needs little memory traffic.",
    "roofline",
)
ONE_BLOCK_ONLY = Mistake(
    "one-block-only",
    "Counts a single block",
    "That is right for one block. Each block has weights of its own, and every token passes "
    "through all of them.",
    "operations",
)
WRONG_PAIR = Mistake(
    "pair-by-one-width",
    "Chooses the pair of layers by one of its widths",
    "You count two neighbouring widths, but choose the pair by one of them and not by their sum. "
    "Python's max does that to tuples, which it compares by their first items.",
    "memory",
)
LAYERS_AVERAGED = Mistake(
    "intensities-averaged",
    "Averages or adds the layers' intensities",
    "Your result is the mean or the sum of the layers' own intensities, which lets a tiny layer "
    "count as much as a huge one. Which two totals does the whole pass have?",
    "roofline",
)
BIASES_MISCOUNTED = Mistake(
    "biases-miscounted",
    "Miscounts the biases",
    "You are within 1%, so the weights are probably right and the biases are not. Count them one "
    "layer at a time: how many units does each layer have?",
    "counting",
)


def number_size(draw: Draw) -> int:
    return draw.choice([2, 4, 8])


def _kinds(*extra: Callable[[Draw], Any]) -> list[Kind]:
    """Cases of widths, m, and one further argument for each of `extra`."""

    def case(draw: Draw, widths: list[int], m: int = 0) -> Case:
        return widths, m or batch_size(draw), *(make(draw) for make in extra)

    def large(draw: Draw) -> Case:
        """Its odd multiply-adds overflow float32's digits, but every count fits in 32 bits."""
        inputs, hidden, outputs, m = (2 * draw.size(200, 300) for _ in range(4))
        return case(draw, [inputs + 1, hidden + 1, outputs], m + 1)

    def hourglass(draw: Draw) -> Case:
        narrow = draw.size()
        return case(draw, [narrow + 3, narrow, narrow + 1, narrow + 5])

    return [
        *kinds_of_widths(case),
        Kind("one example", lambda draw: case(draw, draw_widths(draw, 2), 1), 1),
        Kind("wide ends", hourglass, 1),
        Kind("a wide input", lambda draw: case(draw, [draw.size(12, 20), 1, 5, 6, 2]), 1),
        Kind("a wide middle", lambda draw: case(draw, [8, 1, draw.size(6, 7), 5, 2, 3]), 1),
        Kind("a large model", large, 1),
    ]


def _multiply_adds(widths: list[int], m: int) -> int:
    return fw.cost(widths, m).multiply_adds


MULTIPLY_ADDS = Question(
    "multiply_adds",
    "write",
    ["widths", "m"],
    {"": Part(_kinds())},
    reference=_multiply_adds,
    tolerance=TOLERANCE,
    clues=[
        common.FLOPS_CONFUSED.like(lambda widths, m: fw.cost(widths, m).flops),
        common.BIASES_AS_WORK.like(lambda widths, m: m * fw.cost(widths).parameters),
        common.BATCH_IGNORED.like(lambda widths, m: _multiply_adds(widths, 1)),
        common.WIDTHS_MULTIPLIED.like(lambda widths, m: m * prod(widths)),
        common.TOTAL_OVERWRITTEN.like(lambda widths, m: _multiply_adds(widths[-2:], m)),
        common.FIRST_LAYER_ONLY.like(lambda widths, m: _multiply_adds(widths[:2], m)),
        common.LAST_LAYER_MISSED.like(
            lambda widths, m: _multiply_adds(widths, m) - _multiply_adds(widths[-2:], m)
        ),
    ],
)


def activation_bytes(widths: list[int], m: int, size: int, training: bool) -> int:
    cost = fw.cost(widths, m, size)
    return cost.training_bytes if training else cost.inference_bytes


def _keeping(
    in_training: Callable[[list[int]], int] | None = None,
    in_inference: Callable[[list[int]], int] | None = None,
) -> Callable[..., int]:
    """The bytes, if the given functions count the numbers kept for each example."""

    def model(widths: list[int], m: int, size: int, training: bool) -> int:
        count = in_training if training else in_inference
        return size * m * count(widths) if count else activation_bytes(widths, m, size, training)

    return model


def _widest_pair(widths: list[int]) -> int:
    return activation_bytes(widths, 1, 1, False) if widths[1:] else widths[0]


ACTIVATION_BYTES = Question(
    "activation_bytes",
    "write",
    ["widths", "m", "size", "training"],
    {
        "training": Part(_kinds(number_size, lambda draw: True)),
        "inference": Part(_kinds(number_size, lambda draw: False)),
    },
    reference=activation_bytes,
    tolerance=TOLERANCE,
    clues=[
        NUMBERS_FOR_BYTES.like(lambda widths, m, size, mode: activation_bytes(widths, m, 1, mode)),
        common.BATCH_IGNORED.like(
            lambda widths, m, size, mode: activation_bytes(widths, 1, size, mode)
        ),
        OTHER_MODE.like(_keeping(_widest_pair, sum)),
        INPUT_NOT_STORED.like(_keeping(lambda d: sum(d[1:]), lambda d: _widest_pair(d[1:]))),
        Z_STORED_TOO.like(_keeping(in_training=lambda d: sum(d) + sum(d[1:]))),
        Z_STORED_TOO.like(_keeping(in_training=lambda d: 2 * sum(d))),
        WIDEST_NOT_ADJACENT.like(_keeping(in_inference=lambda d: sum(sorted(d)[-2:]))),
        WIDEST_NOT_ADJACENT.like(_keeping(in_inference=lambda d: 2 * max(d))),
        WIDEST_ALONE.like(_keeping(in_inference=max)),
        WRONG_PAIR.like(_keeping(in_inference=lambda d: sum(max(pairwise(d))))),
        WRONG_PAIR.like(
            _keeping(in_inference=lambda d: max(sum(p) for p in pairwise(d) if max(d) in p))
        ),
        PARAMETERS_AS_ACTIVATIONS.like(
            lambda *case: activation_bytes(*case) + fw.cost(*case[:3]).parameter_bytes
        ),
    ],
)


def _intensity_with(moved: Callable[[fw.Cost, list[int], int, int], int]) -> Callable[..., float]:
    """The intensity, if `moved(cost, widths, m, size)` bytes were moved."""

    def model(widths: list[int], m: int, size: int) -> float:
        cost = fw.cost(widths, m, size)
        return cost.flops / moved(cost, widths, m, size)

    return model


def _by_layer(combine: Callable[..., float], widths: list[int], m: int, size: int) -> float:
    return combine(fw.cost(pair, m, size).intensity for pair in pairwise(widths))


INTENSITY = Question(
    "intensity",
    "write",
    ["widths", "m", "size"],
    {"": Part(_kinds(number_size))},
    reference=lambda *case: fw.cost(*case).intensity,
    tolerance=TOLERANCE,
    clues=[
        common.FLOPS_CONFUSED.like(lambda *case: fw.cost(*case).intensity / 2),
        INTENSITY_INVERTED.like(lambda *case: 1 / fw.cost(*case).intensity),
        NUMBERS_FOR_BYTES.like(lambda widths, m, size: fw.cost(widths, m, 1).intensity),
        INTENSITY_OF_ONE.like(lambda widths, m, size: fw.cost(widths, 1, size).intensity),
        common.BIASES_NOT_COUNTED.like(
            _intensity_with(lambda cost, d, m, size: cost.bytes_moved - size * sum(d[1:]))
        ),
        HIDDEN_MOVED_ONCE.like(
            _intensity_with(lambda cost, *_: cost.parameter_bytes + cost.training_bytes)
        ),
        *(LAYERS_AVERAGED.like(partial(_by_layer, combine)) for combine in (fmean, sum)),
    ],
)

_BLOCK, _BLOCKS, _TOKENS, _HALF = [500, 2000, 500], 6, 100, 2
_FACTORS = [
    "Check each factor: both layers' weights and biases, the blocks, and the bytes in a number.",
    "Check each factor: both layers' weights, the blocks, the tokens, and the FLOPs for a weight.",
]


def _estimated(index: int, value: Any) -> None:
    what = ["The number of bytes", "The number of FLOPs"][index]
    got = as_integer(as_items(value, 2)[index], what)
    cost = fw.cost(_BLOCK, _TOKENS, _HALF)
    due = _BLOCKS * (cost.flops if index else cost.parameter_bytes)
    if got == due:
        return
    biases = _BLOCKS * sum(_BLOCK[1:])
    slips = {
        due // 2: HALF_THE_FLOPS if index else NUMBERS_FOR_BYTES,
        due // _BLOCKS: ONE_BLOCK_ONLY,
    }
    if index:
        slips[due // _TOKENS] = common.BATCH_IGNORED
        slips |= {due + each * _TOKENS * biases: common.BIASES_AS_WORK for each in (1, 2)}
    else:
        slips |= {due - _HALF * biases: common.BIASES_NOT_COUNTED, due * _TOKENS: PARAMETERS_EACH}
    slip = slips.get(got, BIASES_MISCOUNTED if not index and abs(got - due) < due / 100 else None)
    text = f"{what} is too {'low' if got < due else 'high'}."
    raise Wrong(text if slip else f"{text} {_FACTORS[index]}", slip, "operations")


BLOCKS_BY_HAND = Question(
    "blocks_by_hand",
    "by hand",
    [],
    {
        "bytes": Part(ONCE, rule=partial(_estimated, 0)),
        "flops": Part(ONCE, rule=partial(_estimated, 1)),
    },
    clues=[common.FORMAT_EXAMPLE.like(lambda: (1_000, 12_000))],
    tolerance=TOLERANCE,
)
