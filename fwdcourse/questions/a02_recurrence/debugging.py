"""Repairing a forward pass, and telling buggy ones apart."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np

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
    as_array,
    as_items,
    as_layers,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.networks import Pairs, affine, network
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

COUNTS_EVERY_UNIT = Mistake(
    "counts-every-unit",
    "Counts every unit as active",
    "Each of your counts is the layer's whole width. Either your test holds for every unit, as >= "
    "0 does after ReLU, or you count all of its results, as len does, and not just the True ones.",
    "activations",
)
MASK_PASSED_ON = Mistake(
    "mask-passed-on",
    "Passes on whether each unit is active",
    "Your first count is right, but the later ones are what you get if each layer hands on only a "
    "1 or a 0 for each unit. The next layer needs the activations themselves.",
    "sweep",
)
TWO_BUGS_LEFT = Mistake(
    "two-bugs-left",
    "Counts a unit at 0 as active, and passes z on",
    "Two bugs are left. You count a unit whose z is exactly 0 as active, and the next layer "
    "receives z with its negative entries still in it.",
    "activations",
)
BUG_HIDDEN = Mistake(
    "test-hides-bug",
    "Writes a test on which the bug makes no difference",
    "The bug makes no difference on this test. Choose numbers for which it does, and check that "
    "the three tests are in the order a, b, c.",
    "sweep",
)


def _active(
    x: Array, pairs: Pairs, output_too: bool = False, no_relu: bool = False, ties: bool = False
) -> list[int]:
    """The right counts, or those of a program that still has some of the three bugs."""
    zs = network(pairs, "identity" if no_relu else "relu").trace(x).z[1:]
    return [int((z >= 0 if ties else z > 0).sum()) for z in (zs if output_too else zs[:-1])]


def _active_from_masks(x: Array, pairs: Pairs) -> list[int]:
    return [int((x := affine(W, x, b) > 0).sum()) for W, b in pairs[:-1]]


def _ordinary(draw: Draw, depth: int, equal: bool = False) -> Case:
    widths = [draw.size(2, 7) for _ in range(depth + 1)]
    widths = widths[:1] * (depth + 1) if equal else widths
    # A simple draw has whole numbers and halves, so an odd fraction keeps every z off 0.
    shift = 0.1 * draw.simple
    return draw.array(widths[0]), [
        (W, b + shift / 7**l) for l, (W, b) in enumerate(draw.weights(widths))
    ]


def _with_zeros(draw: Draw, depth: int) -> Case:
    widths = [draw.size(2, 5) for _ in range(depth + 1)]
    x = a = draw.integers(widths[0], low=-2, high=2)
    pairs = []
    for inputs, units in pairwise(widths):
        W, z = draw.integers(units, inputs, low=-2, high=2), draw.integers(units, low=-3, high=3)
        z[draw.integer(0, units - 1)] = 0
        pairs.append((W, z - W @ a))
        a = z.clip(0)
    return x, pairs


def _barely_active(draw: Draw) -> Case:
    x, ((W, b), *rest) = _ordinary(draw, 3)
    b[0] = np.abs(W[0] @ x) + 1  # so that some unit is active
    return x * 1e-20, [(W, b * 1e-20) for W, b in [(W, b), *rest]]


def _bottleneck(draw: Draw) -> Case:
    x, (first, (W, b), (V, c)) = _ordinary(draw, 3)
    return x, [first, (W[:1], b[:1]), (V[:, :1], c + 9)]


def _to_mention(output_too: bool, no_relu: bool, ties: bool) -> Mistake:
    """What to say of the bugs left. It must account for whichever failing case is shown."""
    if output_too:
        return common.COUNTS_OUTPUT_LAYER  # makes the list too long on every case
    if no_relu and ties:
        return TWO_BUGS_LEFT
    return common.Z_PASSED_ON if no_relu else common.ZERO_IS_ACTIVE


COUNT_ACTIVE = Question(
    "count_active",
    "repair",
    ["x", "pairs"],
    {
        "ordinary": Part(
            [
                *(Kind(f"{L} layers", partial(_ordinary, depth=L)) for L in range(2, 7)),
                Kind("equal widths", partial(_ordinary, depth=3, equal=True), 2),
                Kind("small values", _barely_active, 2),
                Kind("a layer of one unit", _bottleneck, 1),
            ]
        ),
        "zeros": Part([Kind(f"{L} layers", partial(_with_zeros, depth=L)) for L in range(2, 7)]),
    },
    reference=_active,
    tolerance=TOLERANCE,
    clues=[
        *(
            _to_mention(output_too, no_relu, ties).like(
                partial(_active, output_too=output_too, no_relu=no_relu, ties=ties)
            )
            for output_too, no_relu, ties in product([False, True], repeat=3)
            if output_too or no_relu or ties
        ),
        MASK_PASSED_ON.like(_active_from_masks),
        COUNTS_EVERY_UNIT.like(lambda x, pairs: [len(b) for _, b in pairs[:-1]]),
    ],
)


def _late_bias(x: Array, pairs: Pairs) -> Array:
    for W, b in pairs[:-1]:
        x = fw.relu(W @ x) + b
    return network(pairs[-1:])(x)


_PROGRAMS: dict[str, Callable[[Array, Pairs], Array]] = {
    "a": lambda x, pairs: [affine(W, x, b) for W, b in pairs][-1],
    "b": _late_bias,
    "c": lambda x, pairs: network(pairs, output="relu")(x),
}


def _why(name: str, x: Array, pairs: Pairs) -> str:
    """The numbers of a test that decide whether this program's bug shows."""
    trace = network(pairs).trace(x)
    if name == "c":
        return f"The last z is {show(trace.z[-1])}, and ReLU changes only a negative entry."
    if len(pairs) == 1:
        return f"sweep_{name} cannot go wrong without a hidden layer."
    if name == "a":
        return (
            f"The last layer should read {show(trace.a[-2])}, and in sweep_a it reads {show(x)}. "
            "That bug shows just when the difference between the two reaches the output."
        )
    b = np.concatenate([b for _, b in pairs[:-1]])
    sums = np.concatenate(trace.z[1:-1]) - b
    return (
        f"The hidden units have W @ a = {show(sums)} and b = {show(b)}. A bias may as well come "
        "after ReLU if it is 0, or if ReLU has nothing to cut off with it or without it."
    )


def _catches_only(target: str, value: Any) -> None:
    test = as_items(value, 3)[list(_PROGRAMS).index(target)]
    if test is None:
        raise Wrong(f"There is no test for sweep_{target} yet.")
    x, pairs = as_items(test, 2, f"The test for sweep_{target}, a pair (x, pairs),")
    x = as_array(x, (None,), "x")
    if len(x) == 0:
        raise Wrong("x is empty.", symptom="wrong-shape")
    pairs = as_layers(pairs, len(x))
    if any(W.shape[1] != len(x) for W, _ in pairs):
        text = "sweep_a raises an error on this test, because x does not fit one of the layers."
        raise Wrong(f"{text} Which widths let it run?", symptom="sweep")
    right = network(pairs)(x)
    outputs = {name: program(x, pairs) for name, program in _PROGRAMS.items()}
    for name in sorted(outputs, key=lambda name: name != target):
        error = np.abs(outputs[name] - right).max()
        report = f"The right output is {show(right)}, and sweep_{name} gives {show(outputs[name])}."
        if name == target and not error >= 0.1 - TOLERANCE:
            hidden = BUG_HIDDEN if error <= TOLERANCE else None
            raise Wrong(
                f"{report} That misses by less than 0.1. {_why(name, x, pairs)}", hidden, "sweep"
            )
        if name != target and not error <= TOLERANCE * min(1000, 1 + np.abs(right).max()):
            raise Wrong(f"{report} {_why(name, x, pairs)}", common.OTHER_BUG_TOO)


TELLING_TESTS = Question(
    "telling_tests",
    "expose",
    [],
    {name: Part(ONCE, rule=partial(_catches_only, name)) for name in _PROGRAMS},
    may_use="fwdlib",
    tolerance=TOLERANCE,
)
