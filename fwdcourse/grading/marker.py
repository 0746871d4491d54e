"""Marks one notebook: repair it, run it in the sandbox, test it from outside."""

import contextlib
import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from fwdcourse.checks.judge import BRIEFLY
from fwdcourse.grading import blame
from fwdcourse.grading.assignment import Assignment, GradedQuestion
from fwdcourse.grading.autograded import GradedWork
from fwdcourse.grading.results import Diagnosis, PartResult, QuestionResult, StudentResult
from fwdcourse.grading.sandbox.process import StudentProcess
from fwdcourse.notebooks import CodeCell, Program, Repaired, Unreadable, cells_of, read_file
from fwdcourse.notebooks.layout import NOT_WORK
from fwdcourse.notebooks.statements import as_python
from fwdcourse.running.attempts import Examined, examine
from fwdcourse.running.blocks import Block
from fwdcourse.running.examiner import Examiner, Outcome, unmarked
from fwdcourse.running.limits import Limits
from fwdcourse.running.printing import cut
from fwdcourse.running.session import Session

LONGEST_SOURCE = 50_000
MOST_OTHER_CELLS = 200


def not_graded(cause: str, faults: Sequence[str] = ()) -> GradedWork:
    return GradedWork(StudentResult("", cause=cause), faults=faults)


def describe_faults(tests: Mapping[str, str]) -> list[str]:
    return [f"{test} cannot be graded, because {why}" for test, why in tests.items()]


@dataclass
class ModelRun:
    """What grading the model answers showed.

    Attributes:
        broken: Why each test that they do not pass is of no use.
        objects: The expressions in tests that gave an object, such as `Dense()`.
    """

    broken: dict[str, str] = field(default_factory=dict)
    objects: set[str] = field(default_factory=set)


class Marker:
    def __init__(self, assignment: Assignment, limits: Limits, server: socket.socket) -> None:
        self.assignment, self._limits, self._server = assignment, limits, server
        self._blocks = assignment.blocks
        self.tests = {block.test: block for block in self._blocks if block.test}

    def run_model(self) -> ModelRun:
        model, program = ModelRun(), self.model_program()

        def allow(label: str) -> bool:
            model.objects.add(label)
            return True

        while True:  # Leaving one test out may break another that leans on it.
            stands = {t: program.stands[t][0] for t in self.tests if t not in model.broken}
            examiner = Examiner(self._usable(model), self.assignment.public, allow)
            with contextlib.closing(self.session(program)) as session:
                tried = examiner.run(session, stands, dict.fromkeys(stands, True))
                found = {b.test: _why_broken(o) for b, o in tried if not o.verdict.passed}
            if session.reached:
                found |= dict.fromkeys(stands, f"a cell that students run {session.reached}")
            if not found:
                return model
            model.broken |= found

    def mark(self, path: Path, model: ModelRun, alone: bool) -> GradedWork:
        """The result has no student's id yet. Raises Overran to ask for another try, `alone`."""
        try:
            work = self.assignment.template.repair(read_file(path))
        except Unreadable as error:
            return not_graded(f"{path.name} {error}.")
        if work.mismatch:
            return not_graded(f"{path.name} {work.mismatch}.")
        usable = [test for test in self.tests if test not in model.broken]
        new_session = partial(self.session, alone=alone)
        found = examine(work, usable, self.examiner(model), new_session, BRIEFLY)
        outcomes = {test: unmarked(self.tests[test], why) for test, why in model.broken.items()}
        outcomes |= {test: self._fair(work, found, test) for test in usable}
        parts = {test: _part(self.tests[test], outcome) for test, outcome in outcomes.items()}
        printed = found.history.printed(work.program)
        questions = [
            _question(question, work.answers.get(question.name, ""), printed, parts)
            for question in self.assignment.questions
        ]
        holds = dict.fromkeys(
            f"{self.tests[test].question}: {outcome.held}" if not found.reached else outcome.held
            for test, outcome in outcomes.items()
            if outcome.held
        )
        others = [cell.source for cell in work.cells if not cell.question and not cell.supplied]
        notes = (*work.notes, *found.notes)
        return GradedWork(
            StudentResult("", questions=tuple(questions), notes=notes, holds=tuple(holds)),
            [source[:LONGEST_SOURCE] for source in others[:MOST_OTHER_CELLS]],
            describe_faults({test: o.fault for test, o in outcomes.items() if o.fault}),
        )

    def _fair(self, work: Repaired, found: Examined, test: str) -> Outcome:
        """No mark is given that may be unearned, or lost through no fault of the student's."""
        outcome, held = found.outcomes[test], ""
        if reached := found.reached or blame.peers_inside(work, test):
            held = (
                f"The work {reached}, which reaches into the checker. Read it, and mark it by hand."
            )
        elif outcome.points is not None and not outcome.verdict.passed:
            held = blame.grader_s_fault(work, test, outcome.verdict.errors, found.history.mishaps)
        return unmarked(self.tests[test], held=held) if held else outcome

    def model_program(self) -> Program:
        """The instructor's own cells, with nothing repaired or left out but the tests."""
        cells: list[CodeCell] = []
        stands = {}
        for cell in cells_of(self.assignment.notebook):
            stands[cell.grade_id] = [len(cells)]
            if cell.kind == "code" and cell.role not in NOT_WORK:
                cells.append(CodeCell(as_python(cell.source)))
        return Program(cells, stands)

    def _usable(self, model: ModelRun) -> list[Block]:
        return [block for block in self._blocks if block.test not in model.broken]

    def examiner(self, model: ModelRun) -> Examiner:
        return Examiner(self._usable(model), self.assignment.public, model.objects.__contains__)

    def session(self, program: Program, alone: bool = True) -> Session:
        start = partial(StudentProcess, self._server, self._limits)
        return Session(start, self._limits, program, alone)


def _why_broken(outcome: Outcome) -> str:
    return outcome.fault or f"the model answer fails it: {outcome.detail or outcome.verdict.text()}"


def _part(block: Block, outcome: Outcome) -> PartResult:
    verdict = outcome.verdict
    part = PartResult(block.test, outcome.points, block.points)
    if outcome.points is None:
        return replace(part, text=verdict.headline)
    if verdict.passed and not verdict.mistake:
        return replace(part, passed=True)
    title = verdict.mistake.title if verdict.mistake else verdict.summary
    key = verdict.mistake.key if verdict.mistake else title
    return replace(
        part,
        passed=verdict.passed,
        text="\n".join(filter(None, [verdict.headline, verdict.scope, verdict.evidence])),
        explanation=f"{verdict.finding} {verdict.explanation}".strip(),
        section=verdict.section,
        mistake=Diagnosis(key, title, verdict.section) if title else None,
    )


def _question(
    question: GradedQuestion, source: str, printed: dict[str, str], tests: dict[str, PartResult]
) -> QuestionResult:
    # As in nbgrader, an answer for marking by hand gets its zero at once if it is blank.
    blank = question.has_answer and not source
    parts = [
        tests.get(name) or PartResult(name, 0.0 if blank else None, most)
        for name, most in question.parts.items()
    ]
    output = cut(printed.get(question.name, ""))
    return QuestionResult(
        question.name, tuple(parts), question.by_hand, source[:LONGEST_SOURCE], output
    )
