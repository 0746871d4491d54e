"""The files that a run leaves for people: feedback pages, their zip, the report and the marks."""

import hashlib
from pathlib import Path

from fwdcourse.grading import exceptions
from fwdcourse.grading.current import UNFINISHED, Cohort
from fwdcourse.grading.gradebook import Marks
from fwdcourse.grading.intake import Submission
from fwdcourse.grading.intake.files import NBGRADER_FILES, SECRET, TIMESTAMP
from fwdcourse.grading.pages import feedback_page, report_page
from fwdcourse.grading.results import ClassResult, StudentResult
from fwdcourse.grading.returning import write_feedback_zip
from fwdcourse.grading.similar import find_similar
from fwdcourse.output import as_csv, write_file

SHOWN = ".shown"


def bring_up_to_date(cohort: Cohort, marks: Marks, results: ClassResult) -> None:
    """Keep the report and the feedback in step with marks that are about to leave the course."""
    folder = cohort.course.reports(cohort.name)
    published = [_read(folder / file).splitlines() for file in ("grades.csv", SHOWN)]
    stale = published != [_grades(results).splitlines(), [_shown(results)]]
    if stale and all(student.cause != UNFINISHED for student in results.students):
        publish(cohort, marks, results)


def publish(cohort: Cohort, marks: Marks, results: ClassResult | None = None) -> ClassResult:
    course, name = cohort.course, cohort.name
    results = results or cohort.results(marks)
    pages = {}
    for student in results.everyone:
        if student.cause != UNFINISHED:
            page = feedback_page(name, student)
            try:
                _write_page(
                    page, course.feedback(student.id, name), course.submitted(student.id, name)
                )
                pages[student.id] = page
            except OSError as error:
                results.faults.append(f"The feedback for {student.id} was not written: {error}")
    kept = {*cohort.listed, *(student.id for student in results.everyone)}
    for other in (course.root / course.directory.feedback_directory).glob("*"):
        if other.name not in kept and other.is_dir():  # Their exception has been withdrawn.
            course.feedback(other.name, name).unlink(missing_ok=True)
    marks.save_penalties({student.id: student.late_penalty for student in results.students})
    folder = course.reports(name)
    write_file(folder / "grades.csv", _grades(results))
    authors = [student for student in results.students if not student.shares]
    similar = find_similar(cohort.assignment, authors, cohort.uploads)
    write_file(folder / "similar.csv", as_csv(similar.rows()))
    write_file(folder / "index.html", report_page(results, pages, similar))
    files = ((cohort.listed.get(k) or Submission(k), course.feedback(k, name)) for k in pages)
    write_feedback_zip(folder / "feedback.zip", name, files)
    write_file(folder / SHOWN, _shown(results))
    return results


def _shown(results: ClassResult) -> str:
    """A digest of what a sheet or a marker can change in the pages, besides the marks."""
    everyone = [*results.everyone, *results.absent]
    about = [(s.id, s.name, [question.comment for question in s.questions]) for s in everyone]
    waiting = [notice for notice in results.notices if notice.startswith(exceptions.FILE)]
    return hashlib.sha256(ascii((about, waiting)).encode()).hexdigest()


def _write_page(page: str, path: Path, submitted: Path) -> None:
    """nbgrader's exchange finds feedback by the submission's secret and the notebook's name."""
    files = {path.name: page}
    if secret := _read(submitted / SECRET):
        files |= {SECRET: secret, TIMESTAMP: ""}
        if not (submitted / path.name).with_suffix(".ipynb").exists():
            files |= {f"{other.stem}.html": page for other in sorted(submitted.glob("*.ipynb"))[:1]}
    if time := _read(submitted / TIMESTAMP):
        files[TIMESTAMP] = time
    for name, text in files.items():
        write_file(path.with_name(name), text)
    for other in path.parent.iterdir():
        if other.name not in files and (other.name in NBGRADER_FILES or other.suffix == ".html"):
            other.unlink()


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace") if path.is_file() else ""
    except OSError:
        return ""


def note_on(student: StudentResult) -> str:
    penalty = f"A late penalty of {student.late_penalty:g}." if student.late_penalty else ""
    late = "Handed in late." if student.late else ""
    notes = [student.cause, *student.holds, late, penalty, student.late_why, *student.exceptions]
    return " ".join(filter(None, [*notes, *student.notes]))


def _grades(results: ClassResult) -> str:
    rows: list[list[object]] = [
        ["student_id", "score", "max_score", "status", "note", *results.max_points]
    ]
    for s in results.everyone:
        points = {q.name: q.points for q in s.questions if q.parts and not q.awaits_marking}
        totals = [s.id, s.score, results.max_score, s.status.value, note_on(s)]
        rows.append([*totals, *map(points.get, results.max_points)])
    return as_csv(rows)
