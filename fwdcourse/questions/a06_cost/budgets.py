"""Making a batch, a layer or a whole network fit a budget."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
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
    as_array,
    as_integer,
    as_items,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a06_cost import counts
from fwdcourse.questions.rounding import TOLERANCE
from fwdcourse.questions.widths import batch_size, draw_widths

NOT_WHOLE = Mistake(
    "fraction-of-a-whole",
    "Returns a fraction instead of a whole number",
    "Examples and units come in whole numbers. Should you round up or down?",
    "memory",
)
ONE_TOO_MANY = Mistake(
    "rounds-past-the-budget",
    "Goes one past the budget",
    "Your result is one more than fits. You may have left something small out of your count, "
    "rounded up, or returned the first number that fails. When nothing fits, the answer is 0.",
    "memory",
)
EXACT_FIT_REFUSED = Mistake(
    "exact-fit-refused",
    "Refuses an exact fit",
    "Your result is one too small when the budget can be used up exactly. An exact fit is allowed.",
    "memory",
)
BELOW_ZERO = Mistake(
    "negative-count",
    "Returns a negative count when nothing fits",
    "Nothing fits here, and your formula goes below zero. What does the task ask for in that case?",
    "memory",
)
PARAMETERS_TAKE_NO_ROOM = Mistake(
    "parameters-take-no-room",
    "Gives all of the memory to the batch",
    "Your batch would fit if it had the memory to itself. What else has to be there?",
    "memory",
)
ONE_FACTOR_ONLY = Mistake(
    "one-new-layer-only",
    "Counts one of the two new layers",
    "Your width would be right if only one of the two new layers cost anything.",
    "operations",
)
TOO_WIDE = Mistake(
    "too-wide-for-memory",
    "Spends the work on width, where memory is short",
    "Memory depends on the widest pair of neighbouring widths alone, while work adds up over all "
    "the layers. For a given sum of two widths, when is their product largest?",
    "memory",
)

# The cost and the budget, for a count of examples or units and a case.
Spending = Callable[..., tuple[int, int]]


def whole_number(value: Any) -> int:
    """`value` as a count of examples or units."""
    number = float(as_array(value, ()))
    if not number.is_integer():
        raise Wrong("The result should be a whole number.", NOT_WHOLE)
    if number < 0:
        raise Wrong("The result should not be negative.", symptom="wrong-numbers")
    if number > 10**15:
        raise Wrong("The result is far too large.", symptom="wrong-numbers")
    return int(number)


def _is_largest(count: int, spending: Spending, case: Case) -> bool:
    def fits(count: int) -> bool:
        cost, budget = spending(count, *case)
        return cost <= budget

    return (count == 0 or fits(count)) and not fits(count + 1)


def _largest_for(spending: Spending, offset: int = 0) -> Callable[[Trial], bool]:
    """Whether the answer, less `offset`, is the largest count that `spending` allows."""
    return lambda trial: _is_largest(as_integer(trial.seen.value) - offset, spending, trial.case)


def _refuses_exact_fit(spending: Spending) -> Callable[[Trial], bool]:
    return lambda trial: len(set(spending(as_integer(trial.seen.value) + 1, *trial.case))) == 1


def _memory(m: int, widths: list[int], size: int, memory: int, training: bool) -> tuple[int, int]:
    parameters = fw.cost(widths, m, size).parameter_bytes
    return parameters + counts.activation_bytes(widths, m, size, training), memory


def _largest_batch(value: Any, *case: Any) -> None:
    m = whole_number(value)
    if not _is_largest(m, _memory, case):
        needed, memory = _memory(m, *case)
        if m and needed > memory:
            text = f"A batch of {m} needs {needed:,} bytes, which is too many."
        else:
            text = f"A batch of {m + 1} fits too: it needs {_memory(m + 1, *case)[0]:,} bytes."
        fixed, with_one = (_memory(n, *case)[0] for n in (0, 1))
        text += f" The parameters take {fixed:,}, and each example takes {with_one - fixed:,}."
        raise Wrong(f"{text} If you get the same, check how you round.", None, "memory")


def _memories(training: bool) -> list[Kind]:
    def kind(label: str, depth: int, m: int | None, spare: Callable[[int], int]) -> Kind:
        """`spare(step)` bytes are left over, where one more example would take `step`."""

        def make(draw: Draw) -> Case:
            widths, size = draw_widths(draw, depth), counts.number_size(draw)
            batch = batch_size(draw) if m is None else m
            needed, more = (_memory(n, widths, size, 0, training)[0] for n in (batch, batch + 1))
            return widths, size, needed + spare(more - needed), training

        return Kind(label, make, 1)

    return [
        *(kind(f"depth {L}", L, None, lambda step: step // 3) for L in (1, 2, 3, 4, 5, 6)),
        kind("an exact fit", 2, None, lambda step: 0),
        kind("one byte short", 3, None, lambda step: step - 1),
        kind("room for one example", 2, 1, lambda step: 0),
        kind("room for the parameters alone", 2, 0, lambda step: step - 1),
        kind("no room for the parameters", 3, 0, lambda step: -step - 1),
    ]


LARGEST_BATCH = Question(
    "largest_batch",
    "backwards",
    ["widths", "size", "memory", "training"],
    {"training": Part(_memories(True)), "inference": Part(_memories(False))},
    rule=_largest_batch,
    tolerance=TOLERANCE,
    may_use="fwdlib",
    clues=[
        ONE_TOO_MANY.when(_largest_for(_memory, 1)),
        EXACT_FIT_REFUSED.when(_refuses_exact_fit(_memory)),
        BELOW_ZERO.when(
            lambda trial: as_integer(trial.seen.value) < 0 and _is_largest(0, _memory, trial.case)
        ),
        PARAMETERS_TAKE_NO_ROOM.always(
            _largest_for(
                lambda m, widths, size, memory, training: (
                    counts.activation_bytes(widths, m, size, training),
                    memory,
                )
            )
        ),
        counts.PARAMETERS_EACH.always(
            _largest_for(lambda m, *case: (m * _memory(1, *case)[0], case[2]))
        ),
        counts.OTHER_MODE.always(
            _largest_for(lambda m, d, size, memory, mode: _memory(m, d, size, memory, not mode))
        ),
        counts.NUMBERS_FOR_BYTES.always(
            _largest_for(lambda m, widths, size, *rest: _memory(m, widths, 1, *rest))
        ),
    ],
)


def _work(r: int, inputs: int, outputs: int, factor: int) -> tuple[int, int]:
    old, new = fw.cost([inputs, outputs]), fw.cost([inputs, r, outputs])
    return factor * new.multiply_adds, old.multiply_adds


def _widest_bottleneck(value: Any, *case: int) -> None:
    r, factor = whole_number(value), case[-1]
    if not _is_largest(r, _work, case):
        too_wide = r > 0 and _work(r, *case)[0] > _work(r, *case)[1]
        scaled, old = _work(r if too_wide else r + 1, *case)
        verdict = f"{r} is too large" if too_wide else f"{r + 1} fits as well"
        raise Wrong(
            f"The budget is {old / factor:,.10g} multiply-adds. A width of {verdict}: "
            f"the new layers take {scaled // factor:,}.",
            symptom="operations",
        )


def _layer(draw: Draw, low: int, high: int) -> Case:
    inputs = draw.size(low, high)
    return inputs, inputs + draw.size(low // 2, high), draw.size(2, 5)


def _exact_saving(draw: Draw) -> Case:
    factor = draw.size(1, 6)
    unit = factor * draw.size(1, 30)
    return *draw.choice([(3 * unit, 6 * unit), (12 * unit, 4 * unit)]), factor


def _just_short(draw: Draw) -> Case:
    inputs, outputs, factor = _exact_saving(draw)
    return inputs, outputs - 1, factor


BOTTLENECK_WIDTH = Question(
    "bottleneck_width",
    "design",
    ["inputs", "outputs", "factor"],
    {
        "": Part(
            [
                Kind("a widening layer", lambda draw: _layer(draw, 20, 500), 2),
                Kind("a narrowing layer", lambda draw: (draw.size(60, 900), 30, draw.size()), 2),
                Kind("a square layer", lambda draw: (*[draw.size(9, 500)] * 2, 1), 1),
                Kind("an exact saving", _exact_saving, 2),
                Kind("just short of a saving", _just_short, 2),
                Kind("one output", lambda draw: (draw.size(5, 90), 1, draw.size(1)), 1),
            ]
        )
    },
    rule=_widest_bottleneck,
    tolerance=TOLERANCE,
    may_use="fwdlib",
    clues=[
        ONE_TOO_MANY.when(_largest_for(_work, 1)),
        EXACT_FIT_REFUSED.when(_refuses_exact_fit(_work)),
        ONE_FACTOR_ONLY.always(_largest_for(lambda r, inputs, outputs, k: (k * r, outputs))),
        ONE_FACTOR_ONLY.always(_largest_for(lambda r, inputs, outputs, k: (k * r, inputs))),
    ],
)

_INPUTS, _OUTPUTS, _MOST_LAYERS = 64, 10, 9
_LEAST_WORK, _MOST_WORK, _MOST_BYTES = 19_500, 20_000, 400


def _within_budget(memory_too: bool, value: Any) -> None:
    widths = [as_integer(width, "Each width") for width in as_items(value)]
    if not 2 <= len(widths) <= _MOST_LAYERS + 1:
        text = f"For 1 to {_MOST_LAYERS} layers you need 2 to {_MOST_LAYERS + 1} widths"
        raise Wrong(f"{text}, but you give {len(widths)}.", symptom="counting")
    if (widths[0], widths[-1]) != (_INPUTS, _OUTPUTS):
        raise Wrong(f"The widths should run from {_INPUTS} to {_OUTPUTS}.", symptom="counting")
    if not all(1 <= width <= _MOST_WORK for width in widths):
        raise Wrong(f"Each width should be from 1 to {_MOST_WORK:,}.", symptom="counting")
    cost = fw.cost(widths)
    if not _LEAST_WORK <= cost.multiply_adds <= _MOST_WORK:
        raise Wrong(
            f"That network takes {cost.multiply_adds:,} multiply-adds, "
            f"which is outside {_LEAST_WORK:,} to {_MOST_WORK:,}. Its layers take "
            f"{show([d * units for d, units in pairwise(widths)])}. You can change their widths, "
            f"and you have used {len(widths) - 1} of the {_MOST_LAYERS} layers allowed.",
            common.FLOPS_CONFUSED if _LEAST_WORK <= cost.flops <= _MOST_WORK else None,
            "operations",
        )
    if memory_too and cost.inference_bytes > _MOST_BYTES:
        text = f"Its activations need {cost.inference_bytes:,} bytes, and there are {_MOST_BYTES}."
        widest = max(pairwise(widths), key=sum)
        raise Wrong(f"{text} Its widest pair of neighbours is {widest}.", TOO_WIDE)


POCKET_WIDTHS = Question(
    "pocket_widths",
    "design",
    [],
    {
        "work": Part(ONCE, rule=partial(_within_budget, False)),
        "memory": Part(ONCE, rule=partial(_within_budget, True)),
    },
    clues=[common.FORMAT_EXAMPLE.like(lambda: [64, 20, 10])],
    tolerance=TOLERANCE,
    may_use="fwdlib",
)
