"""Who is who. The sheets' rows are kept in the gradebook, and joined by id or e-mail alone."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sql

from fwdcourse.grading.gradebook import STUDENTS, SUBMISSIONS, StudentRows
from fwdcourse.grading.intake import Submission
from fwdcourse.grading.sheets.layouts import MarkSheet
from fwdcourse.grading.sheets.matching import (
    Matching,
    as_moodle_files_it,
    id_in,
    name_in,
    plain_id,
    same_name,
)

CANVAS, ENROLLED = "/Canvas", "/nbgrader"  # No assignment can have such a name.


class Entry(NamedTuple):
    """A row of a sheet. A Moodle worksheet's `sheet` is its assignment, as it has its own numbers.

    `upload` is the id under which the person hands in work, where matching has shown that.
    """

    sheet: str
    number: str
    name: str = ""
    email: str = ""
    id_number: str = ""
    login: str = ""
    upload: str = ""
    team: str = ""
    excused: str = ""  # The assignments that Canvas excuses, with a slash between them.

    def identities(self) -> list[tuple[str, str]]:
        """What identifies the person in other sheets too, the best first."""
        lasting = self.sheet in (CANVAS, ENROLLED)
        found = [
            ("Canvas", self.number if self.sheet == CANVAS else ""),
            ("upload", self.upload if lasting else ""),
            ("number", self.id_number),
            ("login", self.email),
            ("login", self.login),
        ]
        return [(kind, plain_id(key)) for kind, key in found if any(map(str.isalnum, key))]


ENTRIES = sql.Table(
    "fwdcourse_sheet_row", sql.MetaData(), *(sql.Column(name, sql.Text) for name in Entry._fields)
)


@dataclass(frozen=True)
class Person:
    """`only_in` names the assignment, for someone who is known by its number and nothing else."""

    key: tuple[str, str]
    id: str = field(compare=False)
    name: str = field(default="", compare=False)
    email: str = field(default="", compare=False)
    sheets: frozenset[str] = field(default=frozenset(), compare=False)
    only_in: str = ""


def _stored(db: Any) -> list[Entry]:
    there = sql.inspect(db.connection()).has_table(ENTRIES.name)
    return [Entry(*row) for row in db.execute(sql.select(ENTRIES))] if there else []


def entries_in(sheet: MarkSheet, assignment: str, matching: Matching) -> list[Entry]:
    found, identities = [], sheet.identities
    for row in sheet.people:
        about = {kind: row[column] for kind, column in identities.items()}
        if sheet.platform == "Moodle" and matching.by_group:
            about["team"] = as_moodle_files_it(row[matching.column])
        elif row.line in matching.students or (sheet.platform == "Canvas" and matching.students):
            about["upload"] = id_in(sheet, row, matching.column)
        scope = CANVAS if sheet.platform == "Canvas" else assignment
        entry = Entry(scope, id_in(sheet, row, sheet.ids[0]), name_in(sheet, row), **about)
        found.append(entry._replace(excused=assignment * sheet.excuses(row)))
    return [entry for entry in found if entry.name != "Student, Test"]  # Canvas's own dummy.


def learn(db: Any, entries: list[Entry], assignment: str) -> None:
    """Add them, uncommitted, in place of the same people's older rows."""
    ENTRIES.create(db.connection(), checkfirst=True)
    scopes = {entry.sheet for entry in entries}
    old = {entry[:2]: entry for entry in _stored(db) if entry.sheet in scopes}
    keys = {key for entry in entries for key in entry.identities() if entry.sheet != CANVAS}
    new = {place: entry for place, entry in old.items() if keys.isdisjoint(entry.identities())}
    for entry in entries:
        before = old.get(entry[:2], entry)
        excused = {*before.excused.split("/")} - {assignment} | {entry.excused}
        if entry.sheet == CANVAS or not entry.identities():  # Columns may have been deleted.
            entry = Entry(*(now or was for now, was in zip(entry, before, strict=True)))
        new[entry[:2]] = entry._replace(excused="/".join(sorted(excused - {""})))
    if new != old:
        db.execute(sql.delete(ENTRIES).where(ENTRIES.c.sheet.in_(scopes)))
        db.execute(sql.insert(ENTRIES), [entry._asdict() for entry in new.values()])


class People:
    """Everyone in a sheet, or enrolled with nbgrader. `doubts` are the matches left unmade."""

    def __init__(self, db: Any) -> None:
        entries = sorted(_stored(db), key=lambda entry: (entry.sheet != CANVAS, entry.sheet))
        self.has_class_list = any(entry.identities() for entry in entries)
        self.uploaders = set(db.scalars(sql.select(SUBMISSIONS.c.student_id).distinct()))
        for s in db.execute(sql.select(STUDENTS)):
            name = StudentRows(s).name
            if s.email or (name and s.id not in self.uploaders):
                login = "" if s.id.isdecimal() else s.id
                entries.append(Entry(ENROLLED, s.id, name, s.email or "", "", login, s.id))
        self.doubts: list[str] = []
        self.by_key: dict[tuple[str, str], Person] = {}
        self.rows: dict[str, dict[str, tuple[Entry, Person]]] = defaultdict(dict)
        self._teams: dict[tuple[str, str], list[Person]] = defaultdict(list)
        self._join(entries)

    def _join(self, entries: list[Entry]) -> None:
        keys = {entry: entry.identities() for entry in entries}
        holders: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            for key in dict.fromkeys(keys[entry]):
                holders[key].append(entry)
        for key, same in list(holders.items()):
            if len({entry.sheet for entry in same}) < len(same):
                names = " and ".join(sorted({entry.name or entry.number for entry in same})[:3])
                self.doubts.append(f"{key[1]} identifies nobody, since {names} share it.")
                del holders[key]
        order = {entry: n for n, entry in enumerate(entries)}
        for first in entries:
            if first.number in self.rows[first.sheet]:
                continue
            joined, own = [first], []
            for entry in joined:  # This grows as each key leads to other sheets' rows.
                for key in filter(holders.__contains__, keys[entry]):
                    own.append(key)
                    joined += holders.pop(key)
            joined = sorted(set(joined), key=order.__getitem__)
            name = next((entry.name for entry in joined if entry.name), "")
            emails = (text for e in joined for text in (e.email, e.login) if "@" in text)
            email, sheets = next(emails, ""), frozenset(entry.sheet for entry in joined)
            if own:
                spelt = first.number, first.id_number, first.email, first.login
                # An id keeps its capitals and zeros, but not a spreadsheet's 1,017 or 1017.0.
                clean = (text for text in spelt if text.isalnum() or not own[0][1].isdecimal())
                shown = next((text for text in clean if plain_id(text) == own[0][1]), own[0][1])
                person = Person(own[0], shown, name, email, sheets)
            else:
                person = Person(("", first.number), first.number, name, "", sheets, first.sheet)
            self.by_key |= dict.fromkeys(own, person)
            for entry in joined:
                self.rows[entry.sheet][entry.number] = entry, person
                if entry.team:
                    self._teams[entry.sheet, entry.team].append(person)

    def in_class(self, assignment: str) -> list[Person]:
        seated = (person for _, person in self.rows[assignment].values())
        return list(dict.fromkeys([*self.by_key.values(), *seated]))

    def team(self, assignment: str, upload: Submission) -> list[Person]:
        return self._teams.get((assignment, as_moodle_files_it(upload.name)), [])

    def owner(self, assignment: str, upload: Submission, moodle: bool) -> Person:
        """`moodle` says whether the class hands in there, so that a bare number is Moodle's."""
        number, sheets = plain_id(upload.student_id), frozenset([f"/{upload.platform}"])
        by_hand = moodle and not upload.platform and number.isdecimal()
        anonymous = upload.platform == "Canvas" and not upload.name
        if upload.platform == "Moodle" or by_hand or anonymous:
            entry, person = self.rows[assignment].get(number, (Entry("", ""), None))
            if person and not entry.team and (entry.upload or same_name(upload.name, entry.name)):
                return person
            return Person(
                ("upload", number), upload.student_id, upload.name, "", sheets, assignment
            )
        kinds = ["Canvas"] if upload.platform == "Canvas" else ["upload"]
        kinds += [] if number.isdecimal() else ["login", "number"]
        known = (self.by_key.get((kind, number)) for kind in [*kinds, "upload"])
        stranger = Person(("upload", number), upload.student_id, upload.name, "", sheets)
        return next(filter(None, known), stranger)
