"""`fwdcourse grade`: from a download to marks, feedback and a report."""

import gc
import os
import sys
from collections import Counter, defaultdict
from pathlib import Path

from fwdcourse.grading.course import Course
from fwdcourse.grading.current import MOST_LISTED, some
from fwdcourse.grading.results import ClassResult, Status
from fwdcourse.grading.run import grade_class
from fwdcourse.output import print_lines


def grade(
    name: str, source: Path | None, *, sandbox: bool | None = None, jobs: int | None = None
) -> int:
    """Grade the class in the current folder. Returns 1 if a test or the grader was at fault."""
    gc.freeze()  # Or each collection would go through all that nbgrader has imported.
    course = Course.here()
    limits = course.limits(sandbox)
    results, unchanged = grade_class(course, name, limits, source, jobs=jobs or _cores())
    print_lines(_summary(results, unchanged, os.path.relpath(course.reports(name))))
    return 1 if results.faults else 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _summary(results: ClassResult, unchanged: int, folder: str) -> list[str]:
    students = results.everyone
    counts = Counter(student.status for student in students)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    lines = [f"{results.assignment}: {tally}."]
    if results.absent:
        lines.append(f"Handed in nothing: {some([s.name or s.id for s in results.absent])}.")
    if unchanged:
        lines.append(f"Unchanged since the last run: {unchanged}.")
    if scores := [
        student.score_so_far for student in students if not (student.cause or student.excused)
    ]:
        mean = sum(scores) / len(scores)
        so_far = " so far" if counts[Status.NEEDS_MARKING] else ""
        lines.append(f"Mean score{so_far}: {mean:.1f} of {results.max_score:g}.")
    causes = [
        f"{student.id}: {student.cause}"
        for student in students
        if student.status is Status.NOT_GRADED
    ]
    held: dict[str, list[str]] = defaultdict(list)
    for student in students:
        for hold in student.holds:
            held[hold].append(student.id)
    for title, entries in (
        ("Not graded", causes),
        ("Needs attention", [f"{some(who)}: {hold}" for hold, who in held.items()]),
        ("Faults of a test or the grader, charged to no student", results.faults),
        ("Files not used, and choices made", results.notices),
    ):
        if entries:
            lines += [f"{title}:", *(f"  {entry[:500]}" for entry in entries[:MOST_LISTED])]
        if len(entries) > MOST_LISTED:
            lines.append(f"  and {len(entries) - MOST_LISTED} more, which the report lists.")
    lines.append(f"Report:   {folder}/index.html")
    lines.append(f"Marks:    {folder}/grades.csv")
    lines.append(f"Feedback: {folder}/feedback.zip")
    return lines
