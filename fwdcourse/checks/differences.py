"""Describes how a result differs from the right one, if it does so in one way on every case."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from fwdcourse.checks.compare import as_array, is_close
from fwdcourse.checks.examination import Examination, draw_tasks
from fwdcourse.checks.message import show
from fwdcourse.checks.trial import Trial
from fwdcourse.probing.plain import Opaque
from fwdlib.arrays import Array

ENOUGH_CASES = 3
_ORDINALS = ("first", "second", "third", "fourth")


class Miss(NamedTuple):
    """A wrong value, or a wrong part of one."""

    got: Any
    due: Any  # None where a rule judges
    accepts: Callable[[Any], object]
    sizes: dict[str, float]  # the numbers that describe the case, by name
    shown: bool = False  # whether it comes from the case that the student sees


def _numbers(value: Any) -> Array:
    return as_array(value, finite=False)


def _same(first: Any, second: Any) -> bool:
    return np.shape(first) == np.shape(second) and np.allclose(first, second, 1e-5, 1e-9)


def _is_rounded(got: Array, due: Array) -> bool:
    return got.shape == due.shape and any(
        np.allclose(got, due.round(n), 1e-7, 0) for n in range(1, 8)
    )


def _is_clipped(got: Array, due: Array) -> bool:
    limits = got.min(), got.max()
    return limits[0] < limits[1] and np.allclose(got, due.clip(*limits), 1e-9, 0)


# A test of the value alone, a title, and what to say of it.
_FORMS: list[tuple[Callable[[Any], object], str, str]] = [
    (
        lambda got: isinstance(got, str),
        "is text",
        "is text. Return the value itself, and leave any formatting to whoever prints it",
    ),
    (
        lambda got: any(f"type {k}" in got.description for k in ("generator", "map", "zip")),
        "is a generator",
        "is a generator, map or zip, which only promises its items. They have to be collected",
    ),
    (
        lambda got: "function" in got.description or "method" in got.description,
        "is a function",
        "is a function, and not the value that calling it would give. Are some brackets missing?",
    ),
    (
        lambda got: got is None,
        "is None on some inputs",
        "is None on this input. Does every path through your code give a value?",
    ),
]
# What would make the value right.
_REPAIRS: list[tuple[Callable[[Any], Any], str, str]] = [
    (
        lambda got: got[0] if isinstance(got, tuple) and len(got) == 1 else None,
        "is wrapped in a tuple",
        "is right, but it is wrapped in a tuple of one item. np.where and np.nonzero return such "
        "a tuple, and so does a stray comma",
    ),
    (
        lambda got: list(zip(got[::2], got[1::2], strict=True)) if len(got) > 1 else None,
        "is not grouped",
        "has the right pieces, but one after another, where the task groups them into pairs",
    ),
    (
        lambda got: list(zip(*got, strict=True)) if isinstance(got[0], list | tuple) else None,
        "is grouped the other way",
        "has the right pieces, but grouped the other way: a list of pairs is not a pair of lists",
    ),
    (lambda got: _numbers(got).T, "is transposed", "has its rows and columns swapped"),
    (
        lambda got: _numbers(got).squeeze(),
        "has an extra axis",
        "has the right numbers, but an extra axis of length 1, or an extra pair of brackets",
    ),
    (lambda got: -_numbers(got), "has the wrong sign", "has the right size but the wrong sign"),
    (
        lambda got: _numbers(got) / 100,
        "is a percentage",
        "is 100 times too large, as a percentage is",
    ),
    (
        lambda got: None if type(got) is tuple else got[::-1],
        "is in reverse order",
        "has the right items in reverse order",
    ),
    (
        lambda got: list(dict.fromkeys(got)),
        "repeats items",
        "has the right items, but lists some of them more than once",
    ),
    (lambda got: got[:-1], "has an extra last item", "is right except for an extra last item"),
    (lambda got: got[1:], "has an extra first item", "is right except for an extra first item"),
    (
        lambda got: got[0] if isinstance(got, tuple) else None,
        "holds more than was asked for",
        "is a tuple, of which the task asks only for the first item",
    ),
    (
        lambda got: got[-1] if isinstance(got, tuple | list) else None,
        "holds more than was asked for",
        "holds several items, of which the task asks only for the last",
    ),
    (
        lambda got: list(got.values()),
        "is a dict",
        "has the right values, but in a dict. Check the form that the task asks for",
    ),
]
# How the value relates to the right one.
_PIECES: list[tuple[Callable[[Any, Any], object], str, str]] = [
    (
        lambda got, due: is_close(got, due[:-1]),
        "lacks its last item",
        "is right, but stops one item short",
    ),
    (
        lambda got, due: is_close(got, due[1:]),
        "lacks its first item",
        "is right, but lacks its first item",
    ),
    (
        lambda got, due: is_close(got, due[0]) or is_close(got, due[:1]),
        "is only the first item",
        "is only the first part of what should be there",
    ),
    (
        lambda got, due: is_close(got, due[-1]) or is_close(got, due[-1:]),
        "is only the last item",
        "is only the last part of what should be there",
    ),
    (
        lambda got, due: is_close(got, list(dict.fromkeys(due))),
        "has no repeats",
        "holds each value only once, but a value that comes twice has to appear twice",
    ),
    (
        lambda got, due: is_close(got, sorted(due)) or is_close(got, sorted(set(due))),
        "is sorted",
        "is sorted, but the items have to keep their order",
    ),
    (
        lambda got, due: 0 < len(got) < len(due) and is_close(got, due[: len(got)]),
        "stops early",
        "is right as far as it goes, but stops too early",
    ),
]
# The same, for arrays of numbers.
_ARRAYS: list[tuple[Callable[[Array, Array], object], str, str]] = [
    (
        lambda got, due: got.ndim < due.ndim and _same(got.ravel(), due.ravel()),
        "has lost an axis",
        "has the right numbers, but has lost an axis. An axis of length 1 must stay, "
        "so look for a squeeze, a flatten or an index that drops it",
    ),
    (
        lambda got, due: got.shape != due.shape and _same(got.ravel(), due.ravel()),
        "has the right numbers in another shape",
        "has the right numbers in another shape",
    ),
    (
        lambda got, due: (
            got.ndim > due.ndim
            and any(_same(f(got, axis), due) for f in (np.sum, np.mean) for axis in (None, 0, -1))
        ),
        "is not added up",
        "has the right terms, but they are still separate, where they should be combined",
    ),
    (
        lambda got, due: (
            got.ndim < due.ndim
            and any(_same(got, f(due, axis)) for f in (np.sum, np.mean) for axis in (None, 0, -1))
        ),
        "is added up too far",
        "adds up or averages entries that should stay separate",
    ),
    (
        lambda got, due: _same(got, 1 - due),
        "is the opposite",
        "is 1 minus the right one. Are you counting the opposite of what the task asks for?",
    ),
    (
        _is_rounded,
        "is rounded",
        "is rounded. Return it in full, even if the example shows few digits",
    ),
    (
        lambda got, due: any(_same(got, f(due)) for f in (np.trunc, np.floor, np.round)),
        "has lost its fractions",
        "has lost its fractions. Look for //, int, round, or an array that holds integers",
    ),
    (
        lambda got, due: _same(got, abs(due)),
        "has lost its sign",
        "is positive where it should be negative",
    ),
    (
        _is_clipped,
        "is clipped",
        "is cut off at a limit, where the right values go beyond it",
    ),
    (
        lambda got, due: got.shape == due.shape and np.allclose(got, due, 1e-3, 1e-4),
        "is slightly off",
        "is close, but not within the tolerance. A small constant added for safety, a clip, "
        "a rounded constant or a less precise dtype can each do that",
    ),
    (lambda got, due: _same(got, due**2), "is squared", "is the square of the right one"),
    (lambda got, due: _same(got**2, due), "is a root", "is the square root of the right one"),
    (lambda got, due: _same(got, 1 / due), "is upside down", "is one over the right one"),
    (
        lambda got, due: any(_same(got, due.cumsum(axis)) for axis in (0, -1)),
        "is a running total",
        "holds running totals of the right values. What carries over from one to the next?",
    ),
    (
        lambda got, due: _same(np.sort(got, None), np.sort(due, None)) and got.shape == due.shape,
        "has its entries in the wrong places",
        "has the right numbers and the right shape, but the numbers are in the wrong places",
    ),
]
# What can still be said when the values are wrong as well.
_OUTLINES: list[tuple[Callable[[Any, Any], object], str, str]] = [
    (
        lambda got, due: type(got) is tuple is not type(due) and len(got) == 1,
        "is wrapped in a tuple",
        "is a tuple of one item. np.where and np.nonzero return such a tuple, and so does a "
        "stray comma",
    ),
    (
        lambda got, due: _numbers(got).ndim == 0 < _numbers(due).ndim,
        "is one number",
        "is one number, but the task asks for a separate value for each item. Look for a sum, "
        "a mean or another step that combines them",
    ),
    (
        lambda got, due: _numbers(got).shape == due.shape[::-1] != due.shape,
        "has its axes swapped",
        "has its axes the other way round. Check what its rows should count",
    ),
    (
        lambda got, due: type(due) is list and len(got) == len(due) + 1,
        "has one item too many",
        "has one item too many. Look for one that does not belong, such as the first or the last",
    ),
    (
        lambda got, due: type(due) is list and len(got) == len(due) - 1,
        "has one item too few",
        "has one item too few. Look for one that gets skipped, such as the first or the last",
    ),
]


def find(examination: Examination, trials: Sequence[Trial], shown: Trial) -> tuple[str, str] | None:
    """A title and a sentence."""
    names, misses = examination.question.parameters, []
    for trial in trials:
        if trial.wrong and not trial.seen.error and not trial.wrong.mistake:
            accepts = partial(_accepts, examination, trial)
            about = _sizes(names, trial), trial is shown
            misses.append(Miss(trial.seen.value, trial.expected, accepts, *about))
    # None may be one of the task's own answers, and under a rule there is no telling.
    allows_none = any(trial.expected is None for trial in trials)
    if not misses or (allows_none and misses[0].got is None):
        return None
    if _is_swapped(examination, trials):
        return "The result has its items in another order", (
            "Your result has the right items, but not in the order that the task asks for."
        )
    # Where the answer is a constant, how far off it is would give it away.
    for part, title, text in _differences(misses, "", numbers=bool(names)):
        sentence = f"{part or 'Your result'} {text}{'.' * (text[-1] != '?')}"
        return f"{'Part of the' if part else 'The'} result {title}", sentence
    return None


def _is_swapped(examination: Examination, trials: Sequence[Trial]) -> bool:
    """One part may read only one item of a tuple, so an order has to suit every part."""
    question, first = examination.question, trials[0].seen.value
    if not isinstance(first, tuple) or len(first) > len(_ORDINALS):
        return False
    tasks = [task for part in question.parts for task in draw_tasks(question, part, 0)[:3]]
    tasks += [examination.task_of(trial) for trial in trials if trial.wrong][:3]
    values = [seen.value for seen in examination.observe(tasks)]
    for order in list(permutations(range(len(first))))[1:]:
        with suppress(Exception):
            for task, value in zip(tasks, values, strict=True):
                examination.require_right(task, tuple(value[n] for n in order))
            return True
    return False


def _differences(misses: list[Miss], part: str, numbers: bool) -> Iterator[tuple[str, ...]]:
    def always(test: Callable[[Miss], object]) -> bool:
        with suppress(Exception):  # A test that cannot read a value does not apply to it.
            return all(map(test, misses))
        return False

    for form, *words in _FORMS:
        if always(lambda miss: form(miss.got) and not isinstance(miss.due, str)):  # noqa: B023
            yield part, *words
    if not numbers or Opaque.within([miss.got for miss in misses]):
        return
    # True and False differ by 1, as they do in many other ways.
    if not always(lambda miss: isinstance(miss.due, bool | np.bool_)):
        for repair, *words in _REPAIRS:
            if always(lambda miss: (new := repair(miss.got)) is not None and miss.accepts(new)):  # noqa: B023
                yield part, *words
        # One or two values are often 1 out by chance, and a rule may accept a part so moved.
        if len({show(miss.got) for miss in misses}) >= ENOUGH_CASES and not part:
            for step, size in (-1, "large"), (1, "small"):
                if always(lambda miss: miss.accepts(_numbers(miss.got) + step)):  # noqa: B023
                    yield part, f"is one too {size}", f"is too {size} by exactly 1"
        for relation, *words in _PIECES:
            if always(lambda miss: len(miss.due) > 1 and relation(miss.got, miss.due)):  # noqa: B023
                yield part, *words
        if always(
            lambda m: type(m.due) is not tuple and _numbers(m.due).size * _numbers(m.got).size
        ):
            for relation, *words in _ARRAYS:
                if always(lambda miss: relation(_numbers(miss.got), _numbers(miss.due))):  # noqa: B023
                    yield part, *words
            with suppress(Exception):
                yield from ((part, *words) for words in _scales(misses))
    with suppress(TypeError, ValueError, LookupError):
        yield from _within(misses, part)
    for relation, *words in _OUTLINES:
        if always(lambda miss: miss.due is not None and relation(miss.got, miss.due)):  # noqa: B023
            yield part, *words


def _within(misses: list[Miss], part: str) -> Iterator[tuple[str, ...]]:
    """Differences in one item of a tuple, or in each item of a list."""
    first = misses[0]
    if first.due is None and isinstance(first.got, dict):  # A probe's record of the call.
        inner = [m._replace(got=m.got["result"], accepts=partial(_with_result, m)) for m in misses]
        yield from _differences(inner, part, True)
    if first.due is None and isinstance(first.got, tuple):
        for n in range(len(first.got)):
            inner = [m._replace(got=m.got[n], accepts=partial(_with_item, m, n)) for m in misses]
            yield from _differences(inner, _name(inner, part, n), True)
    if not isinstance(first.due, list | tuple) or any(len(m.got) != len(m.due) for m in misses):
        return
    with suppress(TypeError):
        lengths = [([*map(len, miss.got)], [*map(len, miss.due)]) for miss in misses]
        if type(first.due) is tuple and all(got != due == got[::-1] for got, due in lengths):
            text = (
                "has its parts in another order than the task asks for, to judge by their lengths"
            )
            yield part, "has its items in another order", text
    wrong = [
        (n, miss._replace(got=got, due=due, accepts=partial(is_close, expected=due)))
        for miss in misses
        for n, (got, due) in enumerate(zip(miss.got, miss.due, strict=True))
        if not is_close(got, due, 1e-5)
    ]
    if isinstance(first.due, list):
        if wrong and not np.isscalar(wrong[0][1].due):
            inner = [miss for _, miss in wrong]
            yield from _differences(inner, _name(inner, part, None), True)
        return
    places = sorted({n for n, _ in wrong})
    for place in places:
        inner = [miss for n, miss in wrong if n == place]
        yield from _differences(inner, _name(inner, part, place), True)
    if len(places) == 1 < len(first.due) and not part:
        yield _name(inner, part, place), "is wrong", "is wrong, and the rest is right"


def _name(misses: list[Miss], outer: str, place: int | None) -> str:
    """A part of the result, by its place where that is easily said, or else by its value."""
    if not outer and place is not None:
        return f"The {_ORDINALS[place]} part of your result"
    value = next((show(miss.got) for miss in misses if miss.shown), "")
    return f"In your result, {value}" if 0 < len(value) <= 30 else "One part of your result"


def _scales(misses: list[Miss]) -> Iterator[tuple[str, str]]:
    """A factor or an offset that is the same on every case, or is one of each case's sizes."""
    pairs = [(_numbers(miss.got), _numbers(miss.due)) for miss in misses]
    if (
        any(g.shape != d.shape for g, d in pairs)
        or len({d.tobytes() for _, d in pairs}) < ENOUGH_CASES
    ):
        return
    for title, up, down, gaps in (
        ("factor", "too large by a factor of", "too small by a factor of", _ratios),
        ("amount", "too large by", "too small by", lambda first, second: (first - second).ravel()),
    ):
        for words, order in (up, 1), (down, -1):
            found = [gaps(*pair[::order]) for pair in pairs]
            gap = found[0][0]
            if np.inf > gap > (title == "factor") and all(
                np.allclose(f, gap, 1e-5, 0) for f in found
            ):
                yield f"is off by a constant {title}", f"is {words} {gap:.4g}"
            for name in misses[0].sizes:
                sizes = (miss.sizes.get(name, np.nan) for miss in misses)
                if all(np.allclose(f, size, 1e-5, 0) for f, size in zip(found, sizes, strict=True)):
                    yield (
                        "is off by one of the input's sizes",
                        f"is {words} {name}".replace("factor of", "factor equal to"),
                    )


def _ratios(first: Array, second: Array) -> Array:
    return np.extract((first != 0) | (second != 0), first / second)


def _sizes(names: Sequence[str], trial: Trial) -> dict[str, float]:
    sizes: dict[str, float] = {}
    for name, value in zip(names, trial.case, strict=False):
        if type(value) in (int, float):
            sizes[f"`{name}`"] = value
        elif isinstance(value, list) or getattr(value, "ndim", 0) == 1:
            sizes[f"the length of {name}"] = len(value)
        elif isinstance(value, np.ndarray) and value.ndim == 2:
            sizes[f"the number of rows of {name}"] = value.shape[0]
            sizes[f"the number of columns of {name}"] = value.shape[1]
    return sizes


def _accepts(examination: Examination, trial: Trial, value: Any) -> bool:
    examination.require_right(examination.task_of(trial), value)
    return True


def _with_result(miss: Miss, result: Any) -> object:
    return miss.accepts(miss.got | {"result": result})


def _with_item(miss: Miss, n: int, item: Any) -> object:
    return miss.accepts((*miss.got[:n], item, *miss.got[n + 1 :]))
