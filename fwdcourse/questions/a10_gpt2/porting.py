"""Finding the first layer at which a port differs, and repairing a ported block."""

from dataclasses import replace
from functools import partial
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
    Wrong,
    is_close,
    require_close,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array
from fwdlib.transformer import attention, gelu, layer_norm

Record = dict[str, Array]

NOT_THE_FIRST = Mistake(
    "later-difference",
    "Names a layer after the first that differs",
    "That layer does differ, but so does one that ran before it. Only `theirs` lists the layers "
    "in the order in which they ran.",
    "porting",
)
ROUNDING_AS_BUG = Mistake(
    "rounding-taken-for-bug",
    "Takes a small relative error for a bug",
    "You draw the line between rounding and a bug in the wrong place. The limit is a fraction of "
    "that layer's largest absolute entry, so it grows and shrinks with the layer's numbers. If "
    "yours does, check the fraction, and that only an error above the limit counts.",
    "porting",
)
NAN_PASSES = Mistake(
    "nan-taken-for-agreement",
    "Lets NaN pass as agreement",
    "A layer that holds NaN gets past your test. Both `np.nan > limit` and `np.nan <= limit` are "
    "False, so it matters which one you ask, and np.nanmax skips NaN altogether.",
    "porting",
)
SHAPE_PASSES = Mistake(
    "shapes-not-compared",
    "Compares arrays of different shapes",
    "Your function goes wrong when a layer has the wrong shape, which counts as a difference. "
    "Check that you compare whole shapes, and do so before the numbers, since a subtraction either "
    "broadcasts or raises an error.",
    "shapes",
)
NOT_RECORDED = Mistake(
    "layer-not-recorded",
    "Looks up or reports a layer that the port did not record",
    "Your function looks up or reports a layer that is in `theirs` but not in `ours`. There is "
    "nothing to compare for such a layer, so it does not count as a difference.",
    "porting",
)
ONE_SIGN = replace(common.ONE_SIDED, section="porting")
NAMES = ["wte", "h.2.ln", "h.2.attn", "h.10.ln", "h.10.attn", "ln_f"]


def _records(draw: Draw, fault: str, scale: float = 1.0, skip: bool = False) -> Case:
    """Both records, and what ails each layer that differs. Later ones are worse."""
    names = NAMES[: 3 if draw.simple else None]
    first = draw.integer(0 if fault == "above" else 1, len(names) - 2)
    ours, theirs, faults = {}, {}, {}
    for l, name in enumerate(names):
        right = draw.integers(2, 2 if draw.simple else 4, low=1, high=3) * scale
        right[:, 0] = -10 * scale
        right[1] = right[0]
        theirs[name], ours[name] = right, right.copy()
        ours[name][0, 1] += (0.008 if fault else 0.01) * scale  # The latter is just on the limit.
        if fault and l >= first:
            faults[name] = fault if l == first else "later"
            errors = {"above": 0.012, "below": -0.012, "nan": np.nan, "later": l, "row": 0.0}
            ours[name][1, 1] += errors.get(faults[name], 0.0) * scale
            if faults[name] in ("row", "narrow"):
                ours[name] = ours[name][1:] if fault == "row" else ours[name][:, [0, 1, 1]]
    if skip:
        del ours[names[0]]
    return dict(reversed(ours.items())), theirs, faults


def _missed(trial: Any, *faults: str) -> bool:
    first = next(iter(trial.case[2].values()), "")
    return first in faults and not trial.raised("KeyError")


def _first_fault(ours: Record, theirs: Record, faults: dict[str, str]) -> str | None:
    return next(iter(faults), None)


def _last_fault(ours: Record, theirs: Record, faults: dict[str, str]) -> str | None:
    return next(reversed(faults), None)


def _reports_missing(ignored: str, ours: Record, theirs: Record, faults: dict[str, str]) -> Any:
    """The first layer that is missing, or has any fault but the `ignored` one."""
    return next((n for n in theirs if n not in ours or faults.get(n, ignored) != ignored), None)


def _too_early(trial: Any) -> bool:
    return trial.seen.value in trial.case[0] and trial.seen.value not in trial.case[2]


FIRST_DIFFERENCE = Question(
    "first_difference",
    "expose",
    ["ours", "theirs"],
    {
        "numbers": Part(
            [
                Kind("one entry too high", partial(_records, fault="above"), 2),
                Kind("one entry too low", partial(_records, fault="below"), 2),
                Kind("large outputs", partial(_records, fault="above", scale=1000), 1),
                Kind("small outputs", partial(_records, fault="above", scale=0.001), 1),
                Kind("errors within the limit", partial(_records, fault="", scale=100), 1),
            ]
        ),
        "awkward": Part(
            [
                Kind("NaN", partial(_records, fault="nan"), 1),
                Kind("a shape that broadcasts", partial(_records, fault="row"), 1),
                Kind("a shape that clashes", partial(_records, fault="narrow"), 1),
                Kind("a layer not recorded", partial(_records, fault="later", skip=True), 1),
            ]
        ),
    },
    reference=_first_fault,
    tolerance=TOLERANCE,
    probe="with_both_records",
    clues=[
        NOT_THE_FIRST.like(_last_fault),
        NOT_THE_FIRST.like(lambda ours, theirs, faults: min(faults, default=None)),
        ROUNDING_AS_BUG.when(lambda trial: _too_early(trial) or trial.kind == "small outputs"),
        ONE_SIGN.when(lambda t: _missed(t, "below") and t.seen.value in t.case[2]),
        NAN_PASSES.when(lambda trial: _missed(trial, "nan")),
        SHAPE_PASSES.when(lambda trial: _missed(trial, "row", "narrow")),
        *(NOT_RECORDED.like(partial(_reports_missing, ignored)) for ignored in ("", "nan")),
        NOT_RECORDED.when(lambda t: t.raised("KeyError") and len(t.case[0]) < len(t.case[1])),
    ],
)


def _bug(key: str, title: str, explanation: str) -> Mistake:
    return Mistake(f"port-{key}", title, explanation, "porting")


WRONG_SCALE = _bug(
    "scale",
    "Leaves the port's scores wrongly scaled",
    "The queries, keys and values are right, but the scores are scaled by the wrong number. How "
    "many entries does one head's key have?",
)
SQUARE_LAYER = _bug(
    "square-layer",
    "Leaves the port's square layer transposed",
    "This layer's input is right, but its result is what the transposed weights give. The matrix "
    "is square, so no error warns you. Which way round does GPT-2 store it, and which way round "
    "does your product read it?",
)
NORMALISED_STREAM = _bug(
    "residual",
    "Leaves the port's branch added to the normalised input",
    "The branch's result is right, but it is added to the normalised values. What should the "
    "shortcut carry round the branch?",
)
FIRST_NORM_TWICE = _bug(
    "norm",
    "Leaves the port's second LayerNorm with the first one's parameters",
    "This step's input is right, but its result is what the first LayerNorm's parameters give. "
    "Each LayerNorm has its own.",
)
# Each bug that was planted, under the first step at which it shows.
PLANTED = {
    "heads": WRONG_SCALE,
    "attn.c_proj": SQUARE_LAYER,
    "middle": NORMALISED_STREAM,
    "ln_2": FIRST_NORM_TWICE,
}


def _block(draw: Draw, m: int, heads: int, width: int) -> Case:
    d, w = heads * width, {}
    sizes = {"attn.c_attn": (d, 3 * d), "attn.c_proj": (d, d)}
    for name, shape in (sizes | {"mlp.c_fc": (d, 4 * d), "mlp.c_proj": (4 * d, d)}).items():
        [(W, w[f"{name}.bias"])] = draw.weights(shape)
        w[f"{name}.weight"] = W.T.copy()
    for name in "ln_1", "ln_2":
        w[f"{name}.weight"], w[f"{name}.bias"] = 1 + draw.array(d) / 4, draw.array(d) / 4
    return draw.array(m, d), w, heads


def _steps(A: Array, w: Record, heads: int, bug: str = "") -> Record:
    """The right record, or the one with the bug that first shows at the step `bug`."""

    def dense(A: Array, name: str) -> Array:
        W = w[f"{name}.weight"]
        return fw.Dense(W if name == bug else W.T, w[f"{name}.bias"]).affine(A)

    steps = {"ln_1": layer_norm(A, w["ln_1.weight"], w["ln_1.bias"])}
    steps["attn.c_attn"] = dense(steps["ln_1"], "attn.c_attn")
    Q, K, V = np.hsplit(steps["attn.c_attn"], 3)
    steps["heads"] = attention(Q / heads**0.5 if bug == "heads" else Q, K, V, heads)
    steps["attn.c_proj"] = dense(steps["heads"], "attn.c_proj")
    steps["middle"] = (steps["ln_1"] if bug == "middle" else A) + steps["attn.c_proj"]
    norm = "ln_1" if bug == "ln_2" else "ln_2"
    steps["ln_2"] = layer_norm(steps["middle"], w[f"{norm}.weight"], w[f"{norm}.bias"])
    steps["mlp.c_fc"] = dense(steps["ln_2"], "mlp.c_fc")
    steps["mlp.c_proj"] = dense(gelu(steps["mlp.c_fc"]), "mlp.c_proj")
    return steps | {"output": steps["middle"] + steps["mlp.c_proj"]}


def recording() -> tuple[Array, Record, Record]:
    """An input, the weights of a block with two heads, and what the original recorded."""
    A, w, heads = _block(Draw(0, "recording"), 5, 2, 4)
    return A, w, _steps(A, w, heads)


def _is_rescaled(got: Any, steps: Record, heads: int) -> bool:
    """Whether these heads divide their scores by the root of some other size."""
    Q, K, V = np.hsplit(steps["attn.c_attn"], 3)
    m, d = Q.shape
    sizes = 1, m, heads, d / 2, (d / heads) ** 2
    scaled = (Q * np.sqrt(d / heads / size) for size in sizes)
    return any(is_close(got, attention(queries, K, V, heads), TOLERANCE) for queries in scaled)


def _agrees_up_to(last: str, value: Any, A: Array, w: Record, heads: int) -> None:
    for name, right in _steps(A, w, heads).items():
        if not isinstance(value, dict) or name not in value:
            raise Wrong(f"The result should be a dict that has the step {name!r}.")
        try:
            require_close(value[name], right, TOLERANCE, f"The step {name!r}")
        except Wrong as wrong:
            buggy = _steps(A, w, heads, name if name in PLANTED else "")
            planted = is_close(value[name], buggy[name], TOLERANCE)
            planted |= name == "heads" and _is_rescaled(value[name], buggy, heads)
            text = f"{wrong.text} It is the first that differs, so look at how it is made."
            raise Wrong(text, PLANTED.get(name) if planted else None, "porting") from None
        if name == last:
            return


# Large enough that a failure shows each step by its shape, and not as a wall of numbers.
_BLOCKS = [
    Kind("two heads", lambda draw: _block(draw, draw.size(7, 9), 2, draw.size(4, 5)), 2),
    Kind("three heads", lambda draw: _block(draw, draw.size(9, 11), 3, 2), 1),
]

PORTED_BLOCK = Question(
    "ported_block",
    "repair",
    ["A"],
    {
        part: Part(_BLOCKS, rule=partial(_agrees_up_to, last))
        for part, last in {"attention": "attn.c_proj", "whole": "output"}.items()
    },
    tolerance=TOLERANCE,
)
