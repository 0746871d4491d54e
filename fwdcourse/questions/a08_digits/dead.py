"""Finding the units that a batch never activates, and the image that would."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from fwdcourse.checks import Case, Draw, Kind, Mistake, Part, Question, Trial, Wrong, as_array
from fwdcourse.questions import common_mistakes as common
from fwdcourse.questions.a08_digits.material import INK, of_depths, real_images, trained
from fwdcourse.questions.networks import Pairs, affine, network
from fwdcourse.questions.rounding import TOLERANCE
from fwdlib.arrays import Array

ZERO_IS_ALIVE = replace(
    common.ZERO_IS_ACTIVE,
    explanation="You miss a unit whose largest z is exactly 0. What is that unit's largest "
    "activation?",
)
SOMETIMES_OFF = Mistake(
    "sometimes-off-is-dead",
    "Calls a unit dead if one example switches it off",
    "You list every unit that is off for some example. A healthy ReLU unit is off for many; "
    "what makes one dead?",
    "pruning",
)
EXAMPLES_FOR_UNITS = Mistake(
    "examples-for-units",
    "Reduces over the units instead of the examples",
    "You list the examples that activate no unit. Which axis of A counts the examples, and which "
    "should be left after you have reduced it?",
    "pruning",
)
LIVE_FOR_DEAD = Mistake(
    "live-for-dead",
    "Lists the live units",
    "You list exactly the units that are not dead.",
    "pruning",
)
MASK_FOR_INDICES = Mistake(
    "mask-for-indices",
    "Returns a mask instead of indices",
    "You return True or False for each unit. The task asks for the positions of the True ones.",
    "pruning",
)
FAINT_INK = Mistake(
    "scaled-image-returned",
    "Returns an image that is already scaled",
    "Your pixels are 0 or 1, but an image is divided by 16 before the unit sees it. "
    "What value does a fully inked pixel have before that division?",
    "reading",
)
INK_AGAINST_TEMPLATE = Mistake(
    "ink-on-negative-weights",
    "Puts ink where the weights are negative",
    "Your image has ink on pixels whose weights are negative. What does each of those do to z?",
    "templates",
)
NO_IMAGE_WAKES_IT = Mistake(
    "hopeless-not-noticed",
    "Returns an image for a unit that no image can activate",
    "You return an image where the result should be None. Does your code test that image's z, with "
    "the bias, and with the pixels scaled as the unit sees them? A unit at exactly 0 is not "
    "active.",
    "pruning",
)
FAINT_IS_DEAD = Mistake(
    "faint-is-dead",
    "Calls a barely active unit dead",
    "You list a unit whose activations are tiny but above 0, as a tolerance or np.isclose would. "
    "ReLU gives exactly 0 when it is off, so there is no rounding to allow for.",
    "pruning",
)


def _listing(
    pick: Callable[[Array], Any] = lambda Z: np.flatnonzero(Z.max(0) <= 0),
    hidden: str = "relu",
    last: int | None = -1,
) -> Callable[[Array, Pairs], list[Any]]:
    """`pick(Z)` for each hidden layer."""
    return lambda X, pairs: [pick(Z).tolist() for Z in network(pairs, hidden).trace(X).z[1:last]]


dead_in = _listing()


def _peaking(peaks: list[int] | list[float], draw: Draw, widths: list[int], m: int = 0) -> Case:
    """A network in whose every layer the units' largest z over the batch runs through `peaks`."""
    whole = draw.simple or all(isinstance(peak, int) for peak in peaks)
    numbers = partial(draw.integers, low=-2, high=2) if whole else draw.array
    X = A = numbers(m or draw.size(2, 12), widths[0])
    pairs = []
    for inputs, units in pairwise(widths):
        W = numbers(units, inputs)
        b = draw.rng.permutation(np.resize(peaks, units)) - (A @ W.T).max(0)
        pairs.append((W, b.round(12)))
        A = affine(W, A, b).clip(0)
    return X, pairs


_ORDINARY = partial(_peaking, [-0.5, 2.0, 1.0, -3.0, 0.5])


def _tiny(draw: Draw) -> Case:
    """A first layer so faint that any tolerance takes its live units for dead."""
    X, [(W, b), last] = _ORDINARY(draw, [2, 4, 2])
    return X, [(W * 1e-20, b * 1e-20), last]


def _seldom_active(draw: Draw) -> Case:
    """Unit 0 is active on the last example of a long batch, and on no other."""
    X = draw.array(3 if draw.simple else draw.size(130, 200), 1).clip(-3, 3)
    X[-1] = 5
    return X, [(np.ones((2, 1)), np.array([-4.0, -6.0])), *draw.weights([2, 1])]


DEAD_UNITS = Question(
    "dead_units",
    "write",
    ["X", "pairs"],
    {
        "ordinary": Part(
            [
                *of_depths(_ORDINARY, 3, 2, 4, 6),
                Kind("one example", lambda draw: _ORDINARY(draw, [2, 3, 2], 1), 1),
                Kind("none dead", lambda draw: _peaking([1.0], draw, [2, 3, 2]), 1),
                Kind("all dead", lambda draw: _peaking([-1.0], draw, [2, 3, 2, 2]), 1),
                Kind("active on one example", _seldom_active, 1),
                Kind("real digits", lambda draw: (real_images(draw, 60) / INK, trained()), 1),
            ]
        ),
        "borderline": Part(
            [
                *of_depths(partial(_peaking, [0, 2, -1, 1]), 2, 4),
                Kind("barely active", lambda draw: _peaking([1e-4, -1e-4], draw, [2, 4, 2]), 1),
                Kind("tiny weights", _tiny, 1),
            ]
        ),
    },
    reference=dead_in,
    tolerance=TOLERANCE,
    clues=[
        SOMETIMES_OFF.like(_listing(lambda Z: np.flatnonzero(Z.min(0) <= 0))),
        EXAMPLES_FOR_UNITS.like(_listing(lambda Z: np.flatnonzero(Z.max(1) <= 0))),
        LIVE_FOR_DEAD.like(_listing(lambda Z: np.flatnonzero(Z.max(0) > 0))),
        MASK_FOR_INDICES.like(_listing(lambda Z: Z.max(0) <= 0)),
        ZERO_IS_ALIVE.like(_listing(lambda Z: np.flatnonzero(Z.max(0) < 0))),
        FAINT_IS_DEAD.like(_listing(lambda Z: np.flatnonzero(Z.max(0) <= 1e-8))),
        FAINT_IS_DEAD.like(_listing(lambda Z: np.flatnonzero(Z.max(0) <= 1e-3))),
        common.COUNTS_OUTPUT_LAYER.like(_listing(last=None)),
        common.Z_PASSED_ON.like(_listing(hidden="identity")),
    ],
)


def _reach(w: Array) -> float:
    """The most that scaled pixels can add to z."""
    return float(np.linalg.norm(w, 1) + w.sum()) / 2


def _wakes(value: Any, w: Array, b: float) -> None:
    possible = _reach(w) + b > 0
    if value is None:
        if possible:
            raise Wrong(
                f"Some image does activate this unit: the best one gives z = {_reach(w) + b:.4g}. "
                "In that image, each pixel's term is as large as it can be. Does your code reach "
                "the same z, and if so, what makes it give up?",
                symptom="templates",
            )
        return
    image = as_array(value, w.shape, "The image")
    if not np.isin(image, range(INK + 1)).all():
        raise Wrong(f"Each pixel should be a whole number from 0 to {INK}.", symptom="reading")
    z = w @ image / INK + b
    if not possible:
        raise Wrong(f"Your image gives z = {z:.4g}, and none gives z > 0.", NO_IMAGE_WAKES_IT)
    if z <= 0:
        i = np.argmax(INK * w.clip(0) - w * image)
        text = f"Your image gives z = {z:.4g}, so the unit stays off. Pixel {i} has the weight "
        raise Wrong(f"{text}{w[i]:.4g}. Is {image[i]:g} its best value?", symptom="templates")


def _unit(draw: Draw, pixels: int, best: float, signs: tuple[int, ...] = (1, -1)) -> Case:
    """A unit whose largest possible z is `best`. Eighths and halves are exact in any order."""
    sizes = draw.integers(pixels, low=1, high=3 if draw.simple else 24) / (1 if draw.simple else 8)
    w = sizes * draw.rng.permutation(np.resize(signs, pixels))
    return w, best - _reach(w)


def _faint_unit(draw: Draw) -> Case:
    w, b = _unit(draw, _pixels(draw), 0.0625)
    return w * 2.0**-40, b * 2.0**-40


def _dead_in_training(draw: Draw) -> Case:
    W, b = trained()[0]
    unit = draw.choice(dead_in(real_images(draw, 60) / INK, trained())[0])
    return W[unit], float(b[unit])


def _pixels(draw: Draw) -> int:
    return draw.size(2, 64)


def _image(trial: Trial) -> Array:
    return as_array(trial.seen.value, trial.case[0].shape)


_BARELY = Kind("a unit that can barely wake", lambda draw: _unit(draw, _pixels(draw), 1 / 256), 2)
_FAINT = Kind("tiny weights", _faint_unit, 1)
_PAPER = Kind("only negative weights", lambda draw: _unit(draw, _pixels(draw), 0.0625, (-1,)), 1)

WAKING_IMAGE = Question(
    "waking_image",
    "expose",
    ["w", "b"],
    {
        "possible": Part(
            [
                Kind(
                    "a unit that is hard to wake", lambda draw: _unit(draw, _pixels(draw), 0.0625)
                ),
                _BARELY,
                _PAPER,
                _FAINT,
                Kind("one pixel", lambda draw: _unit(draw, 1, 0.0625), 1),
                Kind("a sleeping unit of the trained network", _dead_in_training, 2),
            ]
        ),
        "hopeless": Part(
            [
                Kind("far out of reach", lambda draw: _unit(draw, _pixels(draw), -500), 1),
                Kind("just out of reach", lambda draw: _unit(draw, _pixels(draw), -0.0625), 2),
                Kind("a best z of exactly 0", lambda draw: _unit(draw, _pixels(draw), 0), 1),
                _BARELY,
                _PAPER,
                _FAINT,
            ]
        ),
    },
    rule=_wakes,
    tolerance=TOLERANCE,
    may_use="fwdlib",
    clues=[
        FAINT_INK.when(lambda trial: _image(trial).max() == 1),
        INK_AGAINST_TEMPLATE.when(
            lambda trial: _image(trial).max() == INK and _image(trial)[trial.case[0] < 0].any()
        ),
    ],
)
