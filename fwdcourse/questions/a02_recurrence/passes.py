"""The forward pass: by hand, at any depth, and keeping every value."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import (
    ONCE,
    Case,
    Draw,
    Kind,
    Layers,
    Mistake,
    Part,
    Question,
    Supplied,
    Wrong,
    as_array,
    as_items,
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.networks import affine, network, steps
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

IGNORES_G = Mistake(
    "ignores-g",
    "Ignores each layer's own activation function",
    "Your result is what one activation function in every layer would give. Each layer has its "
    "own, the third item of (W, b, g), and it can be any function.",
    "sweep",
)
NO_ACTIVATION = Mistake(
    "no-activation",
    "Applies no activation",
    "Your result is what the layers give with no activation functions. Is g applied in each "
    "layer, and is its result what the next layer reads?",
    "sweep",
)
RETURNS_Z = Mistake(
    "returns-z",
    "Returns the last z",
    "You return the last layer's z, but the network's output is that layer's a.",
    "sweep",
)
STOPS_EARLY = Mistake(
    "stops-early",
    "Stops before the last layer",
    "Your forward pass stops before the last layer. Check that your loop covers every layer, that "
    "the return is outside it, and that nothing assumes a particular depth.",
    "sweep",
)
STALE_ACTIVATION = Mistake(
    "stale-activation",
    "Feeds the last layer an earlier activation",
    "Your result is what the last layer gives if it reads the activation from two layers back. "
    "Check which variable or index it reads.",
    "sweep",
)
INPUT_NOT_KEPT = Mistake(
    "input-not-kept",
    "Leaves a[0] out of the activations",
    "Your activations start at layer 1, but there is one more activation than there are layers. "
    "What is a[0]?",
    "layers",
)
Z_OVERWRITTEN = Mistake(
    "z-overwritten",
    "Keeps a in place of z",
    "Your list of pre-activations holds the values after the activation. Either you store z too "
    "late, or you store it and then overwrite that same array.",
    "sweep",
)
LISTS_SWAPPED = Mistake(
    "lists-swapped",
    "Returns the two lists in the other order",
    "Both lists are right, but you return them in the wrong order.",
    "sweep",
)

_X = [2.0, -1.0]
_PAIRS: list[Any] = [([[1, -2], [3, 1], [-1, 0.5]], [0.5, -1, 1]), ([[-2, 0.5, 4]], [1.5])]


def _worked_by_hand(value: Any) -> None:
    z1, a1, output = as_items(value, 3)
    trace = network(_PAIRS).trace(_X)
    z1 = as_array(z1, (3,), "z1")
    if unit := _first_difference(z1, trace.z[1]):
        W, b = _PAIRS[0]
        text = f"The z of hidden unit {unit} is not {z1[unit - 1]:g}. "
        text += _about_sum(z1[unit - 1], W[unit - 1], _X, b[unit - 1])
        no_bias = common.NO_BIAS if is_close(z1, trace.z[1] - b) else None
        raise Wrong(text, no_bias, "neuron")
    if unit := _first_difference(as_array(a1, (3,), "a1"), trace.a[1]):
        skipped = common.Z_PASSED_ON if is_close(a1, trace.z[1]) else None
        text = f"z1 is right, but a1 is not. What does ReLU do to {z1[unit - 1]:g}?"
        raise Wrong(text, skipped, "activations")
    output = as_array(output, None, "The output").ravel()
    if not is_close(output, trace.a[2], TOLERANCE):
        slips = {
            common.Z_PASSED_ON: network(_PAIRS, "identity")(_X),
            common.ACTIVATED_OUTPUT: fw.relu(trace.a[2]),
            common.NO_BIAS: trace.a[2] - _PAIRS[1][1],
        }
        slip = next((mistake for mistake, gives in slips.items() if is_close(output, gives)), None)
        terms = "" if slip else _about_sum(output, _PAIRS[1][0][0], trace.a[1], _PAIRS[1][1][0])
        raise Wrong(f"z1 and a1 are right, but the output is not. {terms}".strip(), slip, "sweep")


def _about_sum(got: Any, weights: Any, inputs: Any, bias: float) -> str:
    """The one term whose loss or sign accounts for a wrong sum, or else what goes into it."""
    terms = [(f"{w:g} times {x:g}", w * x) for w, x in zip(weights, inputs, strict=True)]
    terms.append((f"the bias, {bias:g},", bias))
    short = sum(term for _, term in terms) - got
    slips = [
        f"if {name} {how}"
        for name, term in terms
        for how, lost in [("is left out", term), ("has the wrong sign", 2 * term)]
        if is_close(np.squeeze(short), float(lost))
    ]
    if slips:
        return f"That is what you get {', or '.join(slips)}."
    return f"Multiply {show(weights)} by {show(inputs)} entry by entry, then add up with the bias."


def _first_difference(got: Array, expected: Array) -> int:
    return next(
        (
            i
            for i, pair in enumerate(zip(got, expected, strict=True), 1)
            if not is_close(*pair, TOLERANCE)
        ),
        0,
    )


PASS_BY_HAND = Question(
    "pass_by_hand",
    "by hand",
    [],
    {"": Part(ONCE)},
    rule=_worked_by_hand,
    clues=[common.FORMAT_EXAMPLE.like(lambda: ([1, 2, 3], [1, 2, 3], 4))],
    tolerance=TOLERANCE,
)


def _kinds(depths: tuple[int, ...]) -> list[Kind]:
    def depth(draw: Draw) -> int:
        return draw.choice(depths[:2] if draw.simple else depths)

    def different(layers: int) -> Kind:
        def make(draw: Draw) -> Case:
            widths = [draw.size(1) for _ in range(layers + 1)]
            return passing(draw, widths if draw.simple else draw.sizes(layers + 1))

        return Kind(f"{layers} layer{'s' * (layers > 1)}", make, count=2)

    def passing(draw: Draw, widths: list[int]) -> Case:
        return draw.array(widths[0]), draw.layers(widths)

    def integers(draw: Draw) -> Case:
        widths = [draw.size(1, 4) for _ in range(depth(draw) + 1)]
        layers = draw.layers(widths, ["abs"] * (len(widths) - 1))
        whole = [(draw.integers(*W.shape, low=-2, high=2), b, g) for W, b, g in layers]
        return draw.integers(widths[0]), whole

    def integer_biases(draw: Draw) -> Case:
        x, layers = passing(draw, [draw.size(2, 4) for _ in range(depth(draw) + 1)])
        return x + 0.25, [
            (W, draw.integers(len(b), low=-1, high=1), Supplied("abs")) for W, b, _ in layers
        ]

    def integer_input(draw: Draw) -> Case:
        x, layers = passing(draw, [draw.size(2, 4) for _ in range(depth(draw) + 1)])
        return draw.integers(len(x), low=1, high=3), [
            (W + 0.25, b, Supplied("abs")) for W, b, _ in layers
        ]

    def all_integers(draw: Draw) -> Case:
        widths = [draw.size(2, 4) for _ in range(depth(draw) + 1)]
        bits = partial(draw.integers, low=0, high=1)
        layers = draw.layers(widths, ["tanh"] * (len(widths) - 1))
        return bits(widths[0]), [(bits(*W.shape), 1 + bits(len(b)), g) for W, b, g in layers]

    def sized(draw: Draw, scale: float) -> Case:
        """Nothing cancels here, since the rounding errors of large terms would remain."""
        widths = [draw.size(1, 4) for _ in range(depth(draw) + 1)]
        layers = draw.layers(widths, ["identity"] * (len(widths) - 1))
        x = draw.choice([-scale, scale]) * (np.abs(draw.array(widths[0])) + 1)
        return x, [(np.abs(W) + 0.5, b, g) for W, b, g in layers]

    return [
        *(different(layers) for layers in depths),
        Kind("equal widths", lambda draw: passing(draw, [draw.size()] * (depth(draw) + 1)), 4),
        Kind("widths of 1", lambda draw: passing(draw, [1] * (depth(draw) + 1)), 2),
        Kind("integer x and W", integers, 2),
        Kind("integer b", integer_biases, 1),
        Kind("integer x", integer_input, 1),
        Kind("integers throughout", all_integers, 1),
        Kind("small inputs", partial(sized, scale=0.001), 1),
        Kind("large inputs", partial(sized, scale=1000), 2),
    ]


def _output(x: Array, layers: Layers) -> Array:
    return steps(x, layers)[-1][1]


def _each(step: Callable[[Array, Array, Array, Supplied], Array]) -> Callable[..., Array]:
    """A forward pass in which every layer does `step(W, a, b, g)`."""

    def forward(a: Array, layers: Layers) -> Array:
        for W, b, g in layers:
            a = step(W, a, b, g)
        return a

    return forward


def _always(name: str) -> Callable[..., Array]:
    return _each(lambda W, a, b, g: Supplied(name)(affine(W, a, b)))


def _activated_in_place(x: Array, layers: Layers) -> tuple[list[Array], list[Array]]:
    kept = [x]
    for W, b, g in layers:
        z = W @ kept[-1] + b
        kept.append(g(z).astype(z.dtype))
    return kept[1:], kept


FORWARD = Question(
    "forward",
    "write",
    ["x", "layers"],
    {"shallow": Part(_kinds((1, 2))), "deep": Part(_kinds((3, 4, 5, 6)))},
    reference=_output,
    tolerance=TOLERANCE,
    clues=[
        common.STAR_FOR_PRODUCT.like(_each(lambda W, a, b, g: g(W * a + b))),
        common.TRANSPOSED_WEIGHTS.like(_each(lambda W, a, b, g: g(a @ W + b))),
        common.NO_BIAS.like(_each(lambda W, a, b, g: g(W @ a))),
        common.BIAS_AFTER_ACTIVATION.like(_each(lambda W, a, b, g: g(W @ a) + b)),
        common.BIAS_BEFORE_PRODUCT.like(_each(lambda W, a, b, g: g(W @ (a + b)))),
        common.INPUT_TO_EVERY_LAYER.like(
            lambda x, layers: [_output(x, [layer]) for layer in layers][-1]
        ),
        common.Z_PASSED_ON.like(lambda x, layers: layers[-1][2](_always("identity")(x, layers))),
        common.EXTRA_AXIS.like(lambda x, layers: _output(x, layers)[:, None]),
        common.EXTRA_AXIS.like(_each(lambda W, a, b, g: g(W @ a + b[:, None]))),
        NO_ACTIVATION.like(_always("identity")),
        *(IGNORES_G.like(_always(name)) for name in ("relu", "sigmoid", "tanh")),
        IGNORES_G.like(lambda x, layers: _output(x, [(W, b, layers[0][2]) for W, b, _ in layers])),
        STALE_ACTIVATION.like(lambda x, layers: _output(x, layers[:-2] + layers[-1:])),
        common.INTEGER_RESULT.like(lambda *case: _activated_in_place(*case)[1][-1]),
        RETURNS_Z.like(lambda x, layers: steps(x, layers)[-1][0]),
        STOPS_EARLY.like(lambda x, layers: _output(x, layers[:-1]) if layers[1:] else x),
        STOPS_EARLY.like(lambda x, layers: _output(x, layers[:1])),
        STOPS_EARLY.like(lambda x, layers: _output(x, layers[:2])),
        common.CASTING_ERROR,
    ],
)


def _kept(x: Array, layers: Layers) -> tuple[list[Array], list[Array]]:
    kept = steps(x, layers)
    return [z for z, _ in kept], [x, *(a for _, a in kept)]


FORWARD_KEEPING = Question(
    "forward_keeping",
    "write",
    ["x", "layers"],
    {"": Part(_kinds((1, 2, 3, 4, 5, 6)))},
    reference=_kept,
    tolerance=TOLERANCE,
    clues=[
        INPUT_NOT_KEPT.like(lambda *case: (_kept(*case)[0], _kept(*case)[1][1:])),
        Z_OVERWRITTEN.like(lambda *case: (_kept(*case)[1][1:], _kept(*case)[1])),
        Z_OVERWRITTEN.like(_activated_in_place),
        LISTS_SWAPPED.like(lambda *case: _kept(*case)[::-1]),
        common.CASTING_ERROR,
    ],
)
