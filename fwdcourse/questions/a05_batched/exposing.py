"""Finding batches on which one of two silent bugs shows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import ONCE, Case, Mistake, Part, Question, Wrong, as_array, as_items, show
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a05_batched.layouts import in_columns
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

LONGEST_AXIS = 10
LARGEST_ENTRY = 10_000

NOT_SILENT = Mistake(
    "test-not-silent",
    "Chooses sizes at which the bug shows in the shapes",
    "Both programs must return an array of the right shape. Write down the two shapes that meet in "
    "that program's broadcast: for which sizes do they fit, and give the right shape?",
    "broadcasting",
)
CATCHES_BOTH = replace(common.OTHER_BUG_TOO, section="broadcasting")
BATCH_HIDES_BUG = Mistake(
    "batch-hides-bug",
    "Chooses a batch on which the bug makes no difference",
    "The bug makes no difference on this batch. Choose numbers for which it does, and check that "
    "the two tests are in the order a, b.",
    "independence",
)


def _small_array(value: Any, shape: tuple[int | None, ...], name: str) -> Array:
    array = as_array(value, shape, name)
    if array.size == 0 or max(array.shape) > LONGEST_AXIS:
        raise Wrong(
            f"{name} has shape {array.shape}; each size should be from 1 to {LONGEST_AXIS}."
        )
    if np.abs(array).max() > LARGEST_ENTRY:
        raise Wrong(f"{name} has an entry beyond ±{LARGEST_ENTRY:,}.")
    return array


def _layer_test(test: Any) -> Case:
    W, A, b = as_items(test, 3, "The test, a triple (W, A, b),")
    W = _small_array(W, (None, None), "W")
    return W, _small_array(A, (W.shape[1], None), "A"), _small_array(b, (len(W),), "b")


def _run_silently(name: str, program: Callable[..., Array], case: Case, right: Array) -> Array:
    try:
        output = program(*case)
    except ValueError as error:
        raise Wrong(f"{name} raises an error on this test: {error}", NOT_SILENT) from None
    if output.shape != right.shape:
        raise Wrong(f"{name} returns shape {output.shape}, not {right.shape}.", NOT_SILENT)
    return output


# For each program, the numbers of a test that decide whether its bug shows.
_WHY: dict[str, Callable[..., str]] = {
    "layer_a": lambda W, A, b: (
        f"layer_a hands the biases {show(b)} to the columns instead of the rows, which matters "
        "just when they differ."
    ),
    "layer_b": lambda W, A, b: (
        "layer_b lists the right result column by column and refills it row by row. That changes "
        "nothing if the result, with its biases, reads the same either way."
    ),
    "softmax_a": lambda Z: (
        f"In softmax_a the rows' powers add up to {show(1 / fw.softmax(Z).max(1))}, and its bug "
        "shows only if those differ. Adding one number to a whole row does not change its sum."
    ),
    "softmax_b": lambda Z: (
        f"In softmax_b the rows' largest exponents are {show(Z.max(1) - Z.max())}. Its bug shows "
        "only if a whole row's powers round to 0, which takes exponents below about -745."
    ),
}


def _parts(
    read: Callable[[Any], Case],
    reference: Callable[..., Array],
    programs: Mapping[str, Callable[..., Array]],
) -> dict[str, Part]:
    """For each program, a part that wants a test which catches it alone."""

    def catches_only(target: str, value: Any) -> None:
        test = as_items(value, len(programs))[list(programs).index(target)]
        if test is None:
            raise Wrong(f"There is no test for {target} yet.")
        case = read(test)
        right = reference(*case)
        outputs = {name: _run_silently(name, programs[name], case, right) for name in programs}
        for name in sorted(outputs, key=lambda name: name != target):
            miss = np.abs(outputs[name] - right).max()
            escapes = name == target and miss < 0.1 - TOLERANCE
            caught = name != target and not miss <= TOLERANCE * min(1000, 1 + np.abs(right).max())
            if not (escapes or caught):
                continue
            report = f"The right result is {show(right)}, and {name} gives {show(outputs[name])}."
            why = _WHY[name](*case)
            if caught:
                raise Wrong(f"{report} {why}", CATCHES_BOTH)
            hidden = BATCH_HIDES_BUG if miss <= TOLERANCE else None
            raise Wrong(f"{report} They differ by less than 0.1. {why}", hidden, "independence")

    return {name[-1]: Part(ONCE, rule=partial(catches_only, name)) for name in programs}


def _softmax_a(Z: Array) -> Array:
    powers: Array = np.exp(Z - Z.max(1, keepdims=True))
    return np.asarray(powers / powers.sum(1))


def _softmax_b(Z: Array) -> Array:
    powers: Array = np.exp(Z - Z.max())
    return np.asarray(powers / powers.sum(1, keepdims=True))


LAYER_TESTS = Question(
    "layer_tests",
    "expose",
    [],
    _parts(
        _layer_test,
        in_columns,
        {
            "layer_a": lambda W, A, b: W @ A + b,
            "layer_b": lambda W, A, b: in_columns(W, A, b).T.reshape(len(W), -1),
        },
    ),
    tolerance=TOLERANCE,
    may_use="fwdlib",
)

SOFTMAX_TESTS = Question(
    "softmax_tests",
    "expose",
    [],
    _parts(
        lambda test: (_small_array(test, (None, None), "Z"),),
        fw.softmax,
        {"softmax_a": _softmax_a, "softmax_b": _softmax_b},
    ),
    tolerance=TOLERANCE,
    may_use="fwdlib",
)
