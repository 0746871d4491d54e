"""One case, what happened on it, and the mistakes that it may point to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fwdcourse.book import Citation
from fwdcourse.probing.plain import Case, TensorData
from fwdcourse.probing.records import Observation
from fwdlib.arrays import Array


@dataclass(frozen=True)
class Mistake:
    """A known mistake.

    Attributes:
        key: A short, stable name.
        title: A few words for the instructor's report.
        explanation: What the student did and what to think about, without the answer.
        section: Where to read about it: the label of a page of the book, or a `Reading`.
    """

    key: str
    title: str
    explanation: str
    section: Citation = ""

    def like(self, model: Callable[..., Any]) -> "Clue":
        """Recognise an answer that behaves as `model(*case)` does, on every case."""
        return Clue(self, model=model)

    def when(self, sign: Callable[["Trial"], object]) -> "Clue":
        """Recognise an answer for which `sign(trial)` holds on every failing case."""
        return Clue(self, sign=sign)

    def always(self, sign: Callable[["Trial"], object]) -> "Clue":
        """The same, for a sign that must hold on the passing cases too, as a model does."""
        return Clue(self, sign=sign, on_passes=True)


@dataclass(frozen=True)
class Clue:
    mistake: Mistake
    model: Callable[..., Any] | None = None
    sign: Callable[["Trial"], object] | None = None
    on_passes: bool = False


class Wrong(Exception):
    """What is wrong with a value, in a sentence for the student.

    Args:
        mistake: The known mistake, where the value itself gives it away.
        symptom: The label of the troubleshooting section to suggest otherwise.
    """

    def __init__(self, text: str, mistake: Mistake | None = None, symptom: str = "") -> None:
        super().__init__(text)
        self.text, self.mistake, self.symptom = text, mistake, symptom


class Trial(NamedTuple):
    kind: str
    case: Case
    expected: Any  # None where a rule judges
    seen: Observation
    wrong: Wrong | None

    def raised(self, text: str) -> bool:
        """Whether the answer raised an error whose class or message contains `text`."""
        return bool(self.seen.error) and text in f"{self.seen.error}: {self.seen.message}"


def simplest(trials: Iterable[Trial]) -> Trial:
    return min(trials, key=complexity)


def complexity(trial: Trial) -> tuple[int, int, float]:
    """How hard a case is to read: its fractions, then its count of numbers, then their size."""
    numbers = numbers_in(trial.case)
    fractions = sum(bool(np.any(numbers != numbers.round(places))) for places in (1, 2, 4))
    fractions += bool(np.any((numbers != 0) & (np.abs(numbers) < 1e-6)))
    return fractions, numbers.size, float(np.abs(numbers).sum())


def numbers_in(value: Any) -> Array:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return np.concatenate([np.zeros(0), *map(numbers_in, items)])
    value = value.array if isinstance(value, TensorData) else value
    is_numeric = isinstance(value, int | float | np.ndarray | np.generic)
    return np.ravel(value).astype(float) if is_numeric else np.zeros(0)
