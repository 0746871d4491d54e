"""Counting layers and parameters, and working back from a count to the widths."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import prod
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
    Trial,
    Wrong,
    as_integer,
    as_items,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a01_notation.shapes import BIAS_PER_INPUT
from fwdcourse.questions.widths import draw_widths, kinds_of_widths, shapes_of

BIAS_PER_LAYER = Mistake(
    "bias-per-layer",
    "Counts one bias for each layer",
    "Your count allows just one bias for each layer, but b is a vector. How long is it?",
    "symbols",
)
INPUT_AS_LAYER = Mistake(
    "input-as-layer",
    "Counts the input as a layer",
    "Your count is what it would be if the input were a layer of units. The input has a width, "
    "but it computes nothing and has no parameters.",
    "counting",
)
INPUT_WITH_BIASES = replace(
    INPUT_AS_LAYER,
    explanation="That width would be right if each input had a bias, as a unit has. When the "
    "missing width is the input's, which parameters does one more input add?",
)
ONE_SIDE_ONLY = Mistake(
    "one-side-only",
    "Counts a hidden unit's parameters on one side only",
    "That width would be right if a hidden unit added only its own weights and bias. But its "
    "layer's width is also part of another layer's shape. Which one?",
    "counting",
)
ONE_HIDDEN_LAYER = Mistake(
    "one-hidden-layer",
    "Looks for the count with one hidden layer",
    "With one hidden layer, every unit adds the same 8 parameters, so the count goes up in steps "
    "that miss 101. No whole width will do. What else are you free to choose?",
    "counting",
)


def _parameters(widths: list[int]) -> int:
    return fw.cost(widths).parameters


def _weights(widths: list[int]) -> int:
    return fw.cost(widths).multiply_adds


COUNT_PARAMETERS = Question(
    "count_parameters",
    "write",
    ["widths"],
    {
        "": Part(
            [
                *kinds_of_widths(lambda draw, widths: (widths,)),
                Kind("a large network", lambda draw: ([784, draw.size(200, 600), 10],), 1),
            ]
        )
    },
    reference=_parameters,
    clues=[
        common.BIASES_NOT_COUNTED.like(_weights),
        BIAS_PER_INPUT.like(lambda widths: _parameters(widths[::-1])),
        BIAS_PER_LAYER.like(lambda widths: _weights(widths) + len(widths) - 1),
        INPUT_AS_LAYER.like(lambda widths: _parameters(widths) + widths[0]),
        common.LAST_LAYER_MISSED.like(
            lambda widths: _parameters(widths) - _parameters(widths[-2:])
        ),
        common.TOTAL_OVERWRITTEN.like(lambda widths: _parameters(widths[-2:])),
        common.FIRST_LAYER_ONLY.like(lambda widths: _parameters(widths[:2])),
        common.WIDTHS_MULTIPLIED.like(prod),
        common.WIDTHS_MULTIPLIED.like(lambda widths: prod(widths) + sum(widths)),
        common.WIDTHS_MULTIPLIED.like(lambda widths: prod(widths) + sum(widths[1:])),
    ],
)

_SUMMARY = {
    "layers": "number of layers",
    "hidden": "number of hidden units",
    "biases": "number of biases",
}


def _summarises(part: str, value: Any, widths: list[int], m: int) -> None:
    what = f"The {_SUMMARY[part]}"
    got = as_integer(as_items(value, 3)[list(_SUMMARY).index(part)], what)
    biases = _parameters(widths) - _weights(widths)
    d0, dL = widths[0], widths[-1]
    if part == "layers":
        due = len(shapes_of(widths))
        slips = {due + 1: INPUT_AS_LAYER, due - 1: common.LAST_LAYER_MISSED}
    elif part == "hidden":
        due = biases - dL
        slips = {due + d0: INPUT_AS_LAYER, due + dL: common.COUNTS_OUTPUT_LAYER}
    else:
        due = biases
        slips = dict.fromkeys([m * due, m * (due + d0)], common.PARAMETERS_TIMES_M)
        slips |= {due + d0: INPUT_AS_LAYER, due - dL: common.LAST_LAYER_MISSED}
    if got != due:
        raise Wrong(f"{what} should be {due}, but is {got}.", slips.get(got), "counting")


def _with_batch(draw: Draw, widths: list[int]) -> Case:
    # With equal ends, or a small m, two different miscounts could give the same number.
    d0 = widths[0] + (widths[0] == widths[-1])
    return [d0, *widths[1:]], d0 + draw.size(2, 40)


SUMMARISE = Question(
    "summarise",
    "repair",
    ["widths", "m"],
    {
        part: Part(kinds_of_widths(_with_batch), rule=partial(_summarises, part))
        for part in _SUMMARY
    },
)


def _filled(widths: list[int | None], width: int) -> list[int]:
    return [width if known is None else known for known in widths]


def _completes(value: Any, widths: list[int | None], parameters: int) -> None:
    if value is None:
        raise Wrong("Did your search end without finding the width?", symptom="counting")
    width = as_integer(value)
    if not 1 <= width <= parameters:
        raise Wrong(f"No network of {parameters} parameters has that width.", symptom="counting")
    filled = _filled(widths, width)
    if _parameters(filled) != parameters:
        raise Wrong(
            f"The widths {show(filled)} give {_parameters(filled)} parameters, not {parameters}.",
            symptom="counting",
        )


def _blanked(widths: list[int], position: int) -> Case:
    unknown: list[int | None] = [*widths]
    unknown[position] = None
    return unknown, _parameters(widths)


def _blank_end(draw: Draw, position: int) -> Case:
    return _blanked(draw_widths(draw, draw.size(1, 6)), position)


def _blank_hidden(draw: Draw, widths: list[int]) -> Case:
    return _blanked(widths, draw.integer(1, len(widths) - 2))


def _solves(count: Callable[[list[int], int], int]) -> Callable[[Trial], bool]:
    """Whether the answer, rounded down or not, is right for the faulty `count(widths, gap)`."""

    def sign(trial: Trial) -> bool:
        (widths, parameters), width = trial.case, int(trial.seen.value)
        at, above = (count(_filled(widths, width + step), widths.index(None)) for step in (0, 1))
        return bool(at <= parameters < above)

    return sign


def _without_next_weights(widths: list[int], gap: int) -> int:
    return _parameters(widths) - _weights(widths[gap : gap + 2])


def _gives_the_input_biases(trial: Trial) -> bool:
    return trial.case[0][0] is None and _solves(lambda d, gap: _parameters(d) + d[0])(trial)


MISSING_WIDTH = Question(
    "missing_width",
    "backwards",
    ["widths", "parameters"],
    {
        "hidden": Part(
            [
                *kinds_of_widths(_blank_hidden, least_depth=2),
                Kind("a missing width of 1", lambda draw: _blanked([draw.size(), 1, 3], 1), 1),
                Kind("the widest layer", lambda draw: _blanked([2, 100, draw.size()], 1), 1),
            ]
        ),
        "ends": Part(
            [
                Kind("the input's width", partial(_blank_end, position=0), 5),
                Kind("the output's width", partial(_blank_end, position=-1), 5),
                Kind("a single layer, d0", lambda draw: _blanked([100, draw.size(1)], 0), 1),
                Kind("a single layer, d1", lambda draw: _blanked([draw.size(), 1], 1), 1),
            ]
        ),
    },
    rule=_completes,
    clues=[
        common.BIASES_NOT_COUNTED.always(_solves(lambda widths, gap: _weights(widths))),
        ONE_SIDE_ONLY.always(_solves(_without_next_weights)),
        INPUT_WITH_BIASES.when(_gives_the_input_biases),
    ],
    may_use="fwdlib",
)

_INPUTS, _OUTPUTS, _PARAMETERS = 5, 2, 101


def _has_exact_size(value: Any) -> None:
    widths = [as_integer(width, "Each width") for width in as_items(value)]
    if len(widths) < 2 or (widths[0], widths[-1]) != (_INPUTS, _OUTPUTS):
        raise Wrong(
            f"The list should describe the whole network and not just its hidden layers, so it "
            f"should begin with the {_INPUTS} inputs and end with the {_OUTPUTS} outputs.",
            symptom="counting",
        )
    if not all(1 <= width <= _PARAMETERS for width in widths):
        raise Wrong(f"Each width should lie from 1 to {_PARAMETERS}.", symptom="counting")
    if _parameters(widths) != _PARAMETERS:
        slips = {
            _weights(widths): common.BIASES_NOT_COUNTED,
            _parameters(widths) + _INPUTS: INPUT_AS_LAYER,
        }
        each = show([(d * units, units) for d, units in pairwise(widths)])
        raise Wrong(
            f"That network has {_parameters(widths)} parameters, not {_PARAMETERS}. Compare your "
            f"own count with each layer's numbers of weights and biases: {each}.",
            slips.get(_PARAMETERS),
            "counting",
        )


EXACT_WIDTHS = Question(
    "exact_widths",
    "design",
    [],
    {"": Part(ONCE)},
    rule=_has_exact_size,
    may_use="fwdlib",
    clues=[
        common.FORMAT_EXAMPLE.like(lambda: [5, 4, 2]),
        ONE_HIDDEN_LAYER.when(
            lambda trial: (
                list(trial.seen.value[::2]) == [_INPUTS, _OUTPUTS] and len(trial.seen.value) == 3
            )
        ),
    ],
)
