"""Marks in nbgrader's gradebook. Grading writes the automatic ones, and never a person's.

nbgrader's own methods commit each cell by itself, and find a submission's marks by scanning the
whole class's. These statements use the same tables, through their indexes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import delete, insert, select, update

from fwdcourse.grading.results import StudentResult

STUDENTS = api.Student.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__
# A formgrader that was started outside the course does not load our plugin to escape names.
NO_MARKUP = str.maketrans("<>", "‹›")


@dataclass(frozen=True)
class StudentRows:
    """What the gradebook has on one student's work. `grades` and `comments` are by cell."""

    student: Any = None
    submission: Any = None
    notebook: Any = None
    grades: dict[str, Any] = field(default_factory=dict)
    comments: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        names = [self.student.first_name, self.student.last_name] if self.student else []
        return " ".join(filter(None, names))

    @property
    def hand_marked(self) -> dict[str, Any]:
        return {
            k: g for k, g in self.grades.items() if g.manual_score is not None or g.extra_credit
        }

    @property
    def anything_by_hand(self) -> bool:
        commented = any(comment.manual_comment for comment in self.comments.values())
        return bool(commented or self.hand_marked or self.submission.extension)


class Marks:
    """The class's marks for one assignment."""

    def __init__(self, gradebook: api.Gradebook, name: str) -> None:
        found = gradebook.find_notebook(name, name)
        self.db = gradebook.db
        self._notebook, self._assignment = found.id, found.assignment_id
        self.due: datetime | None = found.assignment.duedate
        graded = found.grade_cells + found.task_cells
        self.max_points = {cell.name: cell.max_score for cell in graded}
        self._graded = {cell.id: cell.name for cell in graded}
        self._commented = {cell.id: cell.name for cell in found.solution_cells + found.task_cells}

    def everyone(self) -> dict[str, StudentRows]:
        """The rows of all who have a submission."""
        students = {row.id: row for row in self._select(STUDENTS)}
        submissions = self._select(SUBMISSIONS, assignment_id=self._assignment)
        submissions_by_id = {row.id: row for row in submissions}
        found = {}
        for notebook in self._select(NOTEBOOKS, notebook_id=self._notebook):
            submission = submissions_by_id[notebook.assignment_id]
            found[notebook.id] = StudentRows(students[submission.student_id], submission, notebook)
        self._fill(found)
        return {rows.student.id: rows for rows in found.values()}

    def rows(self, student_id: str) -> StudentRows:
        student = self._find(STUDENTS, id=student_id)
        submission = student and self._find(
            SUBMISSIONS, assignment_id=self._assignment, student_id=student_id
        )
        notebook = submission and self._find(
            NOTEBOOKS, notebook_id=self._notebook, assignment_id=submission.id
        )
        rows = StudentRows(student, submission, notebook)
        if notebook:
            self._fill({notebook.id: rows}, notebook_id=notebook.id)
        return rows

    def save(
        self,
        rows: StudentRows,
        result: StudentResult,
        timestamp: datetime | None,
        flags: Mapping[str, bool],
        old_name: str,
    ) -> None:
        """Enter the automatic marks, for the caller to commit.

        `flags` says which marks by hand formgrader must query.
        """
        names = {}
        if result.name and rows.name in ("", old_name.translate(NO_MARKUP)):  # Else, corrected.
            first, _, last = result.name.translate(NO_MARKUP).rpartition(" ")
            names = (
                {"first_name": first, "last_name": last} if f"{first} {last}" != rows.name else {}
            )
        self._put(STUDENTS, rows.student, id=result.id, **names)
        owners = {"assignment_id": self._assignment, "student_id": result.id}
        submission = self._put(SUBMISSIONS, rows.submission, timestamp=timestamp, **owners)
        notebook = self._put(
            NOTEBOOKS, rows.notebook, notebook_id=self._notebook, assignment_id=submission
        )
        auto = {part.grade_id: part.points for q in result.questions for part in q.parts}
        grades = []
        for cell, name in self._graded.items():
            score, grade = auto.get(name), rows.grades.get(name)
            unmarked = score is None and (not grade or grade.manual_score is None)
            values = {"auto_score": score, "needs_manual_grade": unmarked or flags.get(name, False)}
            if grade:
                self._put(GRADES, grade, **values)
            else:
                grades.append({"cell_id": cell, "notebook_id": notebook, **values})
        cells = [cell for cell, name in self._commented.items() if name not in rows.comments]
        comments = [{"cell_id": cell, "notebook_id": notebook} for cell in cells]
        for table, new in (GRADES, grades), (COMMENTS, comments):
            if new:
                self.db.execute(insert(table), new)

    def save_penalties(self, penalties: Mapping[str, float]) -> None:
        """For nbgrader's own tools to read. Ours work them out afresh."""
        query = select(NOTEBOOKS, SUBMISSIONS.c.student_id).filter_by(notebook_id=self._notebook)
        for row in self.db.execute(query.join(SUBMISSIONS)).all():
            self._put(NOTEBOOKS, row, late_submission_penalty=penalties.get(row.student_id) or None)
        self.db.commit()

    def remove(self, rows: StudentRows, uploaded_name: str) -> None:
        """Forget a submission, and its student too if they are known from that upload alone."""
        for table in GRADES, COMMENTS:
            self.db.execute(delete(table).filter_by(notebook_id=rows.notebook.id))
        self.db.execute(delete(NOTEBOOKS).filter_by(id=rows.notebook.id))
        self.db.execute(delete(SUBMISSIONS).filter_by(id=rows.submission.id))
        enrolled = rows.student.email or self._find(SUBMISSIONS, student_id=rows.student.id)
        if uploaded_name and rows.name == uploaded_name.translate(NO_MARKUP) and not enrolled:
            self.db.execute(delete(STUDENTS).filter_by(id=rows.student.id))
        self.db.commit()

    def _select(self, table: Any, **match: str) -> Any:
        return self.db.execute(select(table).filter_by(**match))

    def _find(self, table: Any, **match: str) -> Any:
        return self._select(table, **match).first()

    def _fill(self, found: dict[str, StudentRows], **match: str) -> None:
        for table, cells in (GRADES, self._graded), (COMMENTS, self._commented):
            query = select(table).where(table.c.cell_id.in_(cells)).filter_by(**match)
            for row in self.db.execute(query):
                if rows := found.get(row.notebook_id):
                    (rows.grades if table is GRADES else rows.comments)[cells[row.cell_id]] = row

    def _put(self, table: Any, row: Any, **values: Any) -> str:
        """Add the row, or update it if it differs. Returns its id."""
        if not row:
            return str(self.db.execute(insert(table), values).inserted_primary_key[0])
        if any(getattr(row, column) != value for column, value in values.items()):
            self.db.execute(update(table).filter_by(id=row.id), values)
        return str(row.id)
