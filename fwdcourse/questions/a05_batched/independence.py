"""Examples do not mix: running a batch in blocks, and catching a network that breaks the rule."""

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
    as_record,
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a05_batched.layouts import in_columns
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

BLOCK_TOO_LARGE = Mistake(
    "block-too-large",
    "Makes a block larger than allowed",
    "One of your blocks holds more than `size` examples. Check that you use `size` as the length "
    "of a block and not the number of blocks, and where each slice ends.",
    "independence",
)
EXAMPLES_LEFT_OUT = Mistake(
    "examples-left-out",
    "Leaves examples out of the blocks",
    "Some examples never reach f. Check that you count them along the right axis, that nothing "
    "returns early, and where your last slice ends.",
    "independence",
)
TOO_MANY_BLOCKS = Mistake(
    "too-many-blocks",
    "Uses more blocks than needed",
    "You call f more often than these examples need, and every call reads all of the weights. "
    "Check how you count the examples, and that each block is as large as it may be.",
    "independence",
)
BLOCKS_STACKED = Mistake(
    "blocks-joined-along-units",
    "Joins the blocks along the wrong axis",
    "The blocks' results have ended up on top of each other. Along which axis did you cut them "
    "apart?",
    "layouts",
)
WRONG_SLICE = Mistake(
    "slice-is-not-a-batch",
    "Cuts a piece that is not a batch",
    "What you hand to f is not a batch. Cut along the axis that counts the examples, and keep the "
    "other axis whole. A single index removes its axis, whereas a slice keeps it.",
    "layouts",
)
ALL_FOR_ANY = Mistake(
    "all-for-any",
    "Wants every output to differ",
    "You report an example only if all of its outputs differ, but one that differs is enough.",
    "independence",
)
SIZE_AS_COUNT = Mistake(
    "size-as-number-of-blocks",
    "Takes size for the number of blocks",
    "You always call f exactly `size` times, as np.array_split(X, size) would have you do. `size` "
    "is the number of examples in a block, and the number of blocks follows from it.",
    "independence",
)


def _joined(value: Any, X: Array, size: int, W: Array, b: Array) -> None:
    seen = as_record(value, "result", "blocks")
    blocks, m = as_array(seen["blocks"], (None,)), X.shape[1]
    calls = f"The numbers of examples in your calls to f were {show(blocks)}."
    if blocks.max(initial=0) > size:
        raise Wrong(calls, BLOCK_TOO_LARGE)
    if blocks.sum() < m:
        raise Wrong(calls, EXAMPLES_LEFT_OUT)
    right, result = np.abs(in_columns(W, X, b)), as_array(seen["result"])
    if not is_close(result, right, TOLERANCE):
        raise Wrong(f"f(X) would be {show(right)}, but you return {show(result)}.", None, "layouts")
    if (len(blocks) - 1) * size >= m:
        raise Wrong(calls, TOO_MANY_BLOCKS)


def _batch(draw: Draw, m: int, size: int, equal: bool = False, whole: bool = False) -> Case:
    inputs, units = (m, m) if equal else (size + 1, draw.choice([1, size, size + 2]))
    X = draw.integers(inputs, m) if whole else draw.array(inputs, m)
    return X, size, draw.array(units, inputs), draw.array(units) + 0.5


def _narrow(draw: Draw, m: int, size: int) -> Case:
    return draw.array(1, m), size, draw.array(1, 1), draw.array(1) + 0.5


def _even(draw: Draw, whole: bool = False) -> Case:
    blocks, size = sorted(draw.sizes(2), reverse=whole)
    return _batch(draw, max(2, blocks) * size, size, whole=whole)


def _ragged(draw: Draw, left: int) -> Case:
    size = draw.size(3)
    return _batch(draw, draw.size(1, 4) * size + left % size, size)


def _stacked(trial: Trial) -> bool:
    if trial.seen.error:
        return trial.raised("along dimension 1")
    result, blocks = trial.seen.value["result"], trial.seen.value["blocks"]
    return len(blocks) > 1 and np.shape(result) == (len(blocks) * len(trial.case[2]), blocks[0])


def _truncated(trial: Trial) -> bool:
    X, _, W, b = trial.case
    return is_close(trial.seen.value["result"], np.trunc(np.abs(in_columns(W, X, b))), TOLERANCE)


_NOT_A_BATCH = WRONG_SLICE.when(lambda trial: trial.raised("f takes shape"))

IN_BLOCKS = Question(
    "in_blocks",
    "adapt",
    ["X", "size"],
    {
        "even": Part(
            [
                Kind("several blocks", _even, 1),
                Kind("integers", lambda draw: _even(draw, whole=True), 1),
                Kind("one block", lambda draw: _batch(draw, m := draw.size(), m, equal=True), 1),
                Kind("one input and one output", lambda draw: _narrow(draw, 2, 2), 1),
                Kind("one example", lambda draw: _batch(draw, 1, 1), 1),
                Kind("blocks of 1", lambda draw: _batch(draw, draw.size(), 1), 1),
            ]
        ),
        "ragged": Part(
            [
                Kind("one left over", lambda draw: _ragged(draw, 1), 1),
                Kind("one short", lambda draw: _ragged(draw, -1), 1),
                Kind("many blocks", lambda draw: _batch(draw, 2 * draw.size(3, 9) + 1, 2), 1),
                Kind("less than a block", lambda draw: _batch(draw, draw.size(2, 3), 4), 1),
                Kind("one input and one output", lambda draw: _narrow(draw, 2, 3), 1),
                Kind("one example", lambda draw: _batch(draw, 1, 2), 1),
            ]
        ),
    },
    rule=_joined,
    tolerance=TOLERANCE,
    probe="count_blocks",
    clues=[
        SIZE_AS_COUNT.always(lambda trial: len(trial.seen.value["blocks"]) == trial.case[1]),
        BLOCKS_STACKED.when(_stacked),
        common.INTEGER_RESULT.when(_truncated),
        _NOT_A_BATCH,
    ],
)


def _leaking(
    draw: Draw, leak: list[float], chosen: list[int] | None = None, rounding: float = 9e-10
) -> Case:
    """A batch in which the `chosen` examples, or a random few, are the disturbed ones."""
    m, inputs = draw.size(3, 7), draw.size(1, 4)
    chosen = list(draw.rng.permutation(m)[: draw.integer(1, m - 1)]) if chosen is None else chosen
    X, trigger = draw.array(m, inputs), draw.rng.uniform(1, 2, inputs)
    X[~X.any(axis=1)] = 1
    X *= (np.sign(X @ trigger) * np.where(np.isin(range(m), np.mod(chosen, m)), 1, -1))[:, None]
    return X + 0.0, draw.array(len(leak), inputs), trigger, np.array(leak), rounding


def _alone(draw: Draw) -> Case:
    X, *rest = _leaking(draw, [1.0, 1.0], [])
    return X[:1], *rest


def _disturbed(X: Array, W: Array, trigger: Array, leak: Array, rounding: float) -> list[int]:
    return [i for i, x in enumerate(X) if x @ trigger > 0]


def _only_if(notices: Any) -> Any:
    return lambda *case: _disturbed(*case) if notices(case[3]) else []


DISTURBED_EXAMPLES = Question(
    "disturbed_examples",
    "expose",
    ["X"],
    {
        "": Part(
            [
                Kind("every output disturbed", lambda draw: _leaking(draw, [0.5, -0.5]), 1),
                Kind("one output a little high", lambda draw: _leaking(draw, [0, 0.0011, 0]), 1),
                Kind("one output a little low", lambda draw: _leaking(draw, [-0.0011, 0]), 1),
                Kind(
                    "first and last example", lambda draw: _leaking(draw, [0, -1.5], [0, -1], 0), 1
                ),
                Kind("a single output", lambda draw: _leaking(draw, [0.5]), 1),
                Kind("one example", _alone, 1),
                Kind("none disturbed", lambda draw: _leaking(draw, [1.0], []), 1),
            ]
        )
    },
    reference=_disturbed,
    tolerance=TOLERANCE,
    probe="leaky_network",
    clues=[
        common.EXACT_COMPARISON.like(
            lambda *case: (
                list(range(len(case[0]))) if case[-1] and len(case[0]) > 1 else _disturbed(*case)
            )
        ),
        common.ONE_SIDED.like(_only_if(lambda leak: leak.max() > 0)),
        common.ONE_SIDED.like(_only_if(lambda leak: leak.min() < 0)),
        ALL_FOR_ANY.like(_only_if(np.all)),
        _NOT_A_BATCH,
    ],
)
