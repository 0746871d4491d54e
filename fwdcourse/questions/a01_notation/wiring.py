"""Which entry of W joins which two units: read off a diagram, and chosen for a purpose."""

from typing import Any, NoReturn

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
    Trial,
    Wrong,
    as_array,
    as_items,
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdlib.arrays import Array

INDICES_SWAPPED = Mistake(
    "indices-swapped",
    "Reads W_ij as from i to j",
    "That is the weight with the two indices swapped. One index is for the unit where a line "
    "ends, and the other is for the unit where it starts. Which comes first?",
    "symbols",
)
WRONG_LAYER = Mistake(
    "wrong-layer",
    "Reads the weights of another layer",
    "That weight belongs to layer 1. A layer's weights are on the lines that lead into its units.",
    "symbols",
)
ONE_ROW_PER_SOURCE = Mistake(
    "repeated-source-lost",
    "Wires an input to one unit only",
    "When two units should copy the same input, only one of them gets it. Does your code visit "
    "every unit, or every input?",
    "symbols",
)
ROWS_SHARED = Mistake(
    "rows-shared",
    "Gives every row the weights of all the rows",
    "Every unit has ended up with the weights of all the units. Either each assignment reaches "
    "every row, or the rows are all one object, as they are when you multiply a list of lists by "
    "a number.",
    "wrong-numbers",
)

_WIDTHS = [3, 2, 2]

# Each line of the diagram: (layer, the unit that it leaves, the unit that it reaches, weight).
_LINES = [
    (2, 1, 2, -0.9),
    (1, 3, 1, 0.4),
    (1, 2, 2, 1.5),
    (2, 2, 2, 0.3),
    (1, 1, 2, -0.6),
    (2, 1, 1, 1.1),
    (1, 2, 1, -1.2),
    (1, 3, 2, -0.2),
    (2, 2, 1, 0.7),
    (1, 1, 1, 0.8),
]


def draw_diagram() -> None:
    """Describe and draw the network from its lines, since its matrices are the answer."""
    print(diagram_in_words())
    ax = fw.plot.network(_WIDTHS, captions=["input", "layer 1", "layer 2"])
    box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    for l, leaves, reaches, weight in _LINES:
        start, end = (_WIDTHS[l - 1] + 1) / 2 - leaves, (_WIDTHS[l] + 1) / 2 - reaches
        along = 0.27  # clear of the places where lines cross
        place = 3 * (l - 1 + along), start + along * (end - start)
        label = f"{weight}".replace("-", "−")
        ax.text(*place, label, ha="center", va="center", size=9, bbox=box)


def diagram_network() -> NoReturn:
    """Notebooks from version 0.1.1 ask for this, and must still see the diagram."""
    draw_diagram()
    raise RuntimeError(
        "The diagram is shown here, but this cell is from an older version of the course. "
        f"To be rid of this error, replace it with:\nfrom {__name__} import draw_diagram\n"
        "draw_diagram()"
    )


def diagram_in_words() -> str:
    """The same diagram, for a reader who cannot see it."""
    return "\n".join(f"The {_line(*line[:3])} has weight {line[3]}." for line in sorted(_LINES))


def _line(l: int, leaves: int, reaches: int) -> str:
    names = ["input", "hidden unit", "output unit"]
    return f"line from {names[l - 1]} {leaves} to {names[l]} {reaches}"


def _whose(weight: Any) -> str:
    for l, leaves, reaches, written in _LINES:
        if is_close(weight, written):
            return f"{show(weight)}, which is on the {_line(l, leaves, reaches)}"
    return f"{show(weight)}, which is on no line of the diagram. Check its digits and its sign"


def _item(value: Any, index: int) -> Any:
    return as_items(value, 2, "The result, a weight and a matrix,")[index]


def _reads_entry(value: Any) -> None:
    weight = as_array(_item(value, 0), (), "The first item of your result, the weight,")
    line = next((line[:3] for line in _LINES if is_close(weight, line[3])), None)
    if line != (2, 1, 2):
        slip = {(2, 2, 1): INDICES_SWAPPED, (1, 1, 2): WRONG_LAYER}.get(line) if line else None
        raise Wrong(f"The weight should not be {_whose(weight)}.", slip, "symbols")


def _wrong_entries(W: Array) -> list[tuple[int, int]]:
    return [(i, j) for l, j, i, w in _LINES if l == 1 and not is_close(W[i - 1, j - 1], w)]


def _reads_matrix(value: Any) -> None:
    W = as_array(_item(value, 1), None, "The matrix")
    if W.shape == (3, 2) and not _wrong_entries(W.T):
        raise Wrong(
            "The matrix holds the right numbers, in the wrong places.", common.TRANSPOSED_WEIGHTS
        )
    if W.shape != (2, 3):
        found = f"has shape {W.shape}" if W.ndim else "is a single number"
        raise Wrong(
            f"The second item of your result {found}, but should be layer 1's W. "
            "How many rows and columns does that need?",
            symptom="symbols",
        )
    for i, j in sorted(_wrong_entries(W))[:1]:
        text = f"Row {i}, column {j} of the matrix should not be {_whose(W[i - 1, j - 1])}."
        raise Wrong(text, symptom="symbols")


READ_DIAGRAM = Question(
    "read_diagram",
    "by hand",
    [],
    {"entry": Part(ONCE, rule=_reads_entry), "matrix": Part(ONCE, rule=_reads_matrix)},
    clues=[common.FORMAT_EXAMPLE.like(lambda: (0.5, [[1, 2], [3, 4]]))],
)


def _routes(value: Any, sources: list[int], d0: int) -> None:
    W = as_array(value, (len(sources), d0), "W")
    # An input that counts up is easiest to read. A linear map is settled by the others.
    for x in [10.0 * np.arange(1, d0 + 1), *np.eye(d0)]:
        if not is_close(W @ x, x[sources]):
            raise Wrong(
                f"For x = {show(x)} the layer should give {show(x[sources])}, "
                f"but it gives {show(W @ x)}.",
                symptom="symbols",
            )


def _sources(draw: Draw, units: int, d0: int) -> Case:
    return [draw.integer(0, d0 - 1) for _ in range(units)], d0


def _rotation(draw: Draw) -> Case:
    d0 = draw.size(3)
    return [*range(1, d0), 0], d0


def _repeats(draw: Draw) -> Case:
    sources, d0 = _sources(draw, draw.size(1, 4), draw.size())
    return [*sources, sources[0]], d0


def _last_unused(draw: Draw) -> Case:
    sources, d0 = _sources(draw, draw.size(), draw.size())
    return sources, d0 + 1


def _routes_transposed(trial: Trial) -> bool:
    x = np.sqrt(np.arange(2, trial.case[1] + 2))
    return is_close(x @ trial.seen.value, x[trial.case[0]])


def _loses_repeats(trial: Trial) -> bool:
    sources, d0 = trial.case
    x = np.sqrt(np.arange(2, d0 + 2))
    z = trial.seen.value @ x
    return is_close(z[z != 0], x[sources][z != 0]) and np.count_nonzero(z) == len(set(sources))


def _shares_rows(trial: Trial) -> bool:
    sources, d0 = trial.case
    return is_close(trial.seen.value, [np.isin(range(d0), sources)] * len(sources))


ROUTING_WEIGHTS = Question(
    "routing_weights",
    "design",
    ["sources", "d0"],
    {
        "": Part(
            [
                Kind("different sizes", lambda draw: _sources(draw, *draw.sizes(2))),
                Kind("every input used once", _rotation, 2),
                Kind("an input used twice", _repeats, 2),
                Kind("the last input unused", _last_unused, 2),
                Kind("many inputs", lambda draw: _sources(draw, 8, draw.size(12, 16)), 1),
                Kind("one unit", lambda draw: _sources(draw, 1, draw.size()), 1),
                Kind("one input", lambda draw: _sources(draw, draw.size(), 1), 1),
            ]
        )
    },
    rule=_routes,
    clues=[
        common.TRANSPOSED_WEIGHTS.always(_routes_transposed),
        ONE_ROW_PER_SOURCE.when(_loses_repeats),
        ROWS_SHARED.when(_shares_rows),
    ],
)
