"""Weights in another program's layout: tables of shape (in + 1, out), with the biases on top."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    NoLoop,
    Part,
    Question,
    Trial,
    Wrong,
    as_layers,
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a08_digits.material import INK, of_depths, real_images, trained
from fwdcourse.questions.networks import Pairs, network
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

BIASES_AT_OTHER_END = Mistake(
    "stored-biases-at-other-end",
    "Takes the biases from the wrong end of a table",
    "You take a layer's last numbers for its biases. Where does this layout put them?",
    "bias-trick",
)
TRANSPOSED_AGAIN = Mistake(
    "stored-weights-transposed",
    "Treats (in, out) weights as (out, in)",
    "You treat the stored weights as if each row belonged to a unit, as it does in the book's W. "
    "In this layout, what does a row belong to?",
    "layouts",
)
OFFSET_NOT_ADVANCED = Mistake(
    "offset-not-advanced",
    "Reads every layer from the start of the file",
    "Layer 1 is right, but every later layer is read from the same place. "
    "Where in the numbers does layer 2 begin?",
    "reading",
)


def _tables(pairs: Pairs) -> list[Array]:
    return [np.column_stack([b, W]).T.copy() for W, b in pairs]


def _layer(table: Array) -> tuple[Array, Array]:
    return table[1:].T, table[0]


def _biases_last(table: Array) -> tuple[Array, Array]:
    return _layer(np.roll(table, 1, axis=0))


def _untransposed(table: Array) -> tuple[Array, Array]:
    return table[1:], table[0]


def _running(read: Callable[[Array], Any] = _layer, **activations: str) -> Callable[..., Array]:
    return lambda X, tables: network([read(table) for table in tables], **activations)(X)


def _batch(draw: Draw, widths: list[int], m: int = 0) -> Case:
    return draw.array(m or draw.size(2, 9), widths[0]), _tables(draw.weights(widths))


def _whole_numbers(draw: Draw) -> Case:
    X, tables = _batch(draw, draw.sizes(3))
    return draw.integers(*X.shape), [table + 0.25 for table in tables]


TABLE_LOGITS = Question(
    "table_logits",
    "adapt",
    ["X", "tables"],
    {
        "": Part(
            [
                *of_depths(_batch, 2, 1, 3, 4, 5, 6),
                Kind("one example", lambda draw: _batch(draw, draw.sizes(3), 1), 1),
                Kind("one output", lambda draw: _batch(draw, [draw.size(), 3, 1]), 1),
                Kind("integer X", _whole_numbers, 1),
                Kind(
                    "real digits", lambda draw: (real_images(draw, 30) / INK, _tables(trained())), 1
                ),
                NoLoop(lambda draw, n: _batch(draw, [n, n, 3], n), "no loop inside a layer"),
            ]
        )
    },
    reference=_running(),
    tolerance=TOLERANCE,
    clues=[
        BIASES_AT_OTHER_END.like(_running(_biases_last)),
        TRANSPOSED_AGAIN.like(_running(_untransposed)),
        common.NO_BIAS.like(_running(lambda table: (_layer(table)[0], 0 * table[0]))),
        common.ACTIVATED_OUTPUT.like(_running(output="relu")),
        common.Z_PASSED_ON.like(_running(hidden="identity")),
        common.FLAT_RESULT.like(lambda *case: _running()(*case).squeeze()),
        common.PROBABILITIES_FOR_LOGITS.like(_running(output="softmax")),
    ],
)


def _file(pairs: Pairs) -> Case:
    widths = [pairs[0][0].shape[1], *(len(b) for _, b in pairs)]
    return np.concatenate(_tables(pairs), axis=None), widths


def _any_file(draw: Draw, widths: list[int]) -> Case:
    numbers, widths = _file(draw.weights(widths))
    return np.arange(1.0, len(numbers) + 1) if draw.simple else numbers, widths


def _packs_back(value: Any, numbers: Array, widths: list[int]) -> None:
    pairs = as_layers(value, widths[0], widths[-1])
    packed, found = _file(pairs)
    if found != widths:
        raise Wrong(f"Your layers have the widths {found}.", symptom="wrong-shape")
    if not is_close(packed, numbers, TOLERANCE):
        text = f"The other program would store your layers as {show(packed)}."
        raise Wrong(text, symptom="layouts")


def _stored_as(table: Callable[[Array, Array], Any], axis: int = 0) -> Callable[[Trial], bool]:
    """Whether each `table(W, b)` is what the file holds, with the units along that axis of W."""

    def sign(trial: Trial) -> bool:
        pairs, (numbers, widths) = trial.seen.value, trial.case
        packed = np.concatenate([table(np.array(W), np.array(b)) for W, b in pairs], axis=None)
        units = [np.shape(W)[axis] for W, _ in pairs]
        return units == widths[1:] and is_close(packed, numbers, TOLERANCE)

    return sign


def _all_from_the_start(trial: Trial) -> bool:
    tables = [table.ravel() for table in _tables(trial.seen.value)]
    from_start = all(is_close(table, trial.case[0][: table.size], TOLERANCE) for table in tables)
    return from_start and len(tables) == len(trial.case[1]) - 1 > 1


UNPACK_WEIGHTS = Question(
    "unpack_weights",
    "adapt",
    ["numbers", "widths"],
    {
        "": Part(
            [
                *of_depths(_any_file, 2, 1, 3, 6),
                Kind("widths of 1", lambda draw: _any_file(draw, [1, draw.size(), 1, 1]), 1),
                Kind("the trained network", lambda draw: _file(trained()), 1),
            ]
        )
    },
    rule=_packs_back,
    tolerance=TOLERANCE,
    clues=[
        BIASES_AT_OTHER_END.always(_stored_as(lambda W, b: np.vstack([W.T, b]))),
        TRANSPOSED_AGAIN.always(_stored_as(lambda W, b: np.vstack([b, W]), axis=1)),
        common.RESHAPE_FOR_TRANSPOSE.always(_stored_as(lambda W, b: np.append(b, W))),
        OFFSET_NOT_ADVANCED.when(_all_from_the_start),
    ],
)
