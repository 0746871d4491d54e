"""Tries an assignment's tests on its model answers and its bank, before any student meets them."""

import contextlib
import os
from pathlib import Path

from fwdcourse.banks import BANK, Answer, read_bank
from fwdcourse.errors import CourseError
from fwdcourse.grading import sandbox
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.course import Course, nbgrader_settings
from fwdcourse.grading.marker import Marker, ModelRun, describe_faults
from fwdcourse.grading.pool import FAILURES, Pool
from fwdcourse.notebooks import CodeCell, Program
from fwdcourse.notebooks.statements import as_python
from fwdcourse.questions.catalogue import find


def problems(source_notebook: Path) -> list[str]:
    """A message for each test that the model answers fail, and each banked answer misjudged."""
    if not hasattr(os, "fork"):
        return []  # Nothing is graded on Windows, and `grade` makes the same trial itself.
    course = Course(nbgrader_settings())
    assignment = Assignment.read(source_notebook, course.config)
    try:
        bank = read_bank(source_notebook.parent)
    except Exception as error:
        return [f"{BANK} cannot be used: {error!r}"]
    limits = course.limits(isolated=not sandbox.obstacle(course.root))
    with contextlib.closing(Pool(assignment, limits, jobs=2 if bank else 1)) as pool:
        found = describe_faults(pool.model.broken)
        try:
            tries = [pool.submit(_misjudged, pool.model, *item) for item in bank.items()]
            return found + [problem for future in tries for problem in future.result()]
        except FAILURES as error:
            raise CourseError(f"The bank's answers could not be run: {error}") from error


def _misjudged(marker: Marker, model: ModelRun, question: str, answers: list[Answer]) -> list[str]:
    """Put each answer in the model answer's place, and say where the tests misjudge it."""
    tests = [test for test, block in marker.tests.items() if block.question == question]
    if not tests:
        try:
            find(question, marker.assignment.public)  # Then it was dropped, and is no slip.
        except KeyError:
            return [f"The bank has answers to {question}, which has no test."]
    if not tests or model.broken.keys() & tests:
        return []
    parts = {"".join(check[1:2]) for test in tests for check in marker.tests[test].checks}
    whole, found = marker.model_program(), []
    before = whole.cells[: whole.stands[tests[-1]][0]]
    cells = [*before, *(CodeCell(as_python(answer.source)) for answer in answers)]
    with contextlib.closing(marker.session(Program(cells))) as session:
        for position, answer in enumerate(answers, start=len(before) + 1):
            stands = dict.fromkeys(tests, position)
            efforts = dict.fromkeys(tests, 1 if answer.mistake else 0)
            verdicts = [o.verdict for _, o in marker.examiner(model).run(session, stands, efforts)]
            passed = all(verdict.passed for verdict in verdicts)
            named = {verdict.mistake.key for verdict in verdicts if verdict.mistake}
            about = f"The answer “{answer.label}” to {question}"
            if passed and parts and parts <= set(answer.keeps):
                continue  # The only parts that it fails were dropped.
            if passed != answer.is_right:
                how = "wrong, but keeps every point" if passed else "right, but loses points"
                found.append(f"{about} is {how}.")
            elif answer.mistake and answer.mistake not in named:
                found.append(f"{about} is not told of the mistake {answer.mistake}.")
    return found
