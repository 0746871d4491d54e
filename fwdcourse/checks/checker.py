"""`check`, as a test cell calls it: in a notebook, in `fwdcourse check` and in grading."""

from abc import ABC, abstractmethod

from fwdcourse.checks.judge import judge
from fwdcourse.checks.question import Question
from fwdcourse.checks.verdict import CheckFailed, Verdict
from fwdcourse.probing.probe import Ask


class Checker(ABC):
    """A subclass says where the question and the answer are, and who is to be told."""

    explain: bool | int = True  # Or False, or the tries of a shorter search, such as `BRIEFLY`.

    def __call__(self, name: str, part: str | None = None, *, seed: int = 0) -> None:
        """Check one part of the answer `name`, and raise `CheckFailed` unless it passes."""
        question = self.find(name)
        verdict = self.decide(question, part, seed, self.reach(question))
        self.tell(name, part or "", verdict)
        if not verdict.passed:
            raise CheckFailed(verdict) from None

    def decide(self, question: Question, part: str | None, seed: int, ask: Ask) -> Verdict:
        return judge(question, part, seed, ask, self.explain)

    @abstractmethod
    def find(self, name: str) -> Question: ...

    @abstractmethod
    def reach(self, question: Question) -> Ask: ...

    @abstractmethod
    def tell(self, name: str, part: str, verdict: Verdict) -> None: ...
