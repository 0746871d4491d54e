"""The outcome of a check, as data that the notebook, the terminal and the pages each lay out."""

from dataclasses import dataclass
from textwrap import fill
from typing import Literal

from fwdcourse import book
from fwdcourse.checks.trial import Mistake

WIDTH = 88

ExplanationKind = Literal["mistake", "error", "place"]


@dataclass(frozen=True)
class Verdict:
    """Every text but `evidence` is prose, which may be wrapped to any width.

    Attributes:
        headline: The question, and how it went.
        scope: Which kinds of case fail.
        evidence: A failing case, in aligned lines.
        finding: What is wrong on that case, where the evidence does not speak for itself.
        explanation: What the student did and what to think about, or the advice on a pass.
        section: Where to read more.
        mistake: The known mistake behind the explanation.
        kind: Whether a failure's explanation names a mistake or describes a difference, explains
            an error, or points to a place in the code. It is None if there is no explanation.
        summary: A title for the explanation, the same for all who made the same slip.
        errors: Each distinct "Class: message" that the answer raised.
    """

    passed: bool
    headline: str
    scope: str = ""
    evidence: str = ""
    finding: str = ""
    explanation: str = ""
    section: book.Citation = ""
    mistake: Mistake | None = None
    kind: ExplanationKind | None = None
    summary: str = ""
    errors: tuple[str, ...] = ()

    def text(self, width: int = WIDTH) -> str:
        see = f"See {book.title(self.section)}." if self.section else ""
        before = [fill(prose, width) for prose in (self.headline, self.scope)]
        after = [fill(prose, width) for prose in (self.finding, self.explanation, see)]
        return "\n".join(filter(None, [*before, self.evidence, *after]))

    def __str__(self) -> str:
        return f"{self.text()}\n{book.link(self.section)}".rstrip()


class CheckFailed(AssertionError):
    """A check did not pass."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of the checker's frames."""
        return str(self).splitlines()
