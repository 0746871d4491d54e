"""Putting chosen numbers into PyTorch's layers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fwdlib as fw
from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    Opaque,
    Part,
    Question,
    Wrong,
    as_array,
    as_items,
    as_record,
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a07_pytorch_logits.hardware import HARD_WIRED, TOLERANCE
from fwdcourse.questions.a07_pytorch_logits.labels import IGNORES_THRESHOLD
from fwdcourse.questions.a07_pytorch_logits.modules import require_built
from fwdlib.arrays import Array

BOUNDARY_TOLERANCE = 1e-3
UNLOADED = -0.25  # What the probe puts in every parameter before an answer loads a model.

WEIGHT_LAYOUT = Mistake(
    "linear-weight-layout",
    "Takes Linear.weight to be (in, out)",
    "Each kernel ends up in the model the same way round as it came, but nn.Linear keeps a row "
    "for each unit, as the book does. A square kernel fits either way, and assigning a parameter "
    "checks no shape at all.",
    "module",
)
FLOAT64_PARAMETERS = Mistake(
    "float64-parameters",
    "Leaves float64 parameters in a float32 model",
    "NumPy's float64 came along with the numbers, so the model now refuses a float32 batch. "
    "Replacing a parameter takes the new tensor's dtype; copying into it keeps the old one.",
    "module",
)
NOTHING_LOADED = Mistake(
    "nothing-loaded",
    "Leaves the model as it was",
    "The model that was passed in has not changed. Giving a new value to a loop variable, to an "
    "entry of state_dict() or to a new model does not reach its parameters.",
    "module",
)
BIASES_NOT_LOADED = Mistake(
    "biases-not-loaded",
    "Loads the weights but not the biases",
    "The weights arrive, but the model still has its old biases.",
    "module",
)
WRITES_TO_TRACKED = Mistake(
    "writes-to-tracked-parameter",
    "Writes to a parameter while gradients are tracked",
    "PyTorch refuses to overwrite a parameter while it is tracking gradients. "
    "Switch gradient tracking off for those lines.",
    "module",
)
CLASSES_SWAPPED = Mistake(
    "classes-swapped",
    "Swaps the two classes",
    "Your boundary is in the right place, but your logit is positive on the side of class 0.",
    "outputs",
)
ONE_ROW_KEPT = Mistake(
    "one-logit-kept",
    "Keeps one of the two logits",
    "You kept class 1's weights and dropped class 0's. Softmax depends on both logits: "
    "adding the same number to both changes nothing. So what about them matters?",
    "logits",
)
NO_BOUNDARY = Mistake(
    "no-boundary",
    "Builds a layer whose weights are all 0",
    "With every weight at 0 there is no boundary, and every input gets the same class.",
    "boundaries",
)
THRESHOLD_MIRRORED = Mistake(
    "threshold-mirrored",
    "Moves the boundary the wrong way",
    "Your boundary lies where the probability is 1 - threshold. "
    "Should a higher threshold make class 1 easier or harder to reach?",
    "logits",
)


def _kernels(draw: Draw, widths: list[int]) -> Case:
    arrays = [array for W, b in draw.weights(widths) for array in (W.T.copy(), b + 3)]
    return Opaque(f"a {'-'.join(map(str, widths))} model"), arrays


def _stored(arrays: list[Array], store: Callable[[Array], Array]) -> dict[str, Any]:
    return {"parameters": [store(array) for array in arrays], "float32": True}


def _copied_as_it_is(array: Array) -> Array:
    if array.shape != array.shape[::-1]:
        raise ValueError("copy_ and load_state_dict refuse another shape")
    return array


def _holds_kernels(value: Any, _: Opaque, arrays: list[Array]) -> None:
    seen = as_record(value, "parameters", "float32")
    parameters = as_items(seen["parameters"], len(arrays), "The model's list of parameters")
    for index, (parameter, array) in enumerate(zip(parameters, arrays, strict=True)):
        what = f"Afterwards, layer {index // 2 + 1}'s {'bias' if index % 2 else 'weight'}"
        # Read in column order, a loaded parameter has the entries of its array in row order.
        entries = as_array(parameter, array.shape[::-1], what).ravel("F")
        if not is_close(entries, array.ravel(), TOLERANCE):
            raise Wrong(f"{what} is {show(parameter)}, which is not right.", symptom="module")
    if seen["float32"] is not True:
        raise Wrong("Afterwards, not every parameter is float32.", FLOAT64_PARAMETERS)


LOAD_KERNELS = Question(
    "load_kernels",
    "adapt",
    ["model", "arrays"],
    {
        "": Part(
            [
                Kind(
                    "one layer", lambda draw: _kernels(draw, [draw.size(), 7 - 3 * draw.simple]), 1
                ),
                Kind("two layers", lambda draw: _kernels(draw, draw.sizes(3)), 1),
                Kind("six layers", lambda draw: _kernels(draw, draw.sizes(7)), 1),
                Kind("equal widths", lambda d: _kernels(d, [d.size()] * d.size(2, 4)), 1),
                Kind("widths of 1", lambda draw: _kernels(draw, [1, draw.size(), 1]), 1),
            ]
        )
    },
    rule=_holds_kernels,
    tolerance=TOLERANCE,
    probe="loaded_model",
    clues=[
        WEIGHT_LAYOUT.like(lambda _, arrays: _stored(arrays, np.copy)),
        WEIGHT_LAYOUT.like(lambda _, arrays: _stored(arrays, np.copy) | {"float32": False}),
        WEIGHT_LAYOUT.like(lambda _, arrays: _stored(arrays, _copied_as_it_is)),
        common.RESHAPE_FOR_TRANSPOSE.like(
            lambda _, arrays: _stored(arrays, lambda a: a.reshape(a.shape[::-1]))
        ),
        NOTHING_LOADED.like(lambda _, arrays: _stored(arrays, lambda a: 0 * a.T + UNLOADED)),
        BIASES_NOT_LOADED.when(
            lambda trial: (
                trial.wrong
                and "layer 1's bias" in trial.wrong.text
                and (as_array(trial.seen.value["parameters"][1]) == UNLOADED).all()
            )
        ),
        WRITES_TO_TRACKED.when(lambda trial: trial.raised("leaf Variable that requires grad")),
    ],
)


def _two_logits(draw: Draw, low: int, high: int, d: int = 0) -> Case:
    W, b = draw.array(2, d or draw.size(2, 7)), draw.array(2)
    # Both rows matter, and the two classes differ in their weights and in their biases.
    W[0, 0], b[0] = draw.choice([-1, 1]), draw.choice([-1, 1])
    W[1, 0], b[1] = draw.choice([-2, 3]), draw.choice([-2, 3])
    return {"weight": W, "bias": b}, draw.integer(low, high) / 100


def _decides_alike(value: Any, layer: dict[str, Array], threshold: float) -> None:
    """On the new boundary the old probability is the threshold, and beyond it, higher."""
    require_built(value, "an nn.Linear")
    old, d = fw.Dense(layer["weight"], layer["bias"]), layer["weight"].shape[1]
    what = f"Your layer's output for a batch of shape {(d + 1, d)}"
    logits = as_array(as_record(value, "logits")["logits"], (d + 1, 1), what)[:, 0]
    w, b = logits[1:] - logits[0], logits[0]
    if not w.any():
        raise Wrong("Your layer gives every input the same logit.", NO_BOUNDARY)
    points = np.eye(d + 1)[:, 1:]
    points -= np.outer(logits, w) / (w @ w)
    beyond = points[0] + w / np.linalg.norm(w)
    *on_boundary, further = fw.softmax(old.affine(np.vstack([points, beyond])))[:, 1]
    p = np.array(on_boundary)
    found = f"Your layer has weight {show(w[None])} and bias {show([b])}."
    worst = int(np.argmax(np.abs(p - threshold)))
    if not abs(p[worst] - threshold) <= BOUNDARY_TOLERANCE:
        mistake, cause = None, ""
        if is_close(w, layer["weight"][1], 1e-5):
            mistake = ONE_ROW_KEPT
        elif further > p[0] and np.allclose(p, 0.5, atol=1e-4):
            mistake = IGNORES_THRESHOLD
        elif further > p[0] and np.allclose(p, 1 - threshold, atol=1e-4):
            mistake = THRESHOLD_MIRRORED
        elif is_close(w, np.diff(layer["weight"], axis=0)[0], 1e-5):
            cause = " Your weight will do, so look at what goes into the bias."
        elif np.ptp(p) > BOUNDARY_TOLERANCE:
            cause = " Your weight tilts the boundary, which no bias can mend."
        raise Wrong(
            f"{found} Its logit is 0 at x = {show(points[worst].round(6))}, where the old layer "
            f"gives class 1 a probability of {p[worst]:.4g}, and not {threshold:g}.{cause}",
            mistake,
            "logits",
        )
    if not further > p[0]:
        raise Wrong(
            f"{found} Its logit is positive at x = {show(beyond.round(6))}, where the old layer "
            f"gives class 1 a probability of only {further:.4g}.",
            CLASSES_SWAPPED,
        )


BINARY_HEAD = Question(
    "binary_head",
    "design",
    ["layer", "threshold"],
    {
        "even": Part(
            [
                Kind("several inputs", partial(_two_logits, low=50, high=50), 2),
                Kind("one input", partial(_two_logits, low=50, high=50, d=1), 1),
            ]
        ),
        "threshold": Part(
            [
                Kind("low thresholds", partial(_two_logits, low=5, high=40), 1),
                Kind("high thresholds", partial(_two_logits, low=60, high=95), 1),
                Kind("one input", partial(_two_logits, low=60, high=95, d=1), 1),
            ]
        ),
    },
    rule=_decides_alike,
    tolerance=BOUNDARY_TOLERANCE,
    probe="new_head",
    clues=[HARD_WIRED],
)
