"""From logits to labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

import fwdlib as fw
from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a07_pytorch_logits.hardware import HARD_WIRED, TOLERANCE
from fwdcourse.questions.networks import network
from fwdlib.arrays import Array

LOGIT_AS_PROBABILITY = Mistake(
    "logit-as-probability",
    "Compares a logit with a probability",
    "Your labels change where the logit itself reaches the threshold, but the threshold is a "
    "probability. They are on different scales: which logit stands for a probability of 0.5?",
    "logits",
)
PROBABILITY_AS_LOGIT = Mistake(
    "probability-as-logit",
    "Compares a probability with 0",
    "Every example comes out as class 1, as happens when a probability is compared with 0. "
    "Zero is the dividing line for logits; a sigmoid is never below it.",
    "logits",
)
SIGMOID_OF_PROBABILITY = Mistake(
    "sigmoid-of-probability",
    "Applies the sigmoid twice before deciding",
    "Your labels are those that two sigmoids in a row would give, which squeeze every example "
    "between 0.5 and 0.73. Check which side of your comparison is a logit and which is a "
    "probability.",
    "logits",
)
TIE_TO_ZERO = Mistake(
    "tie-to-class-0",
    "Gives a tie to class 0",
    "You put an example that is exactly on the threshold in class 0, but it belongs in class 1. "
    "Look at your comparison.",
    "outputs",
)
ROUNDS = Mistake(
    "rounds-probability",
    "Decides at 0.5 only, and gives a tie to class 0",
    "Your labels always change at a probability of 0.5, whatever the threshold, and exactly 0.5 "
    "gives class 0. Rounding does both, and so does a strict comparison with a fixed number.",
    "outputs",
)
IGNORES_THRESHOLD = Mistake(
    "ignores-threshold",
    "Ignores the threshold",
    "Your result is right for a threshold of 0.5, whatever threshold is asked for.",
    "outputs",
)
SQUASHED_THRESHOLD = Mistake(
    "sigmoid-of-threshold",
    "Converts the threshold the wrong way",
    "Your labels change where the logit reaches the sigmoid of the threshold. The threshold is a "
    "probability already, and it takes the inverse of the sigmoid to turn it into a logit.",
    "logits",
)
SHIFTED_THRESHOLD = Mistake(
    "threshold-shifted",
    "Shifts the threshold instead of converting it",
    "Your labels change where the logit reaches threshold - 0.5, or a multiple of that. The "
    "sigmoid is a curve, so this is right only at 0.5. Which logit has the threshold as its "
    "sigmoid?",
    "logits",
)
RETURNS_PROBABILITIES = Mistake(
    "probabilities-for-labels",
    "Returns probabilities for labels",
    "You return the probabilities. A label is 0 or 1, so there is still a decision to make.",
    "outputs",
)
IF_ON_BATCH = Mistake(
    "if-on-batch",
    "Uses if on a batch of probabilities",
    "Your code makes one decision, as `if`, `and` and `or` do, but a batch needs one for each "
    "example. What does a comparison of a whole tensor give you by itself?",
    "outputs",
)
ARGMAX_OF_ONE = Mistake(
    "argmax-of-one",
    "Takes the argmax of a single logit",
    "Every example comes out as class 0. One common cause is an argmax over a single logit, which "
    "is always 0. Another is turning a probability into an integer before comparing it.",
    "outputs",
)
ALL_CLASS_1 = replace(
    common.SINGLE_OUTPUT,
    explanation="Every example comes out as class 1. One common cause is a softmax over a single "
    "logit, which is always 1. Another is comparing a probability with 0, which is the dividing "
    "line for logits.",
)


def _labels(logits: Array, threshold: float = 0.5) -> Array:
    """fwdlib's labels for logits (m, k)."""
    k = logits.shape[1]
    output = network([(np.eye(k), np.zeros(k))], output="sigmoid" if k == 1 else "softmax")
    return output.predict(logits.astype(float), threshold)


def _binary_labels(logits: Array, threshold: float = 0.5) -> Array:
    return _labels(logits[:, None], threshold)


def _around(draw: Draw, centre: float, gaps: list[float], dtype: str = "float32") -> Array:
    """Logits at these distances from `centre` and, unless the draw is simple, a few more."""
    if draw.simple:
        return np.array([round(centre + draw.choice(gaps), 4) for _ in range(2)], dtype)
    others = [draw.choice([-1, 1]) * draw.rng.uniform(0.05, 4) for _ in range(draw.size(0, 5))]
    return np.array(centre + draw.rng.permutation(gaps + others), dtype)


def _like_probabilities(draw: Draw) -> Array:
    return np.array([0.25, *draw.integers(draw.size(1), low=1, high=7) / 8], np.float32)


def _at_half(gaps: list[float], *threshold: float, dtype: str = "float32") -> Callable[..., Case]:
    return lambda draw: (_around(draw, 0, gaps, dtype), *threshold)


def _at_threshold(draw: Draw, low: int, high: int, gaps: list[float]) -> Case:
    threshold = draw.integer(low, high) / 100
    centre = np.log(threshold / (1 - threshold))
    logits = _around(draw, centre, gaps)
    if not draw.simple:  # These tell apart the ways of misreading a threshold.
        logits = np.append(logits, np.array([-centre / 2, 0, 8], logits.dtype))
    return logits, threshold


def _one_at_threshold(draw: Draw) -> Case:
    logits, threshold = _at_threshold(draw, 60, 90, [-0.25, 0.25])
    return logits[:1], threshold


def _label_model(rule: Callable[[Array, Array, float], Array]) -> Callable[..., Array]:
    """A model from `rule(logits, probabilities, threshold)`."""
    return lambda z, threshold=0.5: 1.0 * rule(z, fw.sigmoid(z), threshold)


def _shifted(scale: float, z: Array, threshold: float = 0.5) -> Array:
    return 1.0 * (z >= scale * (threshold - 0.5))


_CLOSE = [-0.25, -0.001, 0.001, 0.25]

PREDICT_BINARY = Question(
    "predict_binary",
    "write",
    ["logits", "threshold"],
    {
        "default": Part(
            [
                Kind("ordinary logits", _at_half([-1, 0.25, 0.5625, 2]), 1),
                Kind("logits near 0", _at_half([*_CLOSE, -1e-4], dtype="float64"), 1),
                Kind("a tie", _at_half([-1, 0, 0, 1]), 1),
                Kind("a tie with 0.5 passed in", _at_half([-1, 0, 1], 0.5), 1),
                Kind("large logits", _at_half([-1000, -100, 100, 1000]), 1),
                Kind("one example", lambda draw: (_around(draw, 0, [-1, 2])[:1],), 1),
                Kind("logits between 0 and 1", lambda draw: (_like_probabilities(draw),), 1),
            ]
        ),
        "threshold": Part(
            [
                Kind("low thresholds", partial(_at_threshold, low=1, high=40, gaps=_CLOSE), 1),
                Kind("high thresholds", partial(_at_threshold, low=60, high=99, gaps=_CLOSE), 1),
                Kind("large logits", partial(_at_threshold, low=60, high=99, gaps=[-990, 990]), 1),
                Kind("0.01", partial(_at_threshold, low=1, high=1, gaps=_CLOSE), 1),
                Kind("0.99", partial(_at_threshold, low=99, high=99, gaps=_CLOSE), 1),
                Kind("one example", _one_at_threshold, 1),
            ]
        ),
    },
    reference=_binary_labels,
    tolerance=TOLERANCE,
    probe="on_tensors",
    clues=[
        LOGIT_AS_PROBABILITY.like(_label_model(lambda z, p, t: z >= t)),
        PROBABILITY_AS_LOGIT.like(_label_model(lambda z, p, t: p >= 0)),
        SIGMOID_OF_PROBABILITY.like(_label_model(lambda z, p, t: fw.sigmoid(p) >= t)),
        TIE_TO_ZERO.like(_label_model(lambda z, p, t: p > t)),
        ROUNDS.like(_label_model(lambda z, p, t: p.round())),
        IGNORES_THRESHOLD.like(lambda z, threshold=0.5: _binary_labels(z)),
        SQUASHED_THRESHOLD.like(_label_model(lambda z, p, t: z >= fw.sigmoid(t))),
        *(SHIFTED_THRESHOLD.like(partial(_shifted, scale)) for scale in (1, 2, 4)),
        RETURNS_PROBABILITIES.like(_label_model(lambda z, p, t: p)),
        IF_ON_BATCH.when(
            lambda trial: (
                trial.raised("Boolean value of Tensor")
                or (len(trial.case[0]) == 1 and type(trial.seen.value) in (int, bool))
            )
        ),
        HARD_WIRED,
    ],
)


def _scored(draw: Draw, logits: Array) -> Case:
    """Labels of which most, but not all, agree with the logits."""
    y = _labels(logits)
    if len(y) > 2:
        y[-1] = (y[-1] + 1) % max(2, logits.shape[1])
    order = draw.rng.permutation(len(y))
    return logits[order].astype(np.float32), y[order]


def _binary(draw: Draw, known: list[float]) -> Case:
    others = draw.array(draw.size(1, 6)) * 2 + 0.75
    return _scored(draw, np.append(known, others + np.sign(others) / 4)[:, None])


def _classes(draw: Draw, m: int, k: int, shift: float = 0) -> Case:
    ranks = np.array([draw.rng.permutation(k) for _ in range(m)])
    # Rows differ in level, so that normalising down the batch changes their order.
    spread = 1 if draw.simple else draw.rng.uniform(0.2, 3, (m, 1))
    return _scored(draw, ranks * spread + draw.array(m, 1) * 3 + shift)


def _share(labels: ArrayLike, y: Array) -> float:
    return float(np.mean(y == labels))


def _if_binary(labels: Callable[[Array], Array]) -> Callable[[Array, Array], float]:
    return lambda z, y: _share(labels(z) if z.shape[1] == 1 else _labels(z), y)


def _if_multiclass(axis: int | None) -> Callable[[Array, Array], float]:
    return lambda z, y: _share(z.argmax(axis) if z.shape[1] > 1 else _labels(z), y)


SHARE_CORRECT = Question(
    "share_correct",
    "repair",
    ["logits", "y"],
    {
        "binary": Part(
            [
                Kind("both classes", partial(_binary, known=[-1, 2]), 2),
                Kind("mostly class 0", partial(_binary, known=[-1, -2, -3, -0.25, 1]), 1),
                Kind("logits near 0", partial(_binary, known=[-0.004, 0.004, 0.25]), 1),
                Kind("a tie", partial(_binary, known=[0, -1]), 1),
                Kind("one example", lambda draw: _scored(draw, -1 - abs(draw.array(1, 1))), 1),
            ]
        ),
        "multiclass": Part(
            [
                Kind("two classes", lambda draw: _classes(draw, draw.size(3, 12), 2), 1),
                Kind(
                    "more classes", lambda draw: _classes(draw, draw.size(7, 12), draw.size(3)), 2
                ),
                Kind("as many examples as classes", lambda d: _classes(d, *[d.size(3, 8)] * 2), 3),
                Kind("negative logits", lambda draw: _classes(draw, draw.size(4), 3, -200), 1),
                Kind("large logits", lambda draw: _classes(draw, draw.size(4), 3, 200), 1),
                Kind("one example", lambda draw: _classes(draw, 1, draw.size(2)), 1),
            ]
        ),
    },
    reference=lambda logits, y: _share(_labels(logits), y),
    tolerance=TOLERANCE,
    probe="on_tensors",
    clues=[
        ALL_CLASS_1.like(_if_binary(lambda z: np.ones(len(z)))),
        ARGMAX_OF_ONE.like(_if_binary(lambda z: np.zeros(len(z)))),
        common.COLUMN_AGAINST_LABELS.like(_if_binary(lambda z: _labels(z)[:, None])),
        LOGIT_AS_PROBABILITY.like(_if_binary(lambda z: z[:, 0] >= 0.5)),
        TIE_TO_ZERO.like(_if_binary(lambda z: 1 - _labels(-z))),
        common.ARGMAX_AXIS.like(_if_multiclass(0)),
        common.ARGMAX_AXIS.like(_if_multiclass(None)),
        common.COUNT_FOR_SHARE.like(lambda z, y: float(np.sum(_labels(z) == y))),
    ],
)
