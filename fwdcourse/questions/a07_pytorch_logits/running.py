"""Running a model that someone else made."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fwdcourse.checks import (
    Case,
    Draw,
    Kind,
    Mistake,
    Opaque,
    Part,
    Question,
    TensorData,
    Trial,
    Wrong,
    as_array,
    as_integer,
    describe,
    is_close,
    show,
)
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a07_pytorch_logits.hardware import (
    HARD_WIRED,
    TOLERANCE,
    as_report,
    whereabouts,
)
from fwdcourse.questions.networks import network
from fwdlib.arrays import Array

FLOAT64_TOLERANCE = 1e-10
ROUNDING = 8e-6
MIXING = 0.011

EXACT_EQUALITY = replace(
    common.EXACT_COMPARISON,
    explanation="Your test rejects a correct model. A batch adds up its products in a different "
    "order from a single example, so the last digits differ, and by more than you allow. Compare "
    "your tolerance with the task's. Equality has none, and allclose's default is tiny near 0.",
)
DTYPE_MISMATCH = Mistake(
    "dtype-mismatch",
    "Gives the model a batch of another dtype",
    "The batch reaches the model in another dtype than its parameters have. A tensor made from an "
    "array keeps NumPy's dtype, a fixed conversion suits only some models, and to() returns a new "
    "tensor that you have to keep. The parameters can tell you which dtype is needed.",
    "module",
)
FLAT_BATCH = Mistake(
    "flat-batch",
    "Passes a batch of single numbers flat",
    "nn.Linear reads its input's last axis as the features, so it took your m numbers for one "
    "wide example. A batch needs a row for each example, even if the row has one entry.",
    "module",
)
NUMPY_WHILE_TRACKED = Mistake(
    "numpy-while-tracked",
    "Converts an output that tracks gradients",
    "The output is still attached to the computational graph, and NumPy cannot take such a tensor. "
    "Run the model with gradient tracking switched off, or convert what detach() returns.",
    "module",
)
NUMPY_ON_DEVICE = Mistake(
    "numpy-on-device",
    "Converts a tensor that is still on the GPU",
    "NumPy can read only the computer's main memory, and this tensor is still on the GPU. Moving a "
    "tensor returns a new one, and that is the one to convert.",
    "gpu",
)
FLOAT64_ON_MPS = Mistake(
    "float64-on-mps",
    "Moves float64 to an MPS device",
    "Your tensor reaches the device while it is still float64, which Apple's GPUs do not have. Its "
    "dtype has to change no later than its device does.",
    "gpu",
)
MOVES_MODEL = Mistake(
    "moves-model",
    "Moves or converts the caller's model",
    "Unlike a tensor's, a module's to(), cpu() and double() change the module itself, so the "
    "caller gets it back altered. Bring the data to the model instead.",
    "gpu",
)
TENSOR_FOR_ARRAY = Mistake(
    "tensor-for-array",
    "Returns a tensor instead of an array",
    "The caller works in NumPy, so the result has to be converted back.",
    "module",
)
DIFFERENCES_AVERAGED = Mistake(
    "differences-averaged",
    "Lets the right outputs dilute a wrong one",
    "You notice a wrong output among a few, but miss one among many, as a mean of the differences "
    "would. One output that is too far off should be enough.",
    "rounding",
)


def _compared(
    draw: Draw, m: int, k: int, noise: float, row: int | None = None, sign: int = 1
) -> Case:
    """Whole numbers keep real rounding out, so the only differences are the ones chosen here."""
    X, W = draw.integers(m, 2, low=-2, high=2), draw.integers(k, 2, low=-1, high=1)
    X[0], X[-1], W[0] = 0, (2, 1), 1
    errors = noise * draw.rng.choice([-1.0, 1.0], (m, k))
    about = f"batched outputs are off by {noise:g}" if noise else "outputs are identical"
    if row is not None:
        errors[row, -1] = sign * MIXING
        about = f"batched output [{row % m}, {k - 1}] is off by {sign * MIXING}"
    return Opaque(f"a model whose {about}"), X.astype(np.float32), W, errors.astype(np.float32)


def _opposite_errors(draw: Draw) -> Case:
    _, X, W, errors = _compared(draw, draw.size(4, 5), 2, 0)
    errors[1, 0], errors[2, 0] = MIXING, -MIXING
    return Opaque(f"a model with two batched outputs off by {MIXING} and {-MIXING}"), X, W, errors


def _rejects_rounding(trial: Trial) -> bool:
    return bool(trial.expected and trial.case[3].any() and not as_integer(trial.seen.value))


def _close_on_average(limit: float, _: Opaque, X: Array, W: Array, errors: Array) -> bool:
    return bool(np.abs(errors).mean() < limit)


ROWS_AGREE = Question(
    "rows_agree",
    "adapt",
    ["model", "X"],
    {
        "": Part(
            [
                Kind("identical outputs", lambda draw: _compared(draw, draw.size(2, 3), 1, 0), 1),
                Kind("rounding", lambda d: _compared(d, d.size(2, 4), d.size(2, 5), ROUNDING), 1),
                Kind("the first row off", lambda d: _compared(d, d.size(2, 4), 1, 0, 0), 1),
                Kind("the last row off", lambda d: _compared(d, d.size(2, 4), 3, 0, -1, -1), 1),
                Kind("a middle row off", lambda d: _compared(d, d.size(5, 8), 200, 0, 3), 1),
                Kind("the second row off", lambda d: _compared(d, d.size(3, 4), 2, 0, 1, -1), 1),
                Kind("errors that cancel", _opposite_errors, 1),
            ]
        )
    },
    reference=lambda _, X, W, errors: bool(np.abs(errors).max() < MIXING / 2),
    tolerance=TOLERANCE,
    probe="batched_and_single",
    clues=[
        EXACT_EQUALITY.when(_rejects_rounding),
        *(DIFFERENCES_AVERAGED.like(partial(_close_on_average, t)) for t in (1e-4, 1e-3)),
        common.ONE_SIDED.like(lambda _, X, W, errors: bool(errors.max() < MIXING / 2)),
        common.ONE_SIDED.like(lambda _, X, W, errors: bool(errors.min() > -MIXING / 2)),
    ],
)


def _job(
    draw: Draw,
    given: str = "float64",
    dtype: str = "float32",
    device: str = "cpu",
    gpu: str = "",
    m: int = 0,
    widths: tuple[int, ...] = (),
    flat: bool = False,
) -> Case:
    """An array of the `given` dtype, and a model of `dtype` on `device`."""
    sizes = list(widths) or [size + 1 for size in draw.sizes(draw.size(2, 3), low=1)]
    shape = (m or draw.size(2, 5), sizes[0])
    X = draw.integers(*shape, low=0, high=255) if "int" in given else draw.array(*shape)
    setup = {"pairs": draw.weights(sizes), "dtype": dtype, "device": device, "gpu": gpu}
    where = f" {whereabouts(setup)}" if gpu else ""
    model = Opaque(f"a {dtype} {'-'.join(map(str, sizes))} model{where}")
    return model, (X[:, 0] if flat else X).astype(given), setup


def _gives_logits(value: Any, _: Opaque, X: Array, setup: dict[str, Any]) -> None:
    seen = as_report(value, "kept", "unchanged", "trainable", "ran_there")
    result = seen["result"]
    if seen["kept"] is not True:
        raise Wrong("The model's device or dtype is not what it was.", MOVES_MODEL)
    if seen["unchanged"] is not True:
        raise Wrong("Your function changed the model's parameters.", symptom="changed-input")
    if seen["trainable"] is not True:
        raise Wrong("You left the model's gradients switched off.", symptom="module")
    if isinstance(result, TensorData):
        raise Wrong("The result should be a NumPy array, but is a tensor.", TENSOR_FOR_ARRAY)
    if not isinstance(result, np.ndarray):
        found = "a list" if isinstance(result, list) else describe(result)
        raise Wrong(f"The result should be a NumPy array, but is {found}.", symptom="module")
    expected = network(setup["pairs"])(X.reshape(len(X), -1).astype(float))
    as_array(result, expected.shape)
    if not is_close(
        result, expected, TOLERANCE if setup["dtype"] == "float32" else FLOAT64_TOLERANCE
    ):
        text = (
            f"The logits are {show(expected, digits=9)}, but you return {show(result, digits=9)}."
        )
        raise Wrong(text, symptom="wrong-numbers")
    if seen["ran_there"] is not True:
        raise Wrong(f"The model did not run on its own device, {setup['device']}.", symptom="gpu")


def _read_as_one_example(trial: Trial) -> bool:
    m = len(trial.case[1])
    if trial.case[1].ndim > 1:
        return False
    return trial.raised(f"(1x{m} and") or (m == 1 and trial.seen.value["result"].ndim == 1)


def _kind(label: str, **options: Any) -> Kind:
    return Kind(label, partial(_job, **options), 1)


LOGITS_OF = Question(
    "logits_of",
    "adapt",
    ["model", "X"],
    {
        "dtypes": Part(
            [
                _kind("float64 into float32"),
                _kind("float32 into float64", given="float32", dtype="float64", widths=(2, 3)),
                _kind("float64 into float64", dtype="float64", widths=(3, 1)),
                _kind("uint8 pixels", given="uint8", widths=(2, 2)),
                _kind("float16", given="float16", widths=(2, 3, 1)),
                _kind("one example of integers", given="int64", m=1, widths=(3, 2)),
            ]
        ),
        "scalars": Part(
            [
                _kind("a flat batch", given="float32", widths=(1, 3, 2), flat=True),
                _kind("one output", given="float32", widths=(1, 1), flat=True),
                _kind("one number", given="float32", widths=(1, 3), m=1, flat=True),
                _kind("a column", given="float32", widths=(1, 2)),
            ]
        ),
        "devices": Part(
            [
                _kind("no GPU", given="float32", widths=(2, 3)),
                _kind("an unused GPU", given="float32", gpu="cuda", widths=(3, 2)),
                _kind("CUDA", given="float32", device="cuda:0", gpu="cuda"),
                _kind("a second card", given="float32", device="cuda:1", gpu="cuda", widths=(2, 2)),
                _kind("MPS", device="mps:0", gpu="mps", widths=(2, 1)),
            ]
        ),
    },
    rule=_gives_logits,
    tolerance=FLOAT64_TOLERANCE,
    probe="model_on_device",
    clues=[
        DTYPE_MISMATCH.when(lambda trial: trial.raised("same dtype")),
        FLAT_BATCH.when(_read_as_one_example),
        NUMPY_WHILE_TRACKED.when(lambda trial: trial.raised("Tensor that requires grad")),
        NUMPY_ON_DEVICE.when(lambda trial: trial.raised("NumPy cannot read")),
        FLOAT64_ON_MPS.when(lambda trial: trial.raised("cannot hold float64")),
        HARD_WIRED,
    ],
)
