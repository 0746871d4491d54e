"""Writes the marks into the sheet, and says what was and was not matched."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from fwdcourse.errors import CourseError
from fwdcourse.grading.results import ClassResult, StudentResult
from fwdcourse.grading.sheets.layouts import NUMBER, Layout, find_layout, plain_id
from fwdcourse.grading.sheets.table import Table

_EXCUSED = {"ex", "excused"}


class Filled(NamedTuple):
    data: bytes
    summary: list[str]


def fill(
    sheet: Path, results: ClassResult, *, scale: bool = False, column: str | None = None
) -> Filled:
    table = Table(sheet)
    students = {plain_id(student.id): student for student in results.students}
    if len(students) < len(results.students):
        twin = next(s for s in results.students if students[plain_id(s.id)] is not s)
        other = students[plain_id(twin.id)]
        raise CourseError(f"A sheet cannot tell students {twin.id} and {other.id} apart.")
    for rows in table.readings():
        if layout := find_layout(rows, results.assignment, column, students):
            break
    else:
        raise CourseError(
            f"{sheet} is neither a Canvas gradebook, with columns Student and ID, nor a Moodle"
            " grading worksheet, with a column of identifiers such as “Participant 123”."
        )
    if not any(entry.student_id in students for entry in layout.entries):
        theirs = ", ".join(entry.student_id for entry in layout.entries[:3]) or "missing"
        raise CourseError(
            f"No student in {sheet} was graded here: its ids are {theirs}, and ours are"
            f" {', '.join(list(students)[:3])}. Is it the sheet for this class and assignment?"
        )
    factor, scaling = _factor(layout, results.max_score, scale)
    summary = _write_marks(layout, students, factor)
    return Filled(table.encode(rows), [summary[0], *scaling, *summary[1:]])


def _factor(layout: Layout, ours: float, scale: bool) -> tuple[float, list[str]]:
    if not layout.maximum:
        if scale:
            raise CourseError(f"The sheet gives no maximum for “{layout.heading}” to scale to.")
        return 1, [f"The sheet gives no maximum. Check that it is {ours:g} in {layout.platform}."]
    spelt = re.sub(r"\s", "", layout.maximum)
    if not NUMBER.fullmatch(spelt):
        raise CourseError(f"The maximum of “{layout.heading}” is not a number: {layout.maximum}.")
    *whole, last = re.split("[.,]", spelt)
    theirs = float(f"{''.join(whole)}.{last}" if whole else last)
    if math.isclose(theirs, ours):
        return 1, []
    if len(whole) == 1 and len(last) == 3:
        raise CourseError(f"The maximum {spelt} can be read in two ways. Give it two decimals.")
    if not (theirs and ours):
        raise CourseError(f"Marks out of {ours:g} cannot be scaled to a maximum of {theirs:g}.")
    if not scale:
        raise CourseError(
            f"“{layout.heading}” is out of {theirs:g} in the sheet, but the assignment is out of"
            f" {ours:g}. Change it in {layout.platform}, or pass --scale to convert the marks."
        )
    return theirs / ours, [f"They are scaled from a maximum of {ours:g} to {theirs:g}."]


def _write_marks(layout: Layout, students: dict[str, StudentResult], factor: float) -> list[str]:
    point = _decimal_mark(layout)
    written = 0
    empty, excused, replaced, absent = [], [], [], []
    for entry in layout.entries:
        who, old = f"{entry.student_id} {entry.name}", entry.row[layout.column]
        if old.casefold() in _EXCUSED:
            excused.append(who)
        elif (student := students.get(entry.student_id)) is None:
            absent.append(who)
        else:
            if student.score is None:
                mark = ""
                empty.append(f"{who}: {student.cause or 'a written answer awaits marking'}")
            else:
                mark = f"{student.score * factor:.2f}".replace(".", point)
                written += 1
            if NUMBER.fullmatch(old) and _digits(old) != _digits(mark):
                replaced.append(f"{who}: was {old}, now {mark or 'empty'}")
            entry.row.set(layout.column, mark)
    in_sheet = {entry.student_id for entry in layout.entries}
    unlisted = [f"{s.id} {s.name}" for key, s in students.items() if key not in in_sheet]
    lines = [f"Marks filled in under “{layout.heading}” in the {layout.platform} sheet: {written}."]
    for title, people in (
        ("Left empty", empty),
        ("Earlier marks replaced", replaced),
        ("Excused, and left so", excused),
        ("In the sheet with no submission, and left as they were", absent),
        ("Handed in work, but not in the sheet", unlisted),
    ):
        if people:
            lines += [f"{title} ({len(people)}):", *(f"  {person}" for person in people)]
    return lines


def _digits(number: str) -> str:
    return re.sub(r"\.0*$|(\.\d*[1-9])0+$", r"\1", number.replace(",", "."))


def _decimal_mark(layout: Layout) -> str:
    """Follow the sheet's own numbers or, if it has none, the custom of its separator."""
    for text in layout.maximum, *(c for entry in layout.entries for c in entry.row.cells):
        if found := re.fullmatch(r"\s*\d+([.,])\d\d?\s*", text):
            return found[1]
    return "," if layout.entries[0].row.separator == ";" else "."
