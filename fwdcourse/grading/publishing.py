"""The files that a run leaves for people: feedback pages, their zip, the report and the marks."""

import shutil
from collections.abc import Iterable, Mapping

from fwdcourse.grading.course import Course
from fwdcourse.grading.pages import feedback_page, report_page, write_feedback_zip
from fwdcourse.grading.results import ClassResult, StudentResult
from fwdcourse.output import as_csv, write_file


def publish(
    course: Course,
    results: ClassResult,
    students: Iterable[StudentResult],
    prefixes: Mapping[str, str],
) -> None:
    """Write each student's page as they come, and add them to `results` for the rest."""
    name = results.assignment
    for student in students:
        page = course.feedback(student.id, name)
        write_file(page, feedback_page(name, student))
        copy_timestamp(course, student.id, name)
        results.students.append(student.brief())
    folder = course.reports(name)
    write_file(folder / "grades.csv", _grades(results))
    write_file(folder / "index.html", report_page(results))
    pages = ((s.id, prefixes.get(s.id, ""), course.feedback(s.id, name)) for s in results.students)
    write_feedback_zip(folder / "feedback.zip", name, pages)


def copy_timestamp(course: Course, student: str, name: str) -> None:
    """nbgrader's other commands expect it beside the autograded notebook and the feedback."""
    timestamp = course.submitted(student, name) / "timestamp.txt"
    for neighbour in course.autograded(student, name), course.feedback(student, name):
        neighbour.with_name(timestamp.name).unlink(missing_ok=True)
        if timestamp.is_file():
            neighbour.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(timestamp, neighbour.with_name(timestamp.name))


def _grades(results: ClassResult) -> str:
    rows: list[list[object]] = [
        ["student_id", "score", "max_score", "status", "note", *results.max_points]
    ]
    for student in results.students:
        penalty = f"A late penalty of {student.late_penalty:g}." if student.late_penalty else ""
        late = "Handed in late." if student.late else ""
        note = " ".join(filter(None, [student.cause, late, penalty, *student.notes]))
        points = {q.name: q.points for q in student.questions if not q.awaits_marking}
        totals = [student.id, student.score, results.max_score, student.status.value, note]
        rows.append([*totals, *map(points.get, results.max_points)])
    return as_csv(rows)
