"""From pixels to labels, and from labels to a score."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question, Trial, Wrong, as_array
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a08_digits.material import INK, of_depths, real_images, trained
from fwdcourse.questions.networks import Pairs, network
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

UNSCALED = Mistake(
    "pixels-unscaled",
    "Feeds raw pixels to the network",
    "Your labels are those of the pixels as they are stored, but the network was trained on scaled "
    "pixels, and its biases suit that scale. If you do scale them, check that the scaled array is "
    "the one that layer 1 reads.",
    "reading",
)
WRONG_SCALE = Mistake(
    "pixels-wrong-scale",
    "Scales the pixels by the wrong number",
    "Your labels are those of pixels on another scale than in training. The divisor is a fixed "
    "number, which does not depend on the range of uint8 or on the images in the batch.",
    "reading",
)
SCALED_IN_INTEGERS = Mistake(
    "pixels-floor-divided",
    "Scales the pixels in integers",
    "Your labels are those of images in which every grey has become 0. Does your scaling keep the "
    "fractions, or does // or an integer dtype cut them off?",
    "reading",
)
COLUMN_BY_COLUMN = Mistake(
    "image-transposed",
    "Flattens an image column by column",
    "Your labels are those of the transposed images, as if the pixels were listed column by "
    "column.",
    "reading",
)
ARGMAX_AXIS = replace(
    common.ARGMAX_AXIS,
    explanation="Your result does not hold one class for each example. Without an axis, argmax "
    "searches the whole array; with one, that axis is the one that disappears.",
)
LOGIT_FOR_LABEL = Mistake(
    "max-for-argmax",
    "Returns the largest logit instead of its class",
    "You return the largest logit of each example. A label says where that logit is.",
    "outputs",
)
NOT_A_SHARE = replace(
    common.COUNT_FOR_SHARE,
    explanation="You find the right matches, but the result should be a share, from 0 to 1.",
)
WRAPS_ROUND = replace(
    common.UINT8_WRAPS,
    explanation="Some of your arithmetic is still done in one byte, which wraps around silently: "
    "in uint8, 0 - 1 is 255 and 16 * 16 is 0. Before which step do you need to convert to a "
    "larger dtype?",
)


def _scaled(images: Array) -> Array:
    return images / INK


def _reading(
    scale: Callable[[Array], Any] = _scaled,
    decide: Callable[[Array], Any] = lambda Z: Z.argmax(1),
    **activations: str,
) -> Callable[[Array, Pairs], Any]:
    def read(images: Array, pairs: Pairs) -> Any:
        return decide(network(pairs, **activations)(scale(images).reshape(len(images), -1)))

    return read


def _pictures(draw: Draw, m: int, *shape: int, darkest: int = INK) -> Array:
    if draw.simple:
        return draw.rng.choice([0, darkest // 2, darkest], (m, *shape)).astype(np.uint8)
    return draw.integers(m, *shape, low=0, high=darkest).astype(np.uint8)


def _classifier(draw: Draw, widths: list[int], m: int = 0, square: bool = False) -> Case:
    """Images, and a network that is undecided about the average one, so that its labels vary."""
    height, width = 2, 2 if square else 1 if draw.simple else widths[0]
    images = _pictures(draw, m or draw.size(2, 3) * (1 if draw.simple else 20), height, width)
    pairs = draw.weights([height * width, *widths[1:]])
    for l, (_, b) in enumerate([] if draw.simple else pairs):
        b -= network(pairs[: l + 1])(images.reshape(len(images), -1) / INK).mean(0)
    # Small, unequal offsets rule out ties, and -9 puts most logits below zero.
    b = pairs[-1][1]
    b += 0.01 * np.arange(len(b)) - 9
    logits = np.sort(network(pairs)(images.reshape(len(images), -1) / INK))
    return images[logits[:, -1] - logits[:, -2] > 1e-3], pairs  # Rounding decides no label.


def _grey_levels(draw: Draw) -> Case:
    """One-pixel images, and a network with a class for each level, which any other scale upsets."""
    levels = np.array([7, 8, 9]) if draw.simple else draw.rng.permutation(INK - 1)
    images = draw.rng.permutation(levels).astype(np.uint8).reshape(-1, 1, 1)
    return images, [(INK * levels[:, None].astype(float), -(levels**2) / 2)]


READ_DIGITS = Question(
    "read_digits",
    "write",
    ["images", "pairs"],
    {
        "": Part(
            [
                *of_depths(_classifier, 2, 1, 3, 6),
                Kind("one image", lambda draw: _classifier(draw, [2, 4, 3], m=1), 1),
                Kind("square images", lambda draw: _classifier(draw, [2, 3], square=True), 1),
                Kind("faint images", _grey_levels, 1),
                Kind(
                    "real digits",
                    lambda draw: (real_images(draw, 60).reshape(-1, 8, 8), trained()),
                    1,
                ),
            ]
        )
    },
    reference=_reading(),
    tolerance=TOLERANCE,
    clues=[
        UNSCALED.like(_reading(lambda images: images)),
        *(WRONG_SCALE.like(_reading(partial(np.multiply, 1 / by))) for by in (15, 17, 255)),
        WRONG_SCALE.like(_reading(lambda images: images / images.max())),
        SCALED_IN_INTEGERS.like(_reading(lambda images: images // INK)),
        common.CASTING_ERROR,
        COLUMN_BY_COLUMN.like(_reading(lambda images: _scaled(images).swapaxes(1, 2))),
        ARGMAX_AXIS.like(_reading(decide=np.argmax)),
        ARGMAX_AXIS.like(_reading(decide=lambda Z: Z.argmax(0))),
        ARGMAX_AXIS.like(_reading(decide=np.argmax, output="softmax")),
        ARGMAX_AXIS.like(_reading(decide=lambda P: P.argmax(0), output="softmax")),
        LOGIT_FOR_LABEL.like(_reading(decide=lambda Z: Z.max(1))),
        common.EXTRA_AXIS.like(_reading(decide=lambda Z: Z.argmax(1)[:, None])),
        common.ACTIVATED_OUTPUT.like(_reading(output="relu")),
        common.Z_PASSED_ON.like(_reading(hidden="identity")),
    ],
)


def _marked(draw: Draw, m: int, right: int, column: bool) -> Case:
    labels = np.resize(draw.rng.permutation(10), m)
    errors = np.where(draw.rng.permutation(m) < right, 0, draw.integers(m, low=1, high=9))
    predicted = (labels + errors) % 10
    return predicted[:, None] if column else predicted, labels


def _adds_up(value: Any, predicted: Array, labels: Array) -> None:
    """The examples that are said to be right, and those that are wrong, make up the batch."""
    share, m = float(as_array(value, ())), len(labels)
    misread = sum(guess != label for guess, label in zip(predicted.flat, labels, strict=True))
    if abs(share * m + misread - m) > TOLERANCE * (1 + abs(share)) * m:
        text = f"With {misread} of {m} misread, the accuracy cannot be {share:g}."
        raise Wrong(text, symptom="wrong-numbers")


def _adds_up_over(divisor: int, trial: Trial) -> bool:
    _adds_up(as_array(trial.seen.value) / divisor, *trial.case)
    return True


LABEL_ACCURACY = Question(
    "label_accuracy",
    "repair",
    ["predicted", "labels"],
    {
        "": Part(
            [
                Kind("a column", lambda draw: _marked(draw, draw.size(4, 30), 3, True), 2),
                Kind("a flat array", lambda draw: _marked(draw, draw.size(4, 30), 3, False), 2),
                Kind("all right", lambda draw: _marked(draw, draw.size(), 99, True), 1),
                Kind("all wrong", lambda draw: _marked(draw, draw.size(3), 0, True), 1),
                Kind("one example", lambda draw: _marked(draw, 1, 1, True), 1),
            ]
        )
    },
    rule=_adds_up,
    tolerance=TOLERANCE,
    clues=[
        common.COLUMN_AGAINST_LABELS.like(lambda predicted, labels: np.mean(predicted == labels)),
        common.COLUMN_AGAINST_LABELS.like(
            lambda predicted, labels: np.mean(predicted == labels[:, None])
        ),
        common.COLUMN_AGAINST_LABELS.like(
            lambda predicted, labels: np.sum(predicted == labels) / len(labels)
        ),
        NOT_A_SHARE.when(lambda trial: _adds_up_over(100, trial)),
        NOT_A_SHARE.when(lambda trial: _adds_up_over(len(trial.case[1]), trial)),
    ],
)


def _contrasting(draw: Draw, m: int, k: int) -> Case:
    """Images and templates that differ both ways, and somewhere by the whole range."""
    d = 2 if draw.simple else draw.size(3, 64)
    images, templates = _pictures(draw, m, d), _pictures(draw, k, d)
    images[0, :2], templates[0, :2] = (INK, 1), (0, 2)
    return images, templates


def _large_images(draw: Draw) -> Case:
    """So many pixels that a distance does not fit in 16 bits."""
    return np.maximum(_pictures(draw, 2, 784), 10), np.zeros((1, 784), np.uint8)


def _distances(images: Array, templates: Array) -> Array:
    """|x - t|^2 is |x|^2 plus an affine layer on x."""
    X, T = images / 1, templates / 1
    layer = network([(-2 * T, np.vecdot(T, T))])
    return np.asarray(layer(X) + np.vecdot(X, X)[:, None])


INK_DISTANCES = Question(
    "ink_distances",
    "repair",
    ["images", "templates"],
    {
        "": Part(
            [
                Kind("different sizes", lambda draw: _contrasting(draw, *draw.sizes(2)), 1),
                Kind("equal sizes", lambda draw: _contrasting(draw, *[draw.size()] * 2), 1),
                Kind("784 pixels", _large_images, 1),
                Kind("one of each", lambda draw: _contrasting(draw, 1, 1), 1),
                Kind("real digits", lambda draw: (real_images(draw, 9), real_images(draw, 9)), 1),
            ]
        )
    },
    reference=_distances,
    tolerance=TOLERANCE,
    clues=[
        WRAPS_ROUND.like(lambda X, T: ((X[:, None] - T) ** 2).sum(2)),
        WRAPS_ROUND.like(lambda X, T: ((X[:, None] - T).astype(int) ** 2).sum(2)),
        WRAPS_ROUND.like(lambda X, T: ((X[:, None] - T).astype(np.int8) ** 2).sum(2)),
    ],
)
