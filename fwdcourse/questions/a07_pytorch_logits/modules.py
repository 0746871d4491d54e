"""Building an `nn.Module`, judged by what it holds and computes, and never by its names."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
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
    describe,
    is_close,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a07_pytorch_logits.hardware import HARD_WIRED, TOLERANCE
from fwdcourse.questions.networks import Pairs, network
from fwdlib.arrays import Array

EXAMPLES = 12

PLAIN_LIST = Mistake(
    "layers-in-plain-list",
    "Keeps layers in a plain list",
    "Your module runs, but PyTorch cannot see all of its layers, so it could not train, save or "
    "move them. It finds those that are assigned to self, directly or in one of its own "
    "containers, and does not look inside a Python list or dict.",
    "module",
)
SHARED_LAYER = Mistake(
    "shared-layer",
    "Uses one layer in several places",
    "Your module has the same layer object at several depths, so they share their weights. "
    "Multiplying a list does that, and so does reusing a layer made before a loop. Each needs "
    "creating separately.",
    "module",
)
BUILT_IN_FORWARD = Mistake(
    "layer-built-in-forward",
    "Builds a layer inside forward",
    "Your module gives another output each time for the same input. The usual cause is a layer "
    "that is made anew, with random weights, on every call. Which method runs once, and which on "
    "every call?",
    "module",
)
LAZY_LAYERS = Mistake(
    "lazy-layers",
    "Returns a module whose parameters do not exist yet",
    "A lazy layer gets its weights only when it first sees an input, so nobody can count or load "
    "them before that. You already know how many inputs each layer has.",
    "module",
)
NO_FORWARD = Mistake(
    "module-without-forward",
    "Returns a module that has no forward method",
    "Something that has no forward method is being called. An nn.ModuleList has none: it only "
    "stores its layers, whereas an nn.Sequential also calls them in order. If the error names your "
    "own class, check the spelling and the indentation of its forward.",
    "module",
)
NOT_THE_MODULE = Mistake(
    "not-the-module",
    "Returns something other than the module",
    "The caller needs the module itself, ready to call: not its class, a list of its layers, "
    "its output or a wrapper around it.",
    "module",
)
NO_BIASES = Mistake(
    "module-without-biases",
    "Builds layers without biases",
    "Your module has the weights and nothing else. Every unit also needs a bias.",
    "module",
)
PROBABILITIES_OUT = Mistake(
    "module-returns-probabilities",
    "Returns probabilities instead of logits",
    "Your module ends in a sigmoid or a softmax. It should stop at the last z, because the losses "
    "that take logits would apply that function a second time.",
    "logits",
)


def require_built(value: Any, due: str) -> None:
    """A probe reports under "instead" what it got, if that was not the module it needed."""
    if value is None or (isinstance(value, dict) and "instead" in value):
        found = describe(value and value["instead"])
        raise Wrong(f"The result should be {due}, but is {found}.", NOT_THE_MODULE)


def _case(draw: Draw, widths: list[int]) -> Case:
    # These never appear in a message, so they need not be simple. Rows differ in size.
    X = draw.rng.normal(size=(EXAMPLES, widths[0])) * np.geomspace(8, 0.5, EXAMPLES)[:, None]
    return widths, X.astype(np.float32), draw.rng.normal(0.1, 0.7, 211).astype(np.float32)


def _of_depth(draw: Draw, low: int, high: int) -> Case:
    return _case(draw, draw.sizes(draw.size(low, high) + 1, low=3))


def _readings(values: list[Array], widths: list[int]) -> Iterator[Pairs]:
    """The ways to read parameters, given in order of use, as layers of these widths."""
    matrices, vectors = [v for v in values if v.ndim == 2], [v for v in values if v.ndim == 1]
    shapes = [(units, inputs) for inputs, units in pairwise(widths)]
    for weights, biases in (matrices, vectors), (values[::2], values[1::2]):
        if [b.size for b in biases] == widths[1:]:
            for Ws in weights, [W.T for W in weights]:
                if [W.shape for W in Ws] == shapes:
                    yield [(W, b.ravel()) for W, b in zip(Ws, biases, strict=True)]


def _seen(value: Any) -> dict[str, Any]:
    require_built(value, "an nn.Module")
    if "dtype" in as_record(value):
        text = f"The parameters should be float32, but one is {describe(value['dtype'])}."
        raise Wrong(text, symptom="module")
    facts = "registered", "lazy", "unregistered", "rebuilt", "reused"
    seen = as_record(value, *facts, "values", "output", "single")
    if seen["rebuilt"] is True:
        raise Wrong("Two calls of your module used different parameters.", BUILT_IN_FORWARD)
    return seen


def _holds_its_parameters(value: Any, widths: list[int], X: Array, _: Array) -> None:
    seen, cost = _seen(value), fw.cost(widths)
    if seen["lazy"] is True:
        raise Wrong("Your module's parameters() are still uninitialised.", LAZY_LAYERS)
    count = as_integer(seen["registered"])
    if count == cost.parameters:
        if seen["unregistered"] is True:
            raise Wrong("Your module uses parameters that parameters() leaves out.", PLAIN_LIST)
        return _require_layers(seen, widths)
    text = f"Your module's parameters() hold {count} numbers, and should hold {cost.parameters}."
    mistake = PLAIN_LIST if seen["unregistered"] is True else _cause(seen, widths)
    raise Wrong(text, mistake, "module")


def _cause(seen: dict[str, Any], widths: list[int]) -> Mistake | None:
    sizes = [np.size(v) for v in _values(seen)]
    if sizes == [inputs * units for inputs, units in pairwise(widths)]:
        return NO_BIASES
    return SHARED_LAYER if seen["reused"] is True and len(sizes) < 2 * len(widths[1:]) else None


def _values(seen: dict[str, Any]) -> list[Array]:
    return [as_array(v) for v in as_items(seen["values"])]


def _require_layers(seen: dict[str, Any], widths: list[int]) -> None:
    if not any(_readings(_values(seen), widths)):
        shapes = ", ".join(str(v.shape) for v in _values(seen)[:16]) or "none at all"
        text = (
            "Each layer should use a weight matrix and a bias vector of its own. "
            f"The parameters that your module uses are: {shapes}."
        )
        raise Wrong(text, _cause(seen, widths), "module")


def _computes_logits(value: Any, widths: list[int], X: Array, _: Array) -> None:
    seen = _seen(value)
    _require_layers(seen, widths)
    as_array(seen["output"], (len(X), widths[-1]), f"The output for a batch of shape {X.shape}")
    as_array(seen["single"], (1, widths[-1]), "The output for a batch of one", finite=False)
    if not _computes(seen, widths, X):
        text = "Your module's output is not the last z of a ReLU network with its parameters."
        raise Wrong(f"{text} {_about_relus(seen, widths, X)}", symptom="module")


def _about_relus(seen: dict[str, Any], widths: list[int], X: Array) -> str:
    """Which ReLUs are missing or needless, if that is all."""
    pairs, output = next(_readings(_values(seen), widths)), as_array(seen["output"])
    versions: list[tuple[list[str], Array]] = [([], X)]
    for l, (W, b) in enumerate(pairs, start=1):
        zs = [(faults, A @ W.T + b) for faults, A in versions]
        plain, rectified = (
            ([], ["a ReLU after the last layer"])
            if l == len(pairs)
            else ([f"no ReLU after layer {l}"], [])
        )
        versions = [(faults + plain, Z) for faults, Z in zs]
        versions += [(faults + rectified, fw.relu(Z)) for faults, Z in zs]
    if fitting := [faults for faults, Z in versions if is_close(output, Z, TOLERANCE)]:
        fewest = min(fitting, key=len)
        return f"It is what they give with {', '.join(fewest)}."
    return (
        "No choice of where the ReLUs go gives it, so your module does something else too, such as "
        "dropout, a softmax or another activation function. It should hold only layers and ReLUs."
    )


def _computes(seen: dict[str, Any], widths: list[int], X: Array, **activations: str) -> bool:
    return any(
        is_close(seen["output"], network(pairs, **activations)(X), TOLERANCE)
        for pairs in _readings(_values(seen), widths)
    )


def _acts_as(trial: Trial, **activations: str) -> bool:
    widths, X, _ = trial.case
    return _computes(trial.seen.value, widths, X, **activations)


_KINDS = [
    Kind("one layer", partial(_of_depth, low=1, high=1), 1),
    Kind("equal widths", lambda draw: _case(draw, [draw.size(4, 7)] * 4), 1),
]

MAKE_MLP = Question(
    "make_mlp",
    "write",
    ["widths"],
    {
        "parameters": Part(
            [*_KINDS, Kind("four or five layers", partial(_of_depth, low=4, high=5), 1)],
            rule=_holds_its_parameters,
        ),
        "logits": Part(
            [
                *_KINDS,
                Kind("widths of 1", lambda draw: _case(draw, [1, draw.size(3, 8), 1]), 1),
                Kind("six layers", partial(_of_depth, low=6, high=6), 1),
            ],
            rule=_computes_logits,
        ),
    },
    tolerance=TOLERANCE,
    probe="built_module",
    clues=[
        common.ACTIVATED_OUTPUT.always(partial(_acts_as, output="relu")),
        common.Z_PASSED_ON.always(partial(_acts_as, hidden="identity")),
        PROBABILITIES_OUT.when(
            lambda trial: _acts_as(trial, output="sigmoid") or _acts_as(trial, output="softmax")
        ),
        NO_FORWARD.when(lambda trial: trial.raised('missing the required "forward"')),
        HARD_WIRED,
    ],
)
