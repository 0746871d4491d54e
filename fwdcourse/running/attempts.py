"""Gives each test every chance that it had in the student's own kernel.

A test is tried where its check stands, as in Run All. If it fails, it is tried once every cell has
run, and then at any copy of the check. All of that is done first on the repaired notebook and then,
if repair could have made a difference, on the notebook exactly as it was written.
"""

import contextlib
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fwdcourse.errors import CourseError
from fwdcourse.notebooks import Program, Repaired
from fwdcourse.running.blocks import Block, supplies_for
from fwdcourse.running.examiner import Examiner, Outcome
from fwdcourse.running.limits import Limits
from fwdcourse.running.local import LocalProcess
from fwdcourse.running.printing import Output
from fwdcourse.running.session import History, Overran, Session

MOST_COPIES = 3
LIMITS = Limits()


@dataclass
class Examined:
    """`notes` name the statements that were stopped, and `reached` any tampering."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    history: History = field(default_factory=History)
    notes: list[str] = field(default_factory=list)
    reached: str = ""


def examine_here(work: Repaired, blocks: list[Block], public: Path, effort: int = True) -> Examined:
    """Examine on this computer, with no sandbox. The tests see the same files as the answers."""
    supplies = supplies_for(blocks, public)
    tests = [block.test for block in blocks if block.test and block.steps]
    examiner = Examiner(blocks, public, objects=lambda label: True)
    new_session = partial(Session, partial(LocalProcess, supplies), LIMITS)
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        supplies.copy_files(Path(folder))
        stack.enter_context(contextlib.chdir(folder))
        sys.path.append(folder)
        stack.callback(sys.path.remove, folder)
        stack.enter_context(contextlib.redirect_stdout(Output()))
        try:
            return examine(work, tests, examiner, new_session, effort)
        except Overran as error:
            raise CourseError(f"The notebook could not be run. {error}") from None


def examine(
    work: Repaired,
    tests: Collection[str],
    examiner: Examiner,
    new_session: Callable[[Program], Session],
    effort: int = True,
) -> Examined:
    found, best = Examined(), _Best()

    def attempt(session: Session, number: int) -> bool:
        """Try each test that has not passed at its stand of this number, if it has that many."""
        program, failing = session.program, best.failing(tests)
        stands = {
            test: at[number] for test in failing if number < len(at := _stands(program, test))
        }
        wanted = best.to_explain(program, stands)
        efforts = {test: test in wanted and effort for test in stands}
        for block, outcome in examiner.run(session, stands, efforts):
            best.keep(block.test, outcome, block.test in wanted, in_place=number == 0)
        return bool(stands)

    with contextlib.closing(new_session(work.program)) as session:
        for number in count():
            more = attempt(session, number)
            if number == 1:
                if any("fwdcourse" in cell.source for cell in work.cells if not cell.supplied):
                    session.go_to(len(work.cells) + 1)  # Tampering counts wherever it stands.
                found.history = session.history()
            if number and not more:
                break
        found.notes, found.reached = list(session.notes()), session.reached
    if best.failing(tests) and (found.history.mishaps or work.repair_may_matter):
        with contextlib.closing(new_session(work.as_written)) as session:
            for number in count():
                if not attempt(session, number):
                    break
            found.reached = found.reached or session.reached
    found.outcomes = best.outcomes
    return found


class _Best:
    """Each test's best outcome so far or, of its failures, the one that is explained."""

    def __init__(self) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._explained: set[str] = set()

    def failing(self, tests: Collection[str]) -> list[str]:
        return [t for t in tests if not (t in self.outcomes and self.outcomes[t].verdict.passed)]

    def to_explain(self, program: Program, stands: dict[str, int]) -> set[str]:
        """Explaining is slow, so it is done once: on the version that the student ended up with."""
        final = {test for test, stand in stands.items() if not program.answers_after(test, stand)}
        return final - self._explained

    def keep(self, test: str, outcome: Outcome, explained: bool, in_place: bool) -> None:
        old = self.outcomes.get(test)
        if not old or _rank(outcome) > _rank(old) or (explained and not _rank(old)):
            self.outcomes[test] = outcome
        too_early = in_place and any("NameError" in error for error in outcome.verdict.errors)
        if explained and not too_early:
            self._explained.add(test)


def _stands(program: Program, test: str) -> list[int]:
    first, *copies = program.stands.get(test) or [len(program.cells)]
    return [first, len(program.cells) + 1, *copies[-MOST_COPIES:]]


def _rank(outcome: Outcome) -> tuple[Any, ...]:
    """Empty for a plain zero. A mark that is held might yet be a full one."""
    if outcome.verdict.passed:
        return (3,)
    return (2,) if outcome.points is None else (1, outcome.points) if outcome.points else ()
