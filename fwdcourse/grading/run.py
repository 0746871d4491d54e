"""Marks the submissions that have changed since the last run, and saves each result."""

import contextlib
import hashlib
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from tqdm import tqdm

from fwdcourse.errors import CourseError
from fwdcourse.grading import autograded
from fwdcourse.grading.autograded import GradedWork
from fwdcourse.grading.course import Course
from fwdcourse.grading.current import Cohort, some
from fwdcourse.grading.gradebook import Marks, StudentRows
from fwdcourse.grading.hand_marks import outdated_by, still_outdated
from fwdcourse.grading.intake import Submission
from fwdcourse.grading.marker import not_graded
from fwdcourse.grading.people import People
from fwdcourse.grading.pool import Pool, worth_preloading
from fwdcourse.grading.publishing import publish
from fwdcourse.grading.register import register
from fwdcourse.grading.results import ClassResult
from fwdcourse.grading.standing import Standing
from fwdcourse.output import write_file
from fwdcourse.running.limits import Limits


def grade_class(
    course: Course,
    name: str,
    limits: Limits,
    download: Path | None = None,
    *,
    jobs: int = 1,
    who: str = "*",
    force: bool = False,
) -> tuple[ClassResult, int]:
    """Grade the students whose ids match `who`. Also returns how many needed no regrading."""
    with course.locked():
        cohort = Cohort(course, name, download)
        chosen = [s for k, s in cohort.submissions.items() if k == who or fnmatchcase(k, who)]
        if not chosen:
            raise CourseError(
                f"Nothing has been handed in: there is no {course.submissions.name}/"
                f"{who.replace('*', 'STUDENT')}/{name}/. "
                f"To grade a platform's download, run `fwdcourse grade {name} ZIP_OR_FOLDER`."
            )
        if not limits.isolated:
            cohort.notices.append("The students' code ran without isolation.")
        with course.gradebook() as gradebook:
            if cohort.rules:  # A bad row must stop the run before any mark changes.
                Standing(name, People(gradebook.db), cohort.submissions, cohort.rules)
            register(gradebook, name, name, cohort.assignment)
            marks = Marks(gradebook, name)
            unchanged = Run(cohort, marks, limits).mark(chosen, jobs, force)
            return publish(cohort, marks), unchanged


class Run:
    """Results are saved as they come, so a run that is killed loses only the latest few."""

    def __init__(self, cohort: Cohort, marks: Marks, limits: Limits) -> None:
        self._cohort, self._marks, self._limits = cohort, marks, limits

    def mark(self, submissions: list[Submission], jobs: int, force: bool) -> int:
        """Returns how many submissions needed no regrading."""
        cohort, everyone = self._cohort, self._marks.everyone()
        owed = cohort.owed() & set(cohort.submissions)
        cohort.owe(owed | {submission.student_id for submission in submissions})
        self._forget_leavers(everyone)
        due, lost, unchanged = [], [], 0
        for submission in submissions:
            student = submission.student_id
            rows = everyone.get(student) or self._marks.rows(student)
            old = cohort.record(student, rows)
            if old.result.id and not rows.notebook:
                lost.append(student)
            if submission.notebook is None:
                self._save([(submission, not_graded(submission.cause or ""), 0)])
            elif force or old.digest != self._digest(submission):
                due.append(submission)
            else:
                # The gradebook may be a new one, or the time may have changed.
                flags = {part: mark.flagged for part, mark in still_outdated(old, rows).items()}
                self._marks.save(rows, old.result, submission.timestamp, flags, old.result.name)
                self._marks.db.commit()
                cohort.fresh[student] = replace(old, other_cells=())
                unchanged += 1
        if lost:
            cohort.notices.insert(
                0,
                f"The gradebook had lost the marks of {some(lost)}. The automatic ones are back, "
                "but any marks, comments and due dates that you typed must be typed again.",
            )
        if due:
            self._grade(due, jobs)
        cohort.owe(owed - {submission.student_id for submission in submissions})
        return unchanged

    def _forget_leavers(self, everyone: dict[str, StudentRows]) -> None:
        cohort, course, gone = self._cohort, self._cohort.course, []
        for student, rows in everyone.items():
            if cohort.has_left(student, rows):
                self._marks.remove(rows, cohort.record(student, rows).result.name)
                for file in course.autograded, course.feedback:
                    shutil.rmtree(file(student, cohort.name).parent, ignore_errors=True)
                gone.append(student)
            elif student not in cohort.listed:
                cohort.notices.append(f"{student}: the work has gone, but your marks are kept.")
        if gone:
            cohort.notices.append(f"The work of {some(gone)} has gone, and so have its marks.")

    def _grade(self, due: list[Submission], jobs: int) -> None:
        """Of a student's equally answered notebooks, all are graded and the best counts."""
        work = {
            f"{n}/{submission.student_id}": path
            for submission in due
            for n, (_, path) in enumerate(_notebooks(submission))
        }
        done: dict[str, dict[int, GradedWork]] = defaultdict(dict)
        preload = worth_preloading(self._cohort.assignment, work.values())
        pool = Pool(self._cohort.assignment, self._limits, min(jobs, len(work)), preload)
        with contextlib.closing(pool):
            for batch in _progress(pool.mark_all(work), len(work)):
                ready = []
                for key, record in batch.items():
                    number, _, student = key.partition("/")
                    done[student][int(number)] = record
                    submission = self._cohort.submissions[student]
                    if len(done[student]) > len(submission.rivals):
                        records = done.pop(student)
                        best = max(sorted(records), key=lambda n: _promise(records[n]))
                        ready.append((submission, records[best], best))
                self._save(ready)

    def _digest(self, submission: Submission) -> str:
        about = self._cohort.assignment.digest, self._limits, submission.name, submission.late
        work = self._cohort.uploads[submission.student_id], submission.notes
        return hashlib.sha256(ascii((about, work)).encode()).hexdigest()

    def _save(self, ready: list[tuple[Submission, GradedWork, int]]) -> None:
        """Each has the number of the notebook that counts. A record follows its marks to disk."""
        cohort, records = self._cohort, [self._enter(*each) for each in ready]
        self._marks.db.commit()
        for record in records:
            student, faults = record.result.id, record.faults
            try:
                path = cohort.course.autograded(student, cohort.name)
                write_file(path, autograded.to_json(record, cohort.assignment))
            except OSError as error:
                faults = [f"autograded/ cannot be written: {error.strerror}"]
            cohort.fresh[student] = replace(record, faults=faults, other_cells=())

    def _enter(self, submission: Submission, record: GradedWork, chosen: int) -> GradedWork:
        cohort, student = self._cohort, submission.student_id
        notes = [*submission.notes, *record.result.notes]
        if submission.rivals:
            names = [name for name, _ in _notebooks(submission)]
            notes.insert(0, f"Of {', '.join(names)}, the best was {names[chosen]}, so it counts.")
        result = replace(
            record.result,
            id=student,
            name=submission.name,
            notes=tuple(notes),
            late=bool(submission.late),
        )
        settled = not (record.faults or result.cause or result.holds)
        uploads = list(cohort.uploads[student])
        uploads.insert(0, uploads.pop(chosen))
        digest = self._digest(submission) if settled else ""
        record = replace(record, result=result, digest=digest, uploads=uploads)
        rows = self._marks.rows(student)  # Afresh, as formgrader may be in use meanwhile.
        old = cohort.record(student, rows)
        record = replace(record, outdated=outdated_by(record, old, rows))
        flags = dict.fromkeys(record.outdated, True)
        self._marks.save(rows, result, submission.timestamp, flags, old.result.name)
        return record


def _notebooks(submission: Submission) -> list[tuple[str, Path]]:
    assert submission.notebook
    return [(submission.filename, submission.notebook), *submission.rivals]


def _promise(record: GradedWork) -> tuple[float, float]:
    """A test that gave no mark may yet be passed, so it must not lose a student the better file."""
    tested = [p for q in record.result.questions if not q.written for p in q.parts]
    most = sum(part.max_points if part.points is None else part.points for part in tested)
    return -1 if record.result.cause else most, record.result.score_so_far


def _progress(
    batches: Iterator[dict[str, GradedWork]], total: int
) -> Iterator[dict[str, GradedWork]]:
    tqdm.monitor_interval = 0  # Its thread must not be running when the workers are forked.
    seconds = 0.1 if sys.stderr.isatty() else 5
    with tqdm(None, "Grading", total, unit=" notebooks", mininterval=seconds, miniters=1) as bar:
        for batch in batches:
            yield batch
            bar.update(len(batch))
