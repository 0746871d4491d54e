"""The whole term: each person's marks, their total, and the mistakes that keep coming back."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from fwdcourse.errors import CourseError
from fwdcourse.grading.people import Person
from fwdcourse.grading.results import ClassResult, Diagnosis
from fwdcourse.grading.standing import Standing

LOW_SHARE = 0.5
RECENT = 2  # How many of the latest assignments show whether someone is falling behind.
# A due date with no zone may be by any clock, so work is missing only once it has passed on all.
SLOWEST_CLOCK = timedelta(hours=12)


class Mark(NamedTuple):
    """`state` is empty for an ordinary mark, and otherwise says why there is none."""

    points: float | None
    most: float
    state: str = ""

    @property
    def share(self) -> float:
        return (self.points or 0.0) / (self.most or 1)


@dataclass
class Row:
    person: Person
    marks: dict[str, Mark] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    total: float | None = None
    exceptions: list[str] = field(default_factory=list)
    mistakes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @property
    def behind(self) -> bool:
        """Under half marks in all, or in each of the latest assignments."""
        shares = [mark.share for mark in self.marks.values() if mark.points is not None]
        low_lately = bool(shares) and max(shares[-RECENT:]) < LOW_SHARE
        return low_lately or (self.total is not None and self.total < 100 * LOW_SHARE)


class Graded(NamedTuple):
    results: ClassResult
    standing: Standing
    due: datetime | None


class Term:
    def __init__(self, graded: list[Graded], weights: Mapping[str, float], drop: int) -> None:
        self.weights = {g.results.assignment: weights.get(g.results.assignment, 1) for g in graded}
        self.most = {g.results.assignment: g.results.max_score for g in graded}
        self.drop = drop
        people = graded[0].standing.people
        marked = (person for g in graded for person in g.standing.of)
        everyone = dict.fromkeys([*people.by_key.values(), *marked])
        named = {person: person for g in graded for person in g.standing.of if person.name}
        # Work that belongs to nobody we know gets a row only if that cannot list a person twice.
        alone = not any(not person.only_in for person in everyone) and len(graded) == 1
        chosen = [p if p.name else named.get(p, p) for p in everyone if alone or not p.only_in]
        self.rows = [Row(p) for p in sorted(chosen, key=lambda p: (p.name.casefold(), p.id))]
        self.diagnoses: dict[str, Diagnosis] = {}
        self.doubts = list(people.doubts)
        for one in graded:
            name, standing = one.results.assignment, one.standing
            for row in self.rows:
                row.marks[name] = self._mark(row, one)
                if row.marks[name].state == "unsure" and not standing.unplaced:
                    who = f"{row.person.id} {row.person.name}".strip()
                    self.doubts.append(f"{name}: {who} may have handed in under another id.")
            for person in () if alone else standing.unplaced:
                who = f"{person.id} {person.name}".strip()
                self.doubts.append(f"{name}: no id or e-mail address says whose upload {who} is.")
            self.doubts += [f"{name}: {notice}" for notice in standing.notices]
        for row in self.rows:
            self._add_up(row)

    def _mark(self, row: Row, graded: Graded) -> Mark:
        name, standing = graded.results.assignment, graded.standing
        most = self.most[name]
        if standing.unsure(row.person):
            return Mark(None, most, "unsure")
        if not (result := standing.of.get(row.person)):
            deadline = standing.deadline(row.person, graded.due)
            if deadline and deadline + SLOWEST_CLOCK > datetime.now(UTC).replace(tzinfo=None):
                return Mark(None, most, "not due")
            return Mark(0.0, most, "missing")
        row.exceptions += [f"{name}: {text}" for text in result.exceptions]
        for part in (part for question in result.questions for part in question.parts):
            if part.mistake and not part.passed:
                self.diagnoses[part.mistake.key] = part.mistake
                row.mistakes[part.mistake.key].add(name)
        state = "excused" if result.excused else "pending" if result.score is None else ""
        return Mark(result.score, most, state)

    def _add_up(self, row: Row) -> None:
        marks, weights = row.marks, self.weights
        counted = [k for k, m in marks.items() if weights[k] and m.most and m.state != "excused"]
        if counted and all(marks[k].points is not None for k in counted):
            counted.sort(key=lambda k: (marks[k].share, -weights[k]))
            row.dropped = counted[: min(self.drop, len(counted) - 1)]
            kept = counted[len(row.dropped) :]
            points = sum(weights[k] * marks[k].share for k in kept)
            row.total = round(100 * points / sum(weights[k] for k in kept), 2)

    def persistent(self) -> list[tuple[Diagnosis, list[Row]]]:
        """Each mistake with those who made it in more than one assignment, the commonest first."""
        found = defaultdict(list)
        for row in self.rows:
            for key in (key for key, names in row.mistakes.items() if len(names) > 1):
                found[key].append(row)
        return [(self.diagnoses[k], found[k]) for k in sorted(found, key=lambda k: -len(found[k]))]

    def table(self) -> list[list[object]]:
        table: list[list[object]] = [["student_id", "name", "email", *self.weights, "total"]]
        for row in self.rows:
            marks = ["EX" if m.state == "excused" else m.points for m in row.marks.values()]
            table.append([row.person.id, row.person.name, row.person.email, *marks, row.total])
        return table


def check_weights(weights: Mapping[str, float], graded: list[str], known: list[str]) -> None:
    for name, weight in weights.items():
        if name not in known:
            raise CourseError(f"c.Grading.weights names {name}, which is not an assignment.")
        if not 0 <= weight < math.inf:
            raise CourseError(f"c.Grading.weights gives {name} {weight:g}, which is not a weight.")
    if weights and (lacking := [name for name in graded if name not in weights]):
        raise CourseError(
            f"c.Grading.weights has no weight for {', '.join(lacking)}. Give 0 to leave one out."
        )
