"""Runs an assignment's test cells once through, against one student's session."""

import contextlib
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from hashlib import sha256
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from fwdcourse import questions
from fwdcourse.checks.checker import Checker
from fwdcourse.checks.judge import CannotJudge, first_request, judge, long_loop
from fwdcourse.checks.question import Question
from fwdcourse.checks.verdict import CheckFailed, Verdict
from fwdcourse.probing.probe import Ask
from fwdcourse.questions.catalogue import find
from fwdcourse.running import wire
from fwdcourse.running.blocks import Block, Step
from fwdcourse.running.guard import Ignored
from fwdcourse.running.limits import OWN_SHARE, SHORT_SHARE
from fwdcourse.running.printing import describe
from fwdcourse.running.remote import Fault, Namespace, ObjectRule, StudentError
from fwdcourse.running.session import Abandoned, Session, Stalled, Stopped

# The passes that this process has given, by question, part, seed and the digest of the report.
_PASSED: dict[tuple[Question, str | None, int, bytes], Verdict] = {}


@dataclass(frozen=True)
class Outcome:
    """How one test went. `points` is None if there is a `fault`, or the mark is `held`.

    Attributes:
        fault: Why the test itself cannot be used.
        held: Why this answer cannot be marked here, and what would mend that.
        detail: For the instructor alone, since it may quote a hidden test.
    """

    points: float | None
    verdict: Verdict
    fault: str = ""
    held: str = ""
    detail: str = ""


def unmarked(block: Block, fault: str = "", held: str = "") -> Outcome:
    headline = f"{_title(block)}: this part could not be marked automatically."
    return Outcome(None, Verdict(False, headline, finding=held), fault, held)


class Examiner(Checker):
    """The `check` that the tests call. `stopped` has the questions that hung or crashed."""

    def __init__(self, blocks: list[Block], public: Path | None, objects: ObjectRule) -> None:
        self._blocks, self._public, self._objects = blocks, public, objects
        self._verdicts: list[Verdict] = []
        self.stopped: set[str] = set()

    def run(
        self, session: Session, stands: Mapping[str, int], efforts: Mapping[str, int]
    ) -> Iterator[tuple[Block, Outcome]]:
        """Try each test in `stands` at its position, explaining a failure with its effort."""
        self._session, self._namespace = session, Namespace(session, self._objects)
        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, self._expire)
        remaining = set(stands)
        for block in self._blocks:
            if not remaining:
                return
            steps = iter(block.steps)
            session.share = SHORT_SHARE if block.question in self.stopped else 1
            if block.test in stands:
                remaining.remove(block.test)
                session.go_to(stands[block.test])
                self.explain = efforts[block.test]
                yield block, self._test(block, steps)
                # A later test may use what this one defines below the line that failed.
                self._attempt(step for step in steps if step.statement.binds)
            else:
                self._attempt(step for step in steps if _prepares(step, block))
                self._namespace.answer(block.answer_names)

    def find(self, name: str) -> Question:
        return find(name, self._public)

    def reach(self, question: Question) -> Ask:
        return lambda *request: _unpacked(self._probe(wire.pack((question.instructions, *request))))

    def decide(self, question: Question, part: str | None, seed: int, ask: Ask) -> Verdict:
        """Many right answers give the same report, to the byte, and it need only be judged once."""
        report = self._probe(_packed_first_request(question, part, seed))
        key = question, part, seed, sha256(report).digest()
        verdict = _PASSED.get(key) or judge(
            question, part, seed, ask, self.explain, _unpacked(report)
        )
        if verdict.passed:
            _PASSED[key] = verdict
        return verdict

    def tell(self, name: str, part: str, verdict: Verdict) -> None:
        self._verdicts.append(verdict)

    def __call__(self, name: str, part: str | None = None, *, seed: int = 0) -> None:
        try:
            super().__call__(name, part, seed=seed)
        except (CheckFailed, CannotJudge):
            raise
        except Stopped as stop:
            if self.explain and not isinstance(stop, Stalled):
                question, self._session.share = self.find(name), SHORT_SHARE
                with contextlib.suppress(Stopped):
                    self._loop = long_loop(question, part, seed, self.reach(question))
            raise
        except Exception as error:
            raise Fault(f"its check raised {describe(error)}") from error

    def _probe(self, request: bytes) -> bytes:
        if not isinstance(reply := self._session.ask("probe", request), bytes):
            raise CannotJudge("The probe sent something unexpected.")
        return reply

    def _attempt(self, steps: Iterable[Step]) -> None:
        """A supplied cell may try out an answer, and fail with it."""
        for step in steps:
            with contextlib.suppress(Exception, SystemExit, Stopped, Fault):
                self._execute(step)

    def _test(self, block: Block, steps: Iterator[Step]) -> Outcome:
        not_yet = partial(Verdict, False, f"{_title(block)}: not yet")
        self._verdicts.clear()
        self._loop = ""
        try:
            if not block.steps:
                raise Fault("it tests nothing")
            for step in steps:
                value = self._execute(step)
            earned = _credit(value, block.points)
        except Fault as fault:
            return unmarked(block, fault=str(fault))
        except CannotJudge as error:
            return unmarked(block, held=f"{error} It has to be marked by hand.")
        except CheckFailed as failure:
            return Outcome(0.0, failure.verdict)
        except Stopped as stop:
            self.stopped.add(block.question)
            return Outcome(0.0, not_yet(evidence=self._loop, finding=f"Your answer {stop}."))
        except (Abandoned, KeyboardInterrupt):
            raise
        except BaseException as error:  # pytest.raises, for one, fails with no mere Exception.
            detail = f"`{step}` raised {describe(error)}"
            return Outcome(0.0, _explain(block, step, error), detail=detail)
        if earned < block.points:
            return Outcome(earned, not_yet(finding=f"The test gave {earned:g} of its points."))
        passed = [*self._verdicts, Verdict(True, f"{_title(block)}: passed.")]
        return Outcome(earned, next((v for v in passed if v.mistake), passed[0]))

    def _execute(self, step: Step) -> Any:
        if step.code is None:
            raise Fault(f"`{step}` is not valid Python")
        if self._namespace.get("check", questions.check) is questions.check:
            self._namespace["check"] = self
        if self._namespace.get("begin") is questions.begin:
            self._namespace["begin"] = Ignored()
        _set_cpu_timer(OWN_SHARE * self._session.limits.seconds)
        try:
            return eval(step.code, self._namespace)
        finally:
            _set_cpu_timer(0)

    def _expire(self, *_: object) -> None:
        seconds = OWN_SHARE * self._session.limits.seconds
        raise Fault(f"it computed for more than {seconds:g} s itself")


@lru_cache(maxsize=256)
def _packed_first_request(question: Question, part: str | None, seed: int) -> bytes:
    return wire.pack((question.instructions, *first_request(question, part, seed)))


def _unpacked(reply: bytes) -> Any:
    try:
        return wire.unpack(reply)
    except wire.Malformed as error:
        raise Stopped(f"sent the grader {error}") from error


def _prepares(step: Step, block: Block) -> bool:
    """A test that is not being tried may still set things up for a later one."""
    return not (block.test and (step.statement.checked or step.statement.is_assert))


def _title(block: Block) -> str:
    return block.test.removeprefix("test_")


def _credit(value: Any, most: float) -> float:
    """A test's last expression: as in nbgrader a number is partial credit, but False is none."""
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        value = value.numpy(force=True)
    if isinstance(value, np.ndarray):
        value = value.all() if value.dtype == bool else value[()]
    if isinstance(value, bool | np.bool_):
        return most if value else 0.0
    if not isinstance(value, Real):
        return most
    if not 0 <= float(value) <= most:
        raise Fault(f"it ends in {value}, which is not a mark from 0 to {most:g}")
    return float(value)


def _explain(block: Block, step: Step, error: BaseException) -> Verdict:
    """In a hidden test, any message may give the inputs or the answer away, so it is kept back."""
    theirs = isinstance(error, StudentError)
    if theirs and isinstance(error, NotImplementedError):
        return Verdict(False, f"{block.question or _title(block)}: not answered yet.")
    errors = (error.args[0],) if theirs else ()
    not_yet = partial(Verdict, False, f"{_title(block)}: not yet", errors=errors)
    if step.hidden:
        kind = f" Your code raised {type(error).__name__}." if theirs else ""
        return not_yet(finding=f"A hidden test failed.{kind}")
    said = f"Your code raised {error.args[0]}" if theirs else describe(error)
    return not_yet(evidence=f"This test failed:\n{step}\n{said}")


def _set_cpu_timer(seconds: float) -> None:
    if sys.platform != "win32":  # Nothing is graded there, and a student can press Ctrl+C.
        signal.setitimer(signal.ITIMER_PROF, seconds)
