"""Finding the layer that does not fit."""

from collections.abc import Callable
from functools import partial

import numpy as np

import fwdlib as fw
from fwdcourse.checks import NO_RETURN, Case, Draw, Kind, Mistake, Part, Question
from fwdcourse.questions.widths import Shapes, draw_widths, shapes_of
from fwdlib.shapes import Shape

COUNTS_FROM_ZERO = Mistake(
    "counts-from-zero",
    "Numbers the layers from 0",
    "You find the right layer, but return its position in the list. Python counts from 0, whereas "
    "layers are numbered from 1.",
    "counting",
)
INPUT_NOT_CHECKED = Mistake(
    "input-not-checked",
    "Does not compare layer 1 with the input",
    "You notice when the layers don't fit each other, but not when layer 1 doesn't fit the input.",
    "symbols",
)
BIAS_NOT_CHECKED = Mistake(
    "bias-not-checked",
    "Checks only the weights' shapes",
    "You notice a wrong W, but a wrong b gets through. A layer whose W fits can still have the "
    "wrong biases.",
    "symbols",
)
BIAS_AXES_NOT_CHECKED = Mistake(
    "bias-axes-not-checked",
    "Checks only the first axis of b",
    "You accept a b such as (3, 1), whose first axis is right but which is not the same shape as "
    "(3,). Does your test look at the whole shape?",
    "symbols",
)
LAST_MISFIT = Mistake(
    "last-misfit",
    "Reports the last misfit",
    "When several layers do not fit, you report the last one. You can stop searching as soon as "
    "you find the first.",
    "symbols",
)
ONE_KIND_FIRST = Mistake(
    "one-kind-of-misfit-first",
    "Checks one kind of shape in every layer before the other",
    "When one layer has a wrong W and another has a wrong b, you report the same kind of misfit "
    "whichever comes first. Is each layer checked completely before the next one?",
    "symbols",
)
WIDTH_NOT_UPDATED = Mistake(
    "width-not-updated",
    "Compares every layer with the input",
    "Your result is what you get by comparing every layer's W with d0. Only layer 1 reads the "
    "input. How many numbers does each later layer receive?",
    "symbols",
)


def _misfits(d0: int, shapes: Shapes) -> list[int]:
    """The layers that fwdlib refuses, when each is given what the one before it would give."""
    refused, a = [], np.zeros(d0)
    for l, (W, b) in enumerate(shapes, start=1):
        try:
            fw.Network([fw.Dense(np.zeros(W), np.zeros(b))])(a)
        except ValueError:
            refused.append(l)
        a = np.zeros(W[0])
    return refused


def _first_misfit(d0: int, shapes: Shapes) -> int:
    return min(_misfits(d0, shapes), default=0)


def _weights_first(d0: int, shapes: Shapes) -> int:
    return _first_misfit(d0, [(W, W[:1]) for W, _ in shapes]) or _first_misfit(d0, shapes)


def _biases_first(d0: int, shapes: Shapes) -> int:
    return next((l for l, (W, b) in enumerate(shapes, 1) if b != W[:1]), _first_misfit(d0, shapes))


def _against_the_input(d0: int, shapes: Shapes, first: int) -> int:
    return next((l for l, layer in enumerate(shapes, first) if _misfits(d0, [layer])), 0)


_FAULTS: dict[str, Callable[[int, int], tuple[Shape, Shape]]] = {
    "too few columns": lambda units, inputs: ((units, inputs - 1), (units,)),
    "too many columns": lambda units, inputs: ((units, inputs + 1), (units,)),
    "a transposed W": lambda units, inputs: ((inputs, units), (inputs,)),
    "too few biases": lambda units, inputs: ((units, inputs), (units - 1,)),
    "too many biases": lambda units, inputs: ((units, inputs), (units + 1,)),
    "a bias for each input": lambda units, inputs: ((units, inputs), (inputs,)),
    "a single bias": lambda units, inputs: ((units, inputs), (1,)),
    "b as a column": lambda units, inputs: ((units, inputs), (units, 1)),
    "b as a row": lambda units, inputs: ((units, inputs), (1, units)),
}


def _damaged(draw: Draw, depth: int, faults: dict[int, str]) -> Case:
    """A network with the named fault at each of the given positions."""
    # Neighbours differ and no width is 1, so every fault really is one.
    widths = draw_widths(draw, depth)
    shapes = shapes_of(widths)
    for position, fault in faults.items():
        shapes[position] = _FAULTS[fault](*shapes[position][0])
    return widths[0], shapes


def _with_fault(fault: str) -> Kind:
    def make(draw: Draw) -> Case:
        depth = draw.size(2, 6)
        return _damaged(draw, depth, {draw.integer(1, depth - 1): fault})

    return Kind(fault, make, 2)


def _in_layer(draw: Draw, position: int, fault: str) -> Case:
    return _damaged(draw, draw.size(1, 6), {position: fault})


def _in_two_layers(draw: Draw, first: str, second: str) -> Case:
    return _damaged(draw, draw.size(3, 6), {1: first, -1: second})


def _repeated_layer(draw: Draw) -> Case:
    """One layer twice over: it fits the input, but not its own output."""
    widths = draw_widths(draw, 1)
    return widths[0], shapes_of(widths) * 2


def _sound(draw: Draw, depth: int) -> Case:
    widths = draw_widths(draw, depth)
    return widths[0], shapes_of(widths)


def _sound_and_equal(draw: Draw) -> Case:
    width = draw.size(1)
    return width, shapes_of([width] * draw.size(2, 5))


_SOUND = [
    Kind("every layer fits", lambda draw: _sound(draw, draw.size(2, 6))),
    Kind("one layer, which fits", partial(_sound, depth=1), 1),
    Kind("equal widths", _sound_and_equal, 2),
]

FIRST_MISFIT = Question(
    "first_misfit",
    "adapt",
    ["d0", "shapes"],
    {
        "weights": Part(
            [
                *map(_with_fault, list(_FAULTS)[:3]),
                Kind("layer 1", partial(_in_layer, position=0, fault="too many columns"), 2),
                Kind("the last layer", partial(_in_layer, position=-1, fault="too few columns"), 2),
                Kind(
                    "two misfits",
                    partial(_in_two_layers, first="too few columns", second="too many columns"),
                    2,
                ),
                Kind("the same layer twice", _repeated_layer, 1),
                *_SOUND,
            ]
        ),
        "biases": Part(
            [
                *map(_with_fault, list(_FAULTS)[3:]),
                Kind("layer 1", partial(_in_layer, position=0, fault="too many biases"), 2),
                Kind("the last layer", partial(_in_layer, position=-1, fault="too few biases"), 2),
                Kind(
                    "a wrong b before a wrong W",
                    partial(_in_two_layers, first="too many biases", second="too many columns"),
                    2,
                ),
                Kind(
                    "a wrong W before a wrong b",
                    partial(_in_two_layers, first="too many columns", second="too many biases"),
                    1,
                ),
                *_SOUND,
            ]
        ),
    },
    reference=_first_misfit,
    clues=[
        COUNTS_FROM_ZERO.like(lambda *case: min((l - 1 for l in _misfits(*case)), default=0)),
        NO_RETURN.when(lambda trial: trial.seen.value is None and not trial.seen.error),
        *(WIDTH_NOT_UPDATED.like(partial(_against_the_input, first=first)) for first in (0, 1)),
        LAST_MISFIT.like(lambda *case: max(_misfits(*case), default=0)),
        *map(ONE_KIND_FIRST.like, [_weights_first, _biases_first]),
        INPUT_NOT_CHECKED.like(lambda d0, shapes: _first_misfit(shapes[0][0][1], shapes)),
        BIAS_NOT_CHECKED.like(
            lambda d0, shapes: _first_misfit(d0, [(W, W[:1]) for W, _ in shapes])
        ),
        BIAS_AXES_NOT_CHECKED.like(
            lambda d0, shapes: _first_misfit(d0, [(W, b[:1]) for W, b in shapes])
        ),
    ],
)
