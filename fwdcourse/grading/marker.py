"""Marks one notebook: repair it, run it in the sandbox, test it from outside."""

import contextlib
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path

from fwdcourse.grading.assignment import Assignment, Question
from fwdcourse.grading.autograded import Record
from fwdcourse.grading.cells import is_drawing, is_test
from fwdcourse.grading.examiner import Examiner, read_blocks
from fwdcourse.grading.results import PartResult, QuestionResult, StudentResult
from fwdcourse.grading.sandbox.limits import Limits
from fwdcourse.grading.session import Session
from fwdcourse.notebooks import CodeCell, Unreadable, read_file
from fwdcourse.notebooks.probe_output import cut
from fwdcourse.notebooks.statements import split

LONGEST_SOURCE = 50_000
MOST_OTHER_CELLS = 200


def not_graded(cause: str, faults: Sequence[str] = ()) -> Record:
    return Record(StudentResult("", cause=cause), faults=faults)


def describe_faults(tests: Mapping[str, str]) -> list[str]:
    return [f"{test} cannot be graded, because {why}" for test, why in tests.items()]


class Marker:
    def __init__(self, assignment: Assignment, limits: Limits, server: socket.socket) -> None:
        self._assignment, self._limits, self._server = assignment, limits, server
        self._blocks = read_blocks(assignment)

    def broken_tests(self) -> dict[str, str]:
        """Why each test that the model answers do not pass is of no use."""
        cells = [
            "\n".join(statement.source for statement in split(cell.source))
            for cell in self._assignment.notebook.cells
            if cell.cell_type == "code" and not is_test(cell) and not is_drawing(cell)
        ]
        broken: dict[str, str] = {}
        while True:  # Leaving one test out may break another that leans on it.
            with self._session(cells, alone=True) as session:
                examiner = Examiner(session)
                failed = [p for p in examiner.run(self._blocks, broken) if p.passed is False]
            reasons = {p.grade_id: examiner.errors.get(p.grade_id, p.text) for p in failed}
            found = {name: f"the model answer fails it: {why}" for name, why in reasons.items()}
            if not found and not examiner.faults:
                return broken
            broken |= found | examiner.faults

    def mark(self, path: Path, broken: Mapping[str, str], alone: bool) -> Record:
        """The result has no student's id yet. Raises Overran to ask for another try, `alone`."""
        try:
            work = self._assignment.template.repair(read_file(path))
        except Unreadable as error:
            return not_graded(f"{path.name} {error}.")
        if work.mismatch:
            return not_graded(f"{path.name} {work.mismatch}.")
        with self._session([cell.source for cell in work.cells], alone) as session:
            session.start()
            examiner = Examiner(session)
            parts = {part.grade_id: part for part in examiner.run(self._blocks, broken)}
        printed = _printed(work.cells, session.outputs)
        questions = [
            self._question(question, work.answers.get(question.name, ""), printed, parts)
            for question in self._assignment.questions
        ]
        others = [cell.source for cell in work.cells if not cell.question and not cell.supplied]
        notes = (*work.notes, *session.restarts.notes())
        return Record(
            StudentResult("", questions=tuple(questions), notes=notes),
            [source[:LONGEST_SOURCE] for source in others[:MOST_OTHER_CELLS]],
            describe_faults({**broken, **examiner.faults}),
        )

    def _session(self, cells: list[str], alone: bool) -> contextlib.closing[Session]:
        return contextlib.closing(Session(self._server, self._limits, cells, alone))

    def _question(
        self, question: Question, source: str, printed: dict[str, str], tests: dict[str, PartResult]
    ) -> QuestionResult:
        # As in nbgrader, an answer for marking by hand gets its zero at once if it is blank.
        blank = question.has_answer and not source
        parts = [
            tests.get(name) or PartResult(name, 0.0 if blank else None, most)
            for name, most in question.parts.items()
        ]
        output = printed.get(question.name, "")
        return QuestionResult(
            question.name, tuple(parts), question.by_hand, source[:LONGEST_SOURCE], output
        )


def _printed(cells: list[CodeCell], outputs: list[str]) -> dict[str, str]:
    """What each answer's cells printed."""
    printed: dict[str, str] = {}
    for cell, output in zip(cells, outputs, strict=True):
        if cell.question and output:
            printed[cell.question] = f"{cut(printed.get(cell.question, ''))}\n{output}".strip()
    return printed
