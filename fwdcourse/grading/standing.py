"""Turns the marks of one assignment's uploads into people's, with lateness and exceptions."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from urllib.parse import quote

from fwdcourse.grading.exceptions import FILE, Rule, refuse
from fwdcourse.grading.gradebook import StudentRows
from fwdcourse.grading.intake import Submission
from fwdcourse.grading.lateness import LatePenalty
from fwdcourse.grading.people import CANVAS, People, Person
from fwdcourse.grading.results import ClassResult, StudentResult
from fwdcourse.grading.sheets.matching import name_words, plain_id


class Standing:
    """Whose each upload is, and which exceptions each person has. Refuses rows that conflict."""

    def __init__(
        self, name: str, people: People, uploads: Mapping[str, Submission], rules: list[Rule]
    ) -> None:
        self.name, self.people, self._uploads = name, people, uploads
        moodle = any(upload.platform == "Moodle" for upload in uploads.values())
        self.owners: dict[str, Person] = {}
        self._work: dict[Person, list[str]] = defaultdict(list)
        self._teams: dict[Person, list[Person]] = {}
        for student, upload in uploads.items():
            owner = self.owners[student] = people.owner(name, upload, moodle)
            if moodle and (team := people.team(name, upload)):
                self._teams[owner] = team
            for person in self._teams.get(owner, [owner]):
                self._work[person].append(student)
        self.notices: list[str] = []
        self.of: dict[Person, StudentResult] = {}
        self.rules: dict[Person, list[Rule]] = defaultdict(list)
        self._leaders: dict[Person, Person] = {}
        self._by_id = {plain_id(student): owner for student, owner in self.owners.items()}
        self._sheets = {sheet for person in self._work for sheet in person.sheets}
        claimed = {self._by_id.get(plain_id(r.value)) for r in rules if r.kind == "group"}
        self.unplaced = [p for p in self._work if p.only_in and p not in claimed]
        self._assign(rules)

    def unsure(self, person: Person) -> bool:
        """Whether we cannot say which work, if any, is theirs."""
        person = self._leaders.get(person, person)
        if person in self._work or person in self._teams:
            return len(self._work.get(person, ())) > 1
        if person.only_in not in ("", self.name):
            return True
        if self.name in person.sheets:
            return person in self._in_doubt
        if self.people.has_class_list and person.sheets and person.sheets.isdisjoint(self._sheets):
            return True  # No id of theirs is of the kind that these uploads have.
        namesakes = self._namesakes.get(name_words(person.name), ()) if person.name else ()
        return bool(self.unplaced) or any(person.sheets.isdisjoint(p.sheets) for p in namesakes)

    @cached_property
    def _namesakes(self) -> dict[frozenset[str], list[Person]]:
        found = defaultdict(list)
        for person in self._work:
            found[name_words(person.name)].append(person)
        return found

    @cached_property
    def _in_doubt(self) -> set[Person]:
        """Those in the worksheet who have the number, or may be in the team, of unplaced work."""
        numbers = {person.key[1] for person in self.unplaced}
        rows = self.people.rows[self.name].values()
        return {p for entry, p in rows if entry.number in numbers or (entry.team and numbers)}

    def _assign(self, rules: list[Rule]) -> None:
        problems = {}
        for rule in rules:
            try:
                person = self._find(rule.student, rule)
                leader = self._find(rule.value, rule) if rule.kind == "group" else None
            except ValueError as error:
                problems[rule.line] = str(error)
                continue
            if not person or (rule.kind == "group" and not leader):
                continue
            for other in self.rules[person]:
                if other.kind == rule.kind and (rule.kind != "adjustment" or other[5:] == rule[5:]):
                    problems[rule.line] = f"Line {other.line} says this of {rule.student} already."
            self.rules[person].append(rule)
            if leader and leader != person:
                self._leaders[person] = leader
        for person, leader in self._leaders.items():
            rule = next(rule for rule in self.rules[person] if rule.kind == "group")
            if leader in self._leaders:
                problems[rule.line] = f"{rule.value} has someone else's mark. Name who hands in."
        refuse(problems)
        for entry, person in self.people.rows[CANVAS].values():
            if self.name in entry.excused.split("/") and not self._rule(person, "excused"):
                self.rules[person].append(Rule(0, person.id, self.name, "excused", "", ""))

    def _find(self, text: str, rule: Rule) -> Person | None:
        """The id that reports show comes before a person's other ids."""
        key, people = plain_id(text), self.people
        kinds = "Canvas", "upload", "number", "login"
        known = {people.by_key[kind, key] for kind in kinds if (kind, key) in people.by_key}
        found = {person for person in known if person.key[1] == key}
        if owner := self._by_id.get(key):
            found.add(owner)
        if key in people.rows[self.name] and (not owner or owner in self._teams):
            found.add(people.rows[self.name][key][1])
        if len(found := found or known) > 1:
            raise ValueError(
                f"{text} could mean two people or groups. Give an e-mail address instead."
            )
        if found:
            return found.pop()
        if text not in people.uploaders:
            if people.has_class_list and not self.unplaced:
                raise ValueError(
                    f"Nobody in the class has the id or e-mail address {text}. If it is right, "
                    "give a sheet that lists them to `fwdcourse totals`."
                )
            self.notices.append(f"{FILE}, line {rule.line}: no sheet or upload has {text} yet.")
            if "@" in text or " " in text:
                return None
        return None if self.unplaced or self._teams else Person(("upload", key), text)

    def _rule(self, person: Person, kind: str) -> Rule | None:
        return next((rule for rule in self.rules.get(person, ()) if rule.kind == kind), None)

    def _extensions(self, person: Person) -> list[Rule]:
        """One that is given for a group's upload holds for all its members."""
        leader = self._leaders.get(person, person)
        sharers = dict.fromkeys([person, leader, *map(self.owners.get, self._work.get(leader, ()))])
        return [rule for p in sharers if p and (rule := self._rule(p, "extension"))]

    def deadline(self, person: Person, due: datetime | None) -> datetime | None:
        times = [due]
        for until in (rule.until for rule in self._extensions(person)):
            times.append(until if isinstance(until, datetime) else due and due + until)
        return max(filter(None, times), default=None)

    def settle(
        self,
        results: ClassResult,
        rows: Mapping[str, StudentRows],
        due: datetime | None,
        penalty: LatePenalty,
    ) -> None:
        """Complete `results`, whose students have only what their uploads earned."""
        earned = {student.id: student for student in results.students}

        def mark(person: Person, own: StudentResult) -> StudentResult:
            source = self._leaders.get(person, person)
            upload = next(iter(self._work.get(source, ())), self._by_upload.get(source))
            work = own if person not in self._leaders and own.id in earned else None
            work = work or earned.get(upload or "") or own
            stored = rows[work.id].submission if work.id in rows else None
            time, granted = (stored.timestamp, stored.extension) if stored else (None, None)
            extended = due and due + (granted or timedelta())
            limit = max(filter(None, [self.deadline(person, due), extended]), default=None)
            seconds = max(0.0, (time - limit).total_seconds()) if time and limit else 0.0
            flagged = work.late and not (granted or self._extensions(person))
            points, why = 0.0, ""
            if not work.cause:
                points, why = penalty.of(work, results.max_score, seconds, flagged and not time)
            result = replace(work, late=flagged or seconds > 0, late_penalty=points, late_why=why)
            if work is not own:
                result = replace(result, id=own.id, name=own.name, shares=work.id)
            return self._excepted(person, result, work.name or work.id)

        for n, student in enumerate(results.students):
            owner = self.owners[student.id]
            result = results.students[n] = mark(owner, student)
            self.of |= dict.fromkeys(self._teams.get(owner, [owner]), result)
        shown = {self.owners[student] for student in earned}
        for person in dict.fromkeys([*self.people.in_class(self.name), *self.rules]):
            rules = self.rules.get(person, ())
            if person in shown:
                continue
            if self.unsure(person):
                wait = "waits until it is clear which work is theirs"
                self.notices += [f"{FILE}, line {r.line}: this {wait}." for r in rules if r.line]
                continue
            if rules:
                # This names a folder, and a Moodle upload may have the same number by chance.
                folder = quote(person.id, "@+ ")[:100]
                folder = (
                    f"person-{folder}" if folder in self._uploads or folder[0] == "." else folder
                )
                result = mark(person, StudentResult(folder, person.name))
                if result.shares or result.excused or self._rule(person, "adjustment"):
                    self.of[person] = result
                    results.others.append(result)
            if person not in self.of and not self._work.get(person):
                results.absent.append(StudentResult(person.id, person.name))
        results.notices[:0] = self.notices

    @cached_property
    def _by_upload(self) -> dict[Person, str]:
        return {owner: student for student, owner in self.owners.items()}

    def _excepted(self, person: Person, result: StudentResult, handed_in_by: str) -> StudentResult:
        rules = self.rules.get(person, [])
        if not (rules or result.shares):
            return result
        # What was decided about a whole team's upload holds for each member.
        if (team := self.owners.get(result.shares)) and team in self._teams:
            rules = [*rules, *self.rules.get(team, ())]
        said = []
        if result.shares:
            group = self._rule(person, "group") or Rule(0, "", "", "", "", "")
            said.append(group.tell(f"This is the group's work, handed in by {handed_in_by}"))
        for rule in rules:
            if rule.kind == "extension":
                word = "until" if isinstance(rule.until, datetime) else "of"
                said.append(rule.tell(f"An extension {word} {rule.value} was granted"))
            elif rule.kind == "adjustment":
                said.append(rule.tell(f"The mark was adjusted by {rule.points:+g}"))
            elif rule.kind == "excused":
                return replace(
                    result, excused=True, exceptions=(rule.tell("The assignment was excused"),)
                )
        return replace(result, adjustment=sum(r.points for r in rules), exceptions=tuple(said))
