"""Reads exceptions.csv: the extensions, excusals, group members and adjustments of a course."""

import re
from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from fwdcourse.errors import CourseError
from fwdcourse.grading.dates import parse_due_date
from fwdcourse.grading.sheets.layouts import headings
from fwdcourse.grading.sheets.table import Row, Table

FILE = "exceptions.csv"
COLUMNS = "student", "assignment", "kind", "value", "reason"
KINDS = "extension", "excused", "group", "adjustment"
SPREADSHEETS = ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".numbers"
MOST_NAMED = 20
_POINTS = re.compile(r"[+-]?(\d{1,4}|\d{,4}[.,]\d\d?)")
_LENGTH = re.compile(r"\+?(\d{1,3}(?:[.,]\d\d?)?) ?(hour|day|week)s?", re.I)


class Rule(NamedTuple):
    line: int
    student: str
    assignment: str
    kind: str
    value: str
    reason: str
    points: float = 0.0
    until: datetime | timedelta = timedelta()

    def tell(self, what: str) -> str:
        """A sentence for the student, with the instructor's reason."""
        stop = "" if self.reason.endswith((".", "!", "?")) else "."
        return f"{what}{': ' * bool(self.reason)}{self.reason}{stop}"


def refuse(problems: dict[int, str]) -> None:
    lines = [f"\n  Line {line}: {problems[line]}" for line in sorted(problems)]
    if lines:
        rest = f"\n  and {len(lines) - MOST_NAMED} more." * (len(lines) > MOST_NAMED)
        listed = "".join(lines[:MOST_NAMED])
        raise CourseError(f"No mark was changed, because {FILE} needs mending.{listed}{rest}")


def read_exceptions(root: Path, assignments: Collection[str]) -> list[Rule]:
    if not (root / FILE).exists():
        for other in root.glob("[Ee]xceptions.*"):
            if other.suffix.lower() in SPREADSHEETS:
                raise CourseError(f"{other.name} cannot be used. Save it as CSV, named {FILE}.")
        return []
    for reading in Table(root / FILE).readings():
        rows = [row for row in reading if any(map(str.strip, row.cells))]
        header = next((row for row in rows if {*COLUMNS} <= {*headings(row)}), None)
        if header or not rows:
            break
    else:
        raise CourseError(f"{FILE} needs a row with the headings {', '.join(COLUMNS)}.")
    rules, problems = [], {}
    names = {name.casefold(): name for name in assignments}
    for row in rows:
        assert header
        cells = {cell.strip().casefold() for cell in row.cells}
        title = row.line < header.line and cells.isdisjoint(KINDS)
        if not (title or row[0].startswith("#") or headings(row) == headings(header)):
            try:
                rules.append(_rule(row, headings(header), names))
            except ValueError as error:
                problems[row.line] = str(error)
    refuse(problems)
    return rules


def _rule(row: Row, columns: list[str], assignments: dict[str, str]) -> Rule:
    if any(cell.strip() for cell in row.cells[len(columns) :]):
        raise ValueError(f"It has too many cells. Put quotes round any with a “{row.separator}”.")
    if row.text.count('"') % 2 and "\n" in "".join(row.cells).replace("\r", "\n"):
        raise ValueError("A quotation mark is never closed.")
    student, name, kind, value, reason = (" ".join(row[columns.index(c)].split()) for c in COLUMNS)
    if reason:  # As it was typed, since the student reads it: 2² is not 22.
        reason = " ".join(row.cells[columns.index("reason")].split())
    kind, value = kind.casefold(), value.lstrip("'").replace("\N{MINUS SIGN}", "-")
    if not student:
        raise ValueError("It names no student.")
    if name.casefold() not in assignments:
        raise ValueError(f"“{name}” is none of the assignments: {', '.join(assignments.values())}.")
    if kind not in KINDS:
        raise ValueError(f"“{kind}” is none of the kinds: {', '.join(KINDS)}.")
    rule = Rule(row.line, student, assignments[name.casefold()], kind, value, reason)
    if kind == "extension":
        return rule._replace(until=_until(value))
    if kind == "adjustment":
        if not _POINTS.fullmatch(value):
            raise ValueError(f"“{value}” is not a number of points, such as 2 or -0.25.")
        if not reason:
            raise ValueError("An adjustment needs a reason, which the student will read.")
        return rule._replace(points=float(value.replace(",", ".")))
    if kind == "group" and not value:
        raise ValueError("Its value must name the student who hands in the group's work.")
    if kind == "excused" and value:
        raise ValueError(f"An excusal takes no value. If “{value}” is the reason, move it there.")
    return rule


def _until(value: str) -> datetime | timedelta:
    if found := _LENGTH.fullmatch(value):
        return timedelta(**{f"{found[2].lower()}s": float(found[1].replace(",", "."))})
    try:
        return parse_due_date(value) or timedelta()
    except CourseError as error:
        problem = str(error).replace("was not saved", "cannot be used")
        raise ValueError(f"{problem} Or give a length, such as 2 days.") from None
