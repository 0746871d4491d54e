"""Collapsing layers, and working back from an output to an input or to the weights."""

from collections.abc import Callable
from functools import partial, reduce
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
    as_integer,
    as_items,
    as_record,
    is_close,
    show,
)
from fwdcourse.questions.networks import Pairs, network
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

PRODUCT_ORDER = Mistake(
    "product-order",
    "Multiplies the weight matrices in the wrong order",
    "Your W is the product of the matrices in the order of the list. In a product that acts on x, "
    "which matrix is next to x: the first layer's or the last layer's?",
    "collapse",
)
BIASES_SUMMED = Mistake(
    "biases-summed",
    "Adds the layers' biases as they are",
    "Your b is the plain sum of the biases. But an early layer's bias is part of the next layer's "
    "input, so what happens to it in that layer?",
    "collapse",
)
LAST_BIAS_ONLY = Mistake(
    "last-bias-only",
    "Keeps only the last bias",
    "Your b is just the last layer's bias, so the earlier layers' biases have been lost. What does "
    "the network give for x = 0?",
    "collapse",
)
SIGMOID_NOT_UNDONE = Mistake(
    "sigmoid-not-undone",
    "Aims z at p",
    "Your x makes z equal to p, but p is the value after the sigmoid. Which z gives p?",
    "activations",
)
BIAS_NOT_UNDONE = Mistake(
    "bias-not-undone",
    "Does not subtract the bias from the target",
    "Your x would be right if the bias were 0, or had the other sign. The dot product and the bias "
    "have to reach the target together.",
    "neuron",
)
DIVIDES_BY_WEIGHT = Mistake(
    "divides-by-zero-weight",
    "Divides by a weight that is 0",
    "Your answer breaks down when a weight is 0, as it would if you divided by that weight. Such "
    "an input cannot move z at all, so the others have to do the work.",
    "neuron",
)
EACH_INPUT_SUPPLIES_ALL = Mistake(
    "each-input-supplies-all",
    "Divides the target by every weight",
    "Each of your inputs would reach the target on its own, and the dot product adds them all up. "
    "How can they share the work?",
    "neuron",
)
BIAS_LEFT_IN = Mistake(
    "bias-left-in-weights",
    "Leaves the bias in the recovered weights",
    "Each of your weights is off by its unit's bias. Every value that f returns includes b.",
    "collapse",
)
RESPONSES_AS_ROWS = Mistake(
    "responses-as-rows",
    "Stacks the responses as rows",
    "You have the right numbers, but they are transposed. Changing one input affects every unit. "
    "Do those changes make up a row of W, or a column?",
    "symbols",
)
TOO_MANY_CALLS = Mistake(
    "repeats-calls",
    "Calls the black box more than needed",
    "Your layer is right, but it takes too many calls. If you give f the same input more than "
    "once, store the result and reuse it.",
    "collapse",
)


def _require_item(index: int, value: Any, expected: tuple[Array, Array]) -> None:
    name = "Wb"[index]
    got = as_array(as_items(value, 2, "The result, W and b,")[index], None, name)
    if not is_close(got, expected[index], TOLERANCE):
        shapes = f" (shape {expected[index].shape}, not {got.shape})"
        raise Wrong(
            f"{name} should be {show(expected[index])}, but is {show(got)}"
            f"{shapes if got.shape != expected[index].shape else ''}.",
            symptom="collapse",
        )


def _is_about(index: int, trial: Trial) -> bool:
    """Whether the failure shown is this item's, so that a mistake in it explains the failure."""
    return bool(trial.wrong and trial.wrong.text.startswith(f"{'Wb'[index]} "))


def _collapsed(index: int, value: Any, pairs: Pairs) -> None:
    (layer,) = fw.collapse(network(pairs, "identity")).layers
    _require_item(index, value, (layer.W, layer.b))


def _stack(draw: Draw, depth: int, equal: bool = False) -> Case:
    # Widths of 1 and 2 alone would broadcast, and so leave no small example of a shape error.
    widths = (
        draw.integers(depth + 1, low=1, high=3).tolist()
        if draw.simple
        else draw.sizes(depth + 1, 1)
    )
    return (draw.weights([draw.size()] * (depth + 1) if equal else widths),)


def _gives(index: int, model: Callable[[Pairs], Any]) -> Callable[[Trial], bool]:
    """Whether an item of the result is the model's, or both end in the same error."""

    def sign(trial: Trial) -> bool:
        try:
            predicted = model(*trial.case)
        except ValueError as error:
            return trial.seen.message == str(error)
        return _is_about(index, trial) and is_close(trial.seen.value[index], predicted)

    return sign


def _integer_stack(draw: Draw) -> Case:
    (pairs,) = _stack(draw, 2)
    return ([(draw.integers(*W.shape), b) for W, b in pairs],)


def _integer_first_layer(draw: Draw) -> Case:
    (((W, b), (V, c)),) = _stack(draw, 2)
    return ([(draw.integers(*W.shape, low=1), draw.integers(len(b))), (V + 0.25, c)],)


_STACKS = [
    *(Kind(f"depth {L}", partial(_stack, depth=L), 2) for L in range(1, 7)),
    Kind("equal widths", lambda draw: _stack(draw, draw.size(2, 4), equal=True)),
    Kind("integer weights", _integer_stack, 2),
    Kind("integers in layer 1", _integer_first_layer, 1),
]

COLLAPSE = Question(
    "collapse",
    "write",
    ["pairs"],
    {
        "weights": Part(_STACKS, rule=partial(_collapsed, 0)),
        "bias": Part(_STACKS, rule=partial(_collapsed, 1)),
    },
    tolerance=TOLERANCE,
    clues=[
        PRODUCT_ORDER.when(_gives(0, lambda pairs: reduce(np.matmul, [W for W, _ in pairs]))),
        BIASES_SUMMED.when(_gives(1, lambda pairs: reduce(np.add, [b for _, b in pairs]))),
        LAST_BIAS_ONLY.when(_gives(1, lambda pairs: pairs[-1][1])),
    ],
)


def _reaches(value: Any, w: Array, b: float, p: float) -> None:
    output = fw.sigmoid(w @ as_array(value, w.shape, "x") + b)
    if not abs(output - p) <= TOLERANCE:
        raise Wrong(f"For that x the neuron gives {output:.7g}, not {p:.7g}.", symptom="neuron")


def _neuron(draw: Draw, size: int, zero: int | None = None, scale: float = 1.0) -> Case:
    w = draw.array(size)
    w = np.where(np.abs(w) < 0.5, 1.0, w) * scale
    if zero is not None:
        w[zero] = 0.0
    p = draw.choice([0.25, 0.5, 0.9]) if draw.simple else draw.rng.uniform(0.01, 0.99)
    return w, float(draw.array()), p


def _one_weight(draw: Draw) -> Case:
    w, b, p = _neuron(draw, draw.size(3))
    kept = draw.integer(0, len(w) - 1)
    return np.where(np.arange(len(w)) == kept, -np.abs(w), 0.0), b, p


def _cancelling(draw: Draw) -> Case:
    w, b, p = _neuron(draw, 1)
    return np.array([w[0], -w[0]]), b, p


def _cancelling_round_zero(draw: Draw) -> Case:
    w, b, p = _cancelling(draw)
    return np.insert(w, 1, 0.0), b, p


def _aiming_for(draw: Draw, p: float) -> Case:
    return _neuron(draw, draw.size())[0], draw.choice([-2, -1, 1, 2]), p


def _overshoots(trial: Trial) -> bool:
    w, b, p = trial.case
    return is_close(w @ trial.seen.value, np.count_nonzero(w) * (_logit(p) - b))


def _infinite_at_zero_weights(trial: Trial) -> bool:
    weights = trial.case[0][~np.isfinite(trial.seen.value)]
    return weights.size > 0 and not weights.any()


def _aims_at(target: Callable[[float, float], float]) -> Callable[[Trial], bool]:
    """Whether w . x is `target(b, p)`."""
    return lambda trial: is_close(trial.case[0] @ trial.seen.value, target(*trial.case[1:]))


def _logit(p: float) -> float:
    return float(np.log(p) - np.log1p(-p))


INPUT_FOR_OUTPUT = Question(
    "input_for_output",
    "backwards",
    ["w", "b", "p"],
    {
        "dense": Part(
            [
                Kind("several inputs", lambda draw: _neuron(draw, draw.size()), 6),
                Kind("one input", lambda draw: _neuron(draw, 1)),
                Kind("small weights", lambda draw: _neuron(draw, draw.size(), scale=0.2), 2),
                Kind("large weights", lambda draw: _neuron(draw, draw.size(), scale=1000), 2),
                Kind("weights that sum to 0", _cancelling, 2),
                *(Kind(f"p is {p}", partial(_aiming_for, p=p), 1) for p in (0.01, 0.5, 0.99)),
            ]
        ),
        "sparse": Part(
            [
                Kind("first weight 0", lambda draw: _neuron(draw, draw.size(), zero=0)),
                Kind("last weight 0", lambda draw: _neuron(draw, draw.size(), zero=-1)),
                Kind("all but one weight 0", _one_weight, 5),
                Kind("weights that sum to 0", _cancelling_round_zero, 1),
            ]
        ),
    },
    rule=_reaches,
    may_use="fwdlib",
    tolerance=TOLERANCE,
    clues=[
        SIGMOID_NOT_UNDONE.always(_aims_at(lambda b, p: p - b)),
        BIAS_NOT_UNDONE.when(_aims_at(lambda b, p: _logit(p))),
        BIAS_NOT_UNDONE.when(_aims_at(lambda b, p: _logit(p) + b)),
        EACH_INPUT_SUPPLIES_ALL.when(_overshoots),
        DIVIDES_BY_WEIGHT.when(_infinite_at_zero_weights),
    ],
)


def _recovered(indices: tuple[int, ...], value: Any, hidden: dict[str, Array]) -> None:
    seen = as_record(value, "result", "calls")
    for index in indices:
        _require_item(index, seen["result"], (hidden["W"], hidden["b"]))
    calls, d = as_integer(seen["calls"]), hidden["W"].shape[1]
    if len(indices) == 2 and calls > d + 1:
        raise Wrong(f"You call f {calls} times, and d + 1 is {d + 1}.", TOO_MANY_CALLS)


def _box(draw: Draw, units: int, inputs: int, scale: float = 1.0) -> Case:
    return ({"W": draw.array(units, inputs, scale=scale), "b": draw.array(units, scale=scale)},)


def _recovers(model: Callable[[Array, Array], Array]) -> Callable[[Trial], bool]:
    return lambda trial: (
        _is_about(0, trial)
        and is_close(trial.seen.value["result"][0], model(*trial.case[0].values()))
    )


_BOXES = [
    Kind("different sizes", lambda draw: _box(draw, *draw.sizes(2))),
    Kind("equal sizes", lambda draw: _box(draw, *[draw.size()] * 2), 2),
    Kind("one input", lambda draw: _box(draw, draw.size(), 1), 1),
    Kind("one output", lambda draw: _box(draw, 1, draw.size()), 1),
    Kind("large values", lambda draw: _box(draw, draw.size(), draw.size(), 1000), 1),
]

RECOVER_LAYER = Question(
    "recover_layer",
    "backwards",
    ["the layer inside f"],
    {
        "bias": Part(_BOXES, rule=partial(_recovered, (1,))),
        "weights": Part(_BOXES, rule=partial(_recovered, (0,))),
        "thrifty": Part(_BOXES, rule=partial(_recovered, (1, 0))),
    },
    probe="black_box",
    tolerance=TOLERANCE,
    clues=[
        BIAS_LEFT_IN.when(_recovers(lambda W, b: W + b[:, None])),
        RESPONSES_AS_ROWS.when(_recovers(lambda W, b: W.T)),
    ],
)
