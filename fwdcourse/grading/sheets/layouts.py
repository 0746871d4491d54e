"""Finds the students, this assignment's column and its maximum in each platform's sheet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import takewhile

from fwdcourse.errors import CourseError
from fwdcourse.grading.sheets.table import Row

NUMBER = re.compile(r"\d[\d.,\s]*")
_PARTICIPANT = re.compile(r"(\D*[^\W\d]\W*)(\d+)")
_CANVAS_ASSIGNMENT = re.compile(r"(.*)\(\d+\)", re.S)
_CANVAS_PERSON = {"student", "lastname", "section", "sis user id", "sis login id"}
_MOST_TITLE_ROWS = 50
_ENOUGH_ROWS = 100


@dataclass(frozen=True)
class Entry:
    student_id: str
    name: str
    row: Row


@dataclass(frozen=True)
class Layout:
    """`maximum` is as the sheet spells it, and empty if the sheet gives none."""

    platform: str
    heading: str
    column: int
    maximum: str
    entries: list[Entry]


def find_layout(
    rows: list[Row], assignment: str, column: str | None, students: Collection[str]
) -> Layout | None:
    rows = [row for row in rows if any(map(str.strip, row.cells))]
    tops = [(row, rows[i + 1 :]) for i, row in enumerate(rows[:_MOST_TITLE_ROWS])]
    for header, body in tops:
        headings = _headings(header)
        if "id" in headings and _CANVAS_PERSON.intersection(headings):
            return _canvas(header, body, assignment, column, students)
    for header, body in tops:
        if (identifier := _participant_column(header, body[:_ENOUGH_ROWS], students)) is not None:
            return _moodle(header, body, identifier, column)
    return None


def plain_id(text: str) -> str:
    """Undo what a spreadsheet does to a number: 1017.0, 1,017, ="1017" or zeros in front."""
    text = text.strip("=\"' ").casefold()
    if whole := re.fullmatch(r"(\d+|\d{1,3}(?:[.,\s]\d{3})+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", whole[1]).lstrip("0") or "0"
    return text


def _canvas(
    header: Row, body: list[Row], assignment: str, wanted: str | None, students: Collection[str]
) -> Layout:
    headings = _headings(header)
    own_id = headings.index("id")
    people = [row for row in body if row[own_id] and row.cells != header.cells]
    # Work from nbgrader's own folders goes by login, so take the id that fits the class best.
    ids = [own_id] + [i for i, h in enumerate(headings) if h in ("sis user id", "sis login id")]
    best = max(ids, key=lambda i: sum(plain_id(row[i]) in students for row in people))
    column = _named(header, wanted) if wanted else _canvas_column(header, people, assignment)
    if column in ids or headings[column] in _CANVAS_PERSON:
        raise CourseError(f"“{header[column]}” is not a column of marks.")
    others = [row for row in body if not row[own_id]]
    possible = [row for row in others if "points possible" in _headings(row)]
    possible = possible or [row for row in others if people and row.line < people[0].line]
    maximum = next((row[column] for row in possible if re.search(r"\d", row[column])), "")
    name = next((i for i, h in enumerate(headings) if h in ("student", "lastname")), own_id)
    entries = [Entry(plain_id(row[best]), row[name], row) for row in people]
    return Layout("Canvas", header[column], column, maximum, entries)


def _canvas_column(header: Row, people: list[Row], assignment: str) -> int:
    """The column whose title is closest to the assignment's name, if one is clearly so."""
    found = (_CANVAS_ASSIGNMENT.fullmatch(header[i]) for i in range(len(header.cells)))
    titles = {i: _words(title[1]) for i, title in enumerate(found) if title}
    words = _words(assignment)
    numbers = set(filter(str.isdecimal, words))
    same_number = [i for i, t in titles.items() if set(filter(str.isdecimal, t)) <= numbers]
    for fits in (
        [i for i in range(len(header.cells)) if words == titles.get(i, _words(header[i]))],
        [i for i, title in titles.items() if words <= title],
        [i for i in same_number if set() < words - numbers <= titles[i]],
        [i for i in same_number if len(titles) == 1 and not any(_is_mark(r[i]) for r in people)],
    ):
        if len(fits) == 1:
            return fits[0]
        if fits:
            raise _which_column(f"More than one column could be {assignment}", header, fits)
    if not titles:
        raise CourseError(f"The sheet has no assignments. Add {assignment} in Canvas, then export.")
    raise _which_column(f"No column's title is like {assignment}", header, titles)


def _participant_column(header: Row, body: list[Row], students: Collection[str]) -> int | None:
    """Moodle's `Participant 123`, in any language: one label in most rows, then a number."""
    headings = _headings(header)
    if len(set(headings) - {""}) < 2 or not body:
        return None
    if "identifier" in headings:
        return headings.index("identifier")
    known = {}
    for i, heading in enumerate(headings):
        found = [_PARTICIPANT.fullmatch(row[i]) for row in body]
        labelled = _usual(participant[1] if participant else "" for participant in found)
        # A title has the real header below it, and so does not qualify.
        above = [row for row, _ in takewhile(lambda p: not p[1], zip(body, found, strict=True))]
        if heading and labelled and all(_width(row) < _width(header) for row in above):
            known[i] = sum(plain_id(person[2]) in students for person in found if person)
    return max(known, key=known.__getitem__, default=None)


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _usual(values: Iterable[str]) -> str:
    """The commonest value."""
    return "".join(value for value, _ in Counter(values).most_common(1))


def _moodle(header: Row, body: list[Row], identifier: int, wanted: str | None) -> Layout:
    headings = _headings(header)
    name = headings.index("full name") if "full name" in headings else identifier
    entries = [
        Entry(plain_id(participant[2]), row[name], row)
        for row in body
        if (participant := _PARTICIPANT.fullmatch(row[identifier]))
    ]
    rows = [entry.row for entry in entries]

    def is_maximum(i: int) -> bool:
        values = [row[i] for row in rows]
        return _is_mark(usual := _usual(values)) and values.count(usual) > len(values) / 2

    # Headings are translated, but `Maximum Grade` always follows `Grade`, and most languages
    # repeat the word in `Last modified (grade)`.
    columns = [i for i, heading in enumerate(headings) if heading and i != identifier]
    numeric = [i for i in columns if all(row[i] in ("", "-") or _is_mark(row[i]) for row in rows)]
    fits = (
        [i for i in columns if headings[i] == "grade"]
        or [i for i in numeric if any(f"({headings[i]})" in other for other in headings)]
        or [i for i in numeric if is_maximum(i + 1)][-1:]
    )
    if not wanted and len(fits) != 1:
        raise _which_column("It is not clear which column holds the grade", header, columns)
    column = _named(header, wanted) if wanted else fits[0]
    if column not in numeric and column not in fits:
        raise CourseError(f"“{header[column]}” is not a column of marks.")
    if "scale" in headings:
        raise CourseError("This assignment is graded on a scale in Moodle. Change it to points.")
    beside = [i for i in (column + 1, column - 1) if i >= 0 and is_maximum(i)]
    most = [i for i in columns if headings[i] == "maximum grade"] or beside
    maximum = _usual(row[most[0]] for row in rows) if most else ""
    return Layout("Moodle", header[column], column, maximum, entries)


def _named(header: Row, wanted: str) -> int:
    """A column by its heading, with or without Canvas's number, or by that number alone."""
    wanted = _plain_heading(wanted)
    pattern = re.compile(rf"{re.escape(wanted)}(?: ?\(\d+\))?|.*\({re.escape(wanted)}\)(?<=\d\))")
    fits = [i for i, heading in enumerate(_headings(header)) if pattern.fullmatch(heading)]
    if len(fits) != 1:
        problem = f"{'More than one' if fits else 'No'} column is headed “{wanted}”"
        raise _which_column(problem, header, fits or range(len(header.cells)))
    return fits[0]


def _which_column(problem: str, header: Row, columns: Collection[int]) -> CourseError:
    listed = "".join(f"\n  {header[i]}" for i in columns if header[i])
    return CourseError(f"{problem}. Give one of these with --column:{listed}")


def _is_mark(text: str) -> bool:
    return bool(NUMBER.fullmatch(text))


def _headings(row: Row) -> list[str]:
    return [_plain_heading(row[i]) for i in range(len(row.cells))]


def _plain_heading(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split())


def _words(title: str) -> set[str]:
    return {word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", title.casefold())}
