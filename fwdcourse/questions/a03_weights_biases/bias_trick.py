"""The bias trick through a whole network: appending the 1 again, or carrying it along."""

from collections.abc import Callable
from functools import cache, partial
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
    Supplied,
    Trial,
    Wrong,
    as_array,
    as_items,
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a03_weights_biases.designs import MOST_HIDDEN_UNITS, first_miss
from fwdcourse.questions.networks import Pairs, network, steps
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

Absorbed = list[tuple[Array, Supplied]]

ONE_AT_OTHER_END = Mistake(
    "one-at-other-end",
    "Puts the 1 at the other end from the biases",
    "The 1 and the column of biases are at opposite ends, so the 1 is multiplied by weights and a "
    "real input by the biases. Which entry of a vector does a matrix's last column multiply?",
    "bias-trick",
)
ONE_APPENDED_ONCE = Mistake(
    "one-appended-once",
    "Appends the 1 only to x",
    "Your pass works for layer 1 only, as if the 1 were appended just to x. Layer 2's matrix has "
    "a column of biases too, so its input needs a 1 as well.",
    "bias-trick",
)
ONE_NOT_APPENDED = Mistake(
    "one-not-appended",
    "Multiplies by a vector that has no 1",
    "Your vector reaches the matrix without a 1 at its end. If you call np.append, keep its "
    "result: it returns a new array and leaves the old one as it is.",
    "bias-trick",
)
ONE_ACTIVATED = Mistake(
    "one-activated",
    "Appends the 1 before the activation",
    "Your result is what you get if the 1 passes through the activation, and sigmoid(1) or "
    "tanh(1) is no longer 1. Look at the order of the two steps.",
    "bias-trick",
)
ONE_IN_OUTPUT = Mistake(
    "one-in-output",
    "Leaves the 1 in the output",
    "Your output has an extra entry, the constant 1. It is there for the next layer's biases, "
    "and after the last layer there is none.",
    "bias-trick",
)
ONE_NOT_CARRIED = Mistake(
    "one-not-carried",
    "Does not carry the 1 through a hidden layer",
    "Layer 2 has a column of biases, but no 1 reaches it. The machine appends a 1 only once, so "
    "each hidden layer needs an extra unit whose activation is always 1. If you have such a unit, "
    "work out its z.",
    "bias-trick",
)
CARRIER_READS_INPUTS = Mistake(
    "carrier-reads-inputs",
    "Carries a number that depends on the input",
    "The extra row of matrix 1 has weights on the real inputs, so what it hands on changes with "
    "x. The next layer's biases need it to be 1 every time. Which entry of its input is always 1?",
    "bias-trick",
)


def _output(x: Array, layers: Absorbed) -> Array:
    return steps(x, [(M[:, :-1], M[:, -1], g) for M, g in layers])[-1][1]


def _each(step: Callable[[Array, Array, Supplied], Array]) -> Callable[[Array, Absorbed], Array]:
    def forward(a: Array, layers: Absorbed) -> Array:
        for M, g in layers:
            a = step(M, a, g)
        return a

    return forward


def _lacks_a_one(start: Callable[[Array], Array]) -> Callable[[Trial], bool]:
    """Whether the answer raises the very error of a pass from `start(x)` that appends nothing."""

    def sign(trial: Trial) -> bool:
        x, layers = trial.case
        messages = []
        for product in np.matmul, np.dot:
            try:
                a = start(x)
                for M, _ in layers:
                    a = product(M, a)
            except ValueError as error:
                messages.append(str(error))
        return trial.seen.message in messages

    return sign


def _one_activated(x: Array, layers: Absorbed) -> Array:
    return _each(lambda M, a, g: g(fw.append_one(M @ a)))(fw.append_one(x), layers)[:-1]


def _kinds(depths: range, make: Callable[[Draw, list[int]], Case], count: int) -> list[Kind]:
    def depth(draw: Draw) -> int:
        return depths[0] if draw.simple else draw.choice(depths)

    def different(draw: Draw, layers: int) -> Case:
        small = [draw.size(1) for _ in range(layers + 1)]
        return make(draw, small if draw.simple else draw.sizes(layers + 1))

    def widening(draw: Draw) -> Case:
        first = draw.size(1, 3)
        return make(draw, list(range(first, first + depth(draw) + 1)))

    return [
        *(Kind(f"depth {L}", partial(different, layers=L), count) for L in depths),
        Kind("equal widths", lambda draw: make(draw, [draw.size()] * (depth(draw) + 1)), count),
        Kind("widths of 1", lambda draw: make(draw, [1] * (depth(draw) + 1)), 1),
        Kind("square [W | b]", widening, 1),
    ]


def _absorbed(draw: Draw, widths: list[int]) -> Case:
    layers = [(fw.absorb_bias(fw.Dense(W, b)), g) for W, b, g in draw.layers(widths)]
    return draw.array(widths[0]), layers


def _integer_input(draw: Draw, depth: int) -> Case:
    x, layers = _absorbed(draw, [draw.size() for _ in range(depth + 1)])
    return draw.integers(len(x)), [(M, Supplied("abs")) for M, _ in layers]


def _integer_matrix(draw: Draw, depth: int) -> Case:
    x, layers = _integer_input(draw, depth)
    return x + 0.5, [(draw.integers(*M.shape), g) for M, g in layers]


def _all_integers(draw: Draw, depth: int) -> Case:
    x, layers = _integer_input(draw, depth)
    bits = partial(draw.integers, low=0, high=1)
    return bits(len(x)), [(bits(*M.shape), Supplied("sigmoid")) for M, _ in layers]


def _smooth(draw: Draw) -> Case:
    x, layers = _absorbed(draw, [draw.size(1) for _ in range(3)])
    return x, [(M, Supplied(g)) for (M, _), g in zip(layers, ["tanh", "identity"], strict=True)]


def _passes(depths: range) -> list[Kind]:
    return [
        *_kinds(depths, _absorbed, count=2),
        Kind("integer x", partial(_integer_input, depth=depths[0]), 2),
        Kind("integer matrices", partial(_integer_matrix, depth=depths[0]), 2),
        Kind("integers throughout", partial(_all_integers, depth=depths[0]), 1),
    ]


FORWARD_ABSORBED = Question(
    "forward_absorbed",
    "write",
    ["x", "layers"],
    {
        "single": Part(_passes(range(1, 2))),
        "deep": Part([*_passes(range(2, 7)), Kind("tanh in the hidden layer", _smooth, 1)]),
    },
    reference=_output,
    tolerance=TOLERANCE,
    clues=[
        ONE_AT_OTHER_END.like(_each(lambda M, a, g: g(M @ np.r_[1, a]))),
        ONE_APPENDED_ONCE.when(_lacks_a_one(fw.append_one)),
        ONE_NOT_APPENDED.when(_lacks_a_one(np.asarray)),
        ONE_ACTIVATED.like(_one_activated),
        ONE_IN_OUTPUT.like(lambda x, layers: fw.append_one(_output(x, layers))),
        common.NO_BIAS.like(_each(lambda M, a, g: g(M[:, :-1] @ a))),
    ],
)


@cache
def _inputs(d0: int) -> Array:
    """Plain inputs first, for the message; then enough others to switch each unit on and off."""
    spread = np.random.default_rng(d0).normal(0, 2, (24, d0)).round(1)
    return np.vstack([np.zeros(d0), np.ones(d0), -np.ones(d0), spread, 10 * spread[:8]])


def _run(value: Any, pairs: Pairs, X: Array) -> Array:
    """Run the answer's matrices, as the task describes, on inputs that have their 1 already."""
    for l, M in enumerate(as_items(value, len(pairs)), start=1):
        M = as_array(M, (None, None), f"Matrix {l}")
        if len(M) > MOST_HIDDEN_UNITS:
            raise Wrong(f"Matrix {l} has over {MOST_HIDDEN_UNITS} rows.", symptom="wrong-shape")
        if M.shape[1] != X.shape[1]:
            lacks_one = l > 1 and M.shape[1] - 1 == X.shape[1] == len(pairs[l - 2][1])
            raise Wrong(
                f"Matrix {l} has shape {M.shape}, but gets a vector of length {X.shape[1]}.",
                ONE_NOT_CARRIED if lacks_one else None,
                "bias-trick",
            )
        X = (X if l == 1 else fw.relu(X)) @ M.T
    return X


def _computes_the_same(value: Any, pairs: Pairs) -> None:
    X = _inputs(pairs[0][0].shape[1])
    got, due = _run(value, pairs, fw.append_one(X)), network(pairs)(X)
    if got.shape != due.shape:
        raise Wrong(
            f"The output should have length {due.shape[1]}, but has length {got.shape[1]}.",
            symptom="bias-trick",
        )
    row = first_miss(got, due)
    if row is not None:
        raise Wrong(
            f"For x = {show(X[row])} the network gives {show(due[row])}, "
            f"but your matrices give {show(got[row])}.",
            symptom="bias-trick",
        )


def _behaves_as(model: Callable[[Pairs, Array], Array], one_at: int = -1) -> Callable[..., bool]:
    """Whether the matrices give `model(pairs, X)`, when the 1 stands at that end of x."""

    def sign(trial: Trial) -> bool:
        (pairs,) = trial.case
        X = _inputs(pairs[0][0].shape[1])
        got = _run(trial.seen.value, pairs, np.roll(fw.append_one(X), one_at + 1, axis=1))
        due = model(pairs, X)
        return got.shape == due.shape and first_miss(got, due) is None

    return sign


def _first_bias_only(pairs: Pairs, X: Array) -> Array:
    return network([pairs[0], *((W, 0 * b) for W, b in pairs[1:])])(X)


def _carrier_varies(trial: Trial) -> bool:
    (W, b), M = trial.case[0][0], as_array(trial.seen.value[0])
    return is_close(M[:-1], np.column_stack([W, b])) and bool(M[-1, :-1].any())


def _pairs(draw: Draw, widths: list[int]) -> Case:
    # A weight or bias of 0 would make a failing example hard to follow.
    return ([(W + 2 * (W == 0), b + (b == 0)) for W, b in draw.weights(widths)],)


def _integer_weights(draw: Draw, depth: int) -> Case:
    pairs = draw.weights([draw.size() for _ in range(depth + 1)])
    return ([(draw.integers(*W.shape), b) for W, b in pairs],)


def _networks(depths: range) -> list[Kind]:
    return [
        *_kinds(depths, _pairs, count=1),
        Kind("integer weights", partial(_integer_weights, depth=depths[0]), 2),
    ]


WITHOUT_BIASES = Question(
    "without_biases",
    "design",
    ["pairs"],
    {"single": Part(_networks(range(1, 2))), "deep": Part(_networks(range(2, 7)))},
    rule=_computes_the_same,
    tolerance=TOLERANCE,
    clues=[
        ONE_AT_OTHER_END.always(_behaves_as(lambda pairs, X: network(pairs)(X), one_at=0)),
        ONE_IN_OUTPUT.always(_behaves_as(lambda pairs, X: fw.append_one(network(pairs)(X)))),
        ONE_NOT_CARRIED.always(_behaves_as(_first_bias_only)),
        CARRIER_READS_INPUTS.when(_carrier_varies),
    ],
)
