"""`fwdcourse grade`: from a download to marks, feedback and a report."""

import contextlib
import hashlib
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from fwdcourse.errors import CourseError
from fwdcourse.grading import autograded
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.autograded import Record
from fwdcourse.grading.course import Course
from fwdcourse.grading.gradebook import Marks, class_results, summary
from fwdcourse.grading.intake import Submission, collect
from fwdcourse.grading.marker import not_graded
from fwdcourse.grading.outputs import write_file, write_outputs
from fwdcourse.grading.pool import POPULAR_MODULES, Pool
from fwdcourse.grading.register import register
from fwdcourse.grading.results import ClassResult, Status
from fwdcourse.grading.sandbox.limits import Limits

SMALL_CLASS = 10
MOST_LISTED = 5


def grade(
    name: str, source: Path | None, *, sandbox: bool | None = None, jobs: int | None = None
) -> int:
    """Grade the class in the current folder. Returns 1 if a test or the grader was at fault."""
    course = Course.here()
    assignment = Assignment.read(course.source(name), course.config)
    limits = course.limits(sandbox)
    with course.locked():
        submitted = course.root / course.directory.submitted_directory
        intake = collect(submitted, name, assignment.template, source)
        excluded = course.directory.student_id_exclude.split(",")
        submissions = [s for s in intake.submissions if s.student_id not in excluded]
        if not submissions:
            raise CourseError(
                f"Nothing has been handed in: there is no {submitted.name}/STUDENT/{name}/. "
                f"To grade a platform's download, run `fwdcourse grade {name} ZIP_OR_FOLDER`."
            )
        results = summary(name, assignment)
        results.notices.extend([*intake.notes, *map(str, intake.unused)])
        for submission in submissions:
            unused = [file for file in submission.unused if str(file) != submission.cause]
            results.notices.extend(f"{submission.student_id}: {file}" for file in unused)
        if not limits.isolated:
            results.notices.append("The students' code ran without isolation.")
        with course.gradebook() as gradebook:
            register(gradebook, name, name, assignment)
            run = Run(course, name, assignment, limits, Marks(course, gradebook, name, name))
            unchanged = run.mark(submissions, jobs or _cores())
            results.faults.extend(run.faults())
            students = class_results(course, run.marks, name, assignment)
            write_outputs(course, results, students, {s.student_id: s.prefix for s in submissions})
    print(_summary(results, unchanged, os.path.relpath(course.reports(name))))
    return 1 if results.faults else 0


class Run:
    """Each student is saved when done, so a run that is killed loses only the work in hand."""

    def __init__(
        self, course: Course, name: str, assignment: Assignment, limits: Limits, marks: Marks
    ) -> None:
        self._course, self._name, self._assignment = course, name, assignment
        self._limits, self.marks = limits, marks
        self._faults: dict[str, list[str]] = defaultdict(list)

    def mark(self, submissions: list[Submission], jobs: int) -> int:
        """Returns how many submissions needed no regrading."""
        due: dict[str, tuple[Submission, str]] = {}
        notebooks: dict[str, Path] = {}
        unchanged = 0
        for submission in submissions:
            if submission.notebook is None:
                self._save(submission, not_graded(submission.cause or ""), "")
                continue
            digest = self._digest(submission, submission.notebook)
            old = autograded.read(self._path(submission))
            if old and old.digest == digest:
                # The gradebook may be a new one, or the time or the due date may have changed.
                self.marks.save(old.result, submission.timestamp)
                unchanged += 1
            else:
                due[submission.student_id] = submission, digest
                notebooks[submission.student_id] = submission.notebook
        if due:
            preload = POPULAR_MODULES if len(due) > SMALL_CLASS else ()
            pool = Pool(self._assignment, self._limits, min(jobs, len(due)), preload)
            with contextlib.closing(pool):
                for student, record in _progress(pool.mark_all(notebooks), len(due)):
                    submission, digest = due[student]
                    self._save(submission, record, digest)
        return unchanged

    def faults(self) -> list[str]:
        return [f"{fault} ({_some(students)})" for fault, students in self._faults.items()]

    def _digest(self, submission: Submission, notebook: Path) -> str:
        about = self._assignment.digest, self._limits, submission.name, submission.late
        with notebook.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(ascii((about, submission.notes)).encode())
        return digest.hexdigest()

    def _path(self, submission: Submission) -> Path:
        return self._course.autograded(submission.student_id, self._name)

    def _save(self, submission: Submission, record: Record, digest: str) -> None:
        result = replace(
            record.result,
            id=submission.student_id,
            name=submission.name,
            notes=(*submission.notes, *record.result.notes),
            late=bool(submission.late),
        )
        for fault in record.faults:
            self._faults[fault].append(result.id)
        path = self._path(submission)
        old = autograded.read(path)
        same = {(q.name, q.source) for q in old.result.questions} if old else set()
        changed = [q.name for q in result.questions if (q.name, q.source) not in same]
        self.marks.save(result, submission.timestamp, changed)
        settled = not (record.faults or result.cause)
        record = replace(record, result=result, digest=digest if settled else "")
        write_file(path, autograded.to_json(record, self._assignment))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _progress(records: Iterator[tuple[str, Record]], total: int) -> Iterator[tuple[str, Record]]:
    tqdm.monitor_interval = 0  # Its thread must not be running when the workers are forked.
    seconds = 0.1 if sys.stderr.isatty() else 5
    yield from tqdm(records, "Grading", total, unit=" students", mininterval=seconds, miniters=1)


def _some(students: list[str]) -> str:
    many = len(students) > MOST_LISTED
    return f"{len(students)} students" if many else f"for {', '.join(sorted(students))}"


def _summary(results: ClassResult, unchanged: int, folder: str) -> str:
    students = results.students
    counts = Counter(student.status for student in students)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    lines = [f"{results.assignment}: {tally}."]
    if unchanged:
        lines.append(f"Unchanged since the last run: {unchanged}.")
    if scores := [student.score_so_far for student in students if not student.cause]:
        mean = sum(scores) / len(scores)
        so_far = " so far" if counts[Status.NEEDS_MARKING] else ""
        lines.append(f"Mean score{so_far}: {mean:.1f} of {results.max_score:g}.")
    causes = [f"{student.id}: {student.cause}" for student in students if student.cause]
    for title, entries in (
        ("Not graded", causes),
        ("Faults of a test or the grader, charged to no student", results.faults),
        ("Files not used, and choices made", results.notices),
    ):
        if entries:
            lines += [f"{title}:", *(f"  {entry[:300]}" for entry in entries[:MOST_LISTED])]
        if len(entries) > MOST_LISTED:
            lines.append(f"  and {len(entries) - MOST_LISTED} more, which the report lists.")
    lines.append(f"Report:   {folder}/index.html")
    lines.append(f"Marks:    {folder}/grades.csv")
    lines.append(f"Feedback: {folder}/feedback.zip")
    # A file's name could hold codes that the terminal would obey.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
