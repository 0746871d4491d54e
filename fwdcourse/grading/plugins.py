"""What nbgrader_config.py plugs into `nbgrader autograde`, `generate_feedback` and `export`."""

import contextlib
import html
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbconvert.preprocessors import Preprocessor
from nbgrader.api import Assignment as GradebookAssignment
from nbgrader.api import Gradebook, Student
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin

from fwdcourse.errors import CourseError
from fwdcourse.grading import autograded
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.course import Course
from fwdcourse.grading.gradebook import Marks
from fwdcourse.grading.pages import feedback_page
from fwdcourse.grading.pool import Pool
from fwdcourse.grading.publishing import copy_timestamp
from fwdcourse.grading.register import register
from fwdcourse.grading.results import Status
from fwdcourse.output import as_csv, write_file

COLUMNS = """
    assignment duedate timestamp student_id last_name first_name email
    raw_score late_submission_penalty score max_score status note
"""


class CourseExporter(Exporter):
    """Takes the place of nbconvert, which would stop at a damaged file before any repair."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self.converter = converter = options["parent"]
        self.course = Course(self.config, converter.coursedir)
        self._assignments: dict[Path, Assignment] = {}
        # nbgrader has no hook around a whole run, and formgrader's server outlives its runs.
        converter.convert_notebooks = self._whole_run()(converter.convert_notebooks)

    @contextlib.contextmanager
    def _whole_run(self) -> Iterator[None]:
        try:
            with contextlib.ExitStack() as self.running:
                self.begin()
                yield
        except CourseError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def begin(self) -> None:
        self.running.enter_context(self.course.locked())
        self.gradebook = self.running.enter_context(self.course.gradebook())

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        name, notebook, student = map(
            resources["nbgrader"].get, ["assignment", "notebook", "student"]
        )
        source = self.course.source(name, notebook)
        if source not in self._assignments:
            self._assignments[source] = Assignment.read(source, self.config)
        text = self.convert(Path(filename), self._assignments[source], name, notebook, student)
        return text, {**resources, "output_extension": self.file_extension}

    def convert(
        self, path: Path, assignment: Assignment, name: str, notebook: str, student: str
    ) -> str:
        raise NotImplementedError


class Autograder(CourseExporter):
    def begin(self) -> None:
        self.file_extension = ".ipynb"
        self._limits = self.course.limits()
        self._pools: dict[tuple[str, str], Pool] = {}
        super().begin()

    def convert(
        self, path: Path, assignment: Assignment, name: str, notebook: str, student: str
    ) -> str:
        if path == self.course.autograded(student, name, notebook):
            return path.read_text("utf-8")  # nbgrader's second pass, over what its first wrote.
        if (name, notebook) not in self._pools:
            register(self.gradebook, name, notebook, assignment)
            pool = self._pools[name, notebook] = Pool(assignment, self._limits)
            self.running.callback(pool.close)
        record = self._pools[name, notebook].mark_alone(path)
        result = replace(record.result, id=student)
        # nbgrader has removed the earlier answers by now, so any of them may have changed.
        changed = [question.name for question in result.questions]
        Marks(self.course, self.gradebook, name, notebook).save(result, None, changed)
        for problem in filter(None, [result.cause, *record.faults]):
            self.log.warning("%s: %s", student, problem)
        return autograded.to_json(replace(record, result=result), assignment)


class Feedback(CourseExporter):
    def begin(self) -> None:
        self.file_extension = ".html"
        # nbgrader would copy in every file from beside the notebook in solutions/.
        self.converter.init_assignment = lambda name, who: copy_timestamp(self.course, who, name)
        super().begin()

    def convert(
        self, path: Path, assignment: Assignment, name: str, notebook: str, student: str
    ) -> str:
        marks = Marks(self.course, self.gradebook, name, notebook)
        result = marks.current(autograded.result(path, student), assignment.questions)
        return feedback_page(notebook, result)


class EscapeNames(Preprocessor):
    """Formgrader puts a student's id and names into its page as they are."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        for key in "student", "first_name", "last_name", "notebook_path":
            resources[key] = html.escape(resources.get(key) or "")
        return nb, resources


class Export(ExportPlugin):  # type: ignore[misc]
    """nbgrader's columns and two more, properly quoted, with no score where there is no mark."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.config, self.parent.coursedir)
        students = [s for s in gradebook.students if _wanted(s.id, self.student)]
        rows: list[list[object]] = [[*COLUMNS.split()]]
        for assignment in gradebook.assignments:
            if _wanted(assignment.name, self.assignment):
                marks = {
                    notebook.name: Marks(course, gradebook, assignment.name, notebook.name)
                    for notebook in assignment.notebooks
                }
                rows += (_row(course, assignment, marks, student) for student in students)
        self.log.info("Exporting grades to %s", self.to or "grades.csv")
        write_file(Path(self.to or "grades.csv"), as_csv(rows))


def _wanted(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)


def _row(
    course: Course, assignment: GradebookAssignment, marks: dict[str, Marks], student: Student
) -> list[object]:
    entries = {name: entry for name in marks if (entry := marks[name].entry(student.id))}
    scores: list[float | None] = [None] * 3
    status, note = Status.GRADED, ""
    if not entries:
        status, note = Status.NOT_GRADED, "No submission is in the gradebook."
    elif unfinished := [name for name, entry in entries.items() if not entry.complete]:
        path = course.autograded(student.id, assignment.name, unfinished[0])
        note = autograded.result(path, student.id).cause
        status = Status.NOT_GRADED if note else Status.NEEDS_MARKING
    else:
        total = sum(entry.total for entry in entries.values())
        penalty = sum(entry.penalty for entry in entries.values())
        scores = [total, float(penalty), max(0.0, total - penalty)]
    timestamp = next((entry.timestamp for entry in entries.values()), None)
    who = [student.id, student.last_name, student.first_name, student.email]
    about = [assignment.name, assignment.duedate, timestamp, *who]
    return [*about, *scores, assignment.max_score, status.value, note]
