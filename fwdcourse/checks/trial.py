"""One case, what happened on it, and the mistakes that it may point to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from fwdcourse.checks.plain import Case


class Observation(NamedTuple):
    """What the probe saw on one case. Every field is plain data."""

    value: Any = None
    absent: str = ""  # "undefined" or "unanswered", when there was nothing to run
    error: str = ""  # the class of the exception, if one was raised
    message: str = ""
    traceback: str = ""  # the student's own frames
    changed: str = ""  # the name of an argument that the answer changed
    borrowed: str = ""  # a function that the answer may not call, but did
    work: int = 0  # lines of Python run, where the question counts them
    warning: str = ""
    stray: str = ""  # a notebook variable that the answer reads while ignoring an argument


@dataclass(frozen=True)
class Mistake:
    """A known mistake.

    Attributes:
        key: A short, stable name.
        title: A few words for the instructor's report.
        says: What the student did and what to think about, without the answer.
        section: The label, in `fwdcourse.book.SECTIONS`, of the section that explains it.
    """

    key: str
    title: str
    says: str
    section: str

    def like(self, model: Callable[..., Any]) -> "Clue":
        """Recognise an answer that behaves as `model(*case)` does, on every case."""
        return Clue(self, model=model)

    def when(self, sign: Callable[["Trial"], object]) -> "Clue":
        """Recognise an answer for which `sign(trial)` holds on every failing case."""
        return Clue(self, sign=sign)


@dataclass(frozen=True)
class Clue:
    mistake: Mistake
    model: Callable[..., Any] | None = None
    sign: Callable[["Trial"], object] | None = None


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
