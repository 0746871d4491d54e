"""Lists work that agrees more than chance would explain. Nothing here changes a mark."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.odds import CANDIDATES, Answers, Odds
from fwdcourse.grading.results import QuestionResult, StudentResult
from fwdcourse.grading.traits import KINDS, traits_of
from fwdcourse.notebooks import cells_of

SHORT, POPULAR = 12, 0.2  # A right answer with fewer pieces, given by this share, is no evidence.
WHOLESALE = 0.75  # The share of questions on which agreeing with the model is never chance.
RARELY = 1e-4  # Agreement with the model on fewer must be at least this unlikely.


class Evidence(NamedTuple):
    question: str
    what: str
    left: str
    right: str


class Match(NamedTuple):
    student: StudentResult
    other: StudentResult | None  # None stands for the model answers.
    evidence: list[Evidence]
    identical: bool = False


class Similar(NamedTuple):
    pairs: list[Match]  # The likeliest first.
    models: list[Match]

    def rows(self) -> Iterator[list[str]]:
        yield ["student_a", "student_b", "evidence"]
        for a, b, evidence, identical in self.pairs:
            found = "; ".join(f"{e.question}: {e.what}" for e in evidence)
            yield [a.id, b.id if b else "", "identical files" if identical else found]


class _Question(Answers):
    def __init__(
        self, answers: dict[int, QuestionResult], model: str, stub: str, supplied: frozenset[int]
    ) -> None:
        self.answers, self.model, self.short = answers, model, set()
        read, traits = cache(traits_of), {}
        for n, answer in answers.items():
            found = read(answer.source, answer.written, stub)
            failed = [part for part in answer.parts if part.passed is False]
            if not failed and 0 < len(found.pieces) < SHORT:
                self.short.add(n)
            if not (found.text | found.steps) & supplied:
                traits[n] = found._replace(
                    pieces=found.pieces - supplied,
                    phrases=found.phrases - supplied,
                    mistakes=frozenset(hash((p.mistake.key,)) for p in failed if p.mistake),
                    habits=found.habits | {hash(("failed", bool(failed)))},
                )
        super().__init__(traits)
        ours = read(model, any(answer.written for answer in answers.values()), stub)
        self.model_is_long = len((ours.pieces or ours.phrases) - supplied) >= SHORT
        self.like_model = {
            n: same[0]
            for n, found in traits.items()
            if (same := [k for k, x, y in zip(KINDS[:3], found, ours, strict=False) if x & y])
        }

    def evidence(self, a: int, b: int) -> Iterator[tuple[int, Evidence]]:
        """The rarest thing that the two answers share, with how many have it."""
        if not {a, b} <= self.traits.keys() or {a, b} <= self.explained:
            return
        x, y, popular = self.traits[a], self.traits[b], max(POPULAR * len(self.traits), 2)
        shared = [(len(self.holders[t]), k) for k in range(len(KINDS)) for t in x[k] & y[k]]
        if a in self.short and any(len(self.holders[t]) > popular for t in x.steps):
            shared = [(count, k) for count, k in shared if KINDS[k].endswith("wording")]
        if shared := [(count, k) for count, k in shared if count <= popular or k < 3]:
            count, kind = min(shared)
            left, right = self.answers[a], self.answers[b]
            what = f"{KINDS[kind]}, in {count} of {len(self.answers)} answers"
            told = (p.mistake for p in left.parts if p.mistake)
            named = [m.title for m in told if hash((m.key,)) in x.mistakes & y.mistakes]
            what += f" (both were told: {named[0]})" if named else ""
            yield count, Evidence(left.name, what, left.source, right.source)


def find_similar(
    assignment: Assignment, students: Sequence[StudentResult], uploads: Mapping[str, Sequence[str]]
) -> Similar:
    """`uploads` has the digests of each student's files."""
    students = [s for s in students if any(question.source for question in s.questions)]
    questions = list(_questions(assignment, students))
    models = {n: alike for n in range(len(students)) if (alike := _from_model(questions, n))}
    for question in questions:
        question.explained = models.keys() & question.like_model.keys()
    identical: dict[tuple[int, int], bool] = {}
    with_file: dict[str, list[int]] = defaultdict(list)
    for n, student in enumerate(students):
        for digest in uploads.get(student.id, ())[:1]:
            identical |= {(earlier, n): True for earlier in with_file[digest][:CANDIDATES]}
            with_file[digest].append(n)
    pairs = []
    for a, b in dict.fromkeys([*identical, *Odds(questions, len(students)).unlikely_pairs()]):
        evidence = [e for _, e in sorted(chain(*(q.evidence(a, b) for q in questions)))]
        if len(evidence) > 1 or (a, b) in identical:
            pairs.append(Match(students[a], students[b], evidence, (a, b) in identical))
    matches = [Match(students[n], None, evidence) for n, evidence in models.items()]
    return Similar(pairs, sorted(matches, key=lambda match: -len(match.evidence)))


def _questions(assignment: Assignment, students: Sequence[StudentResult]) -> Iterator[_Question]:
    released = cells_of(assignment.released)
    supplied = frozenset().union(*chain(*(traits_of(c.source, c.kind != "code") for c in released)))
    answers: dict[str, dict[int, QuestionResult]] = defaultdict(dict)
    for n, student in enumerate(students):
        for question in student.questions:
            if question.source:
                answers[question.name][n] = question
    for cell, stub in zip(cells_of(assignment.notebook), released, strict=True):
        if cell.solution:
            model = re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?", "", cell.source)
            yield _Question(answers[cell.grade_id], model, stub.source, supplied)


def _from_model(questions: list[_Question], n: int) -> list[Evidence]:
    """Rare agreement counts, and so does wholesale agreement, since a whole class may have it."""
    same = [q for q in questions if n in q.like_model]
    long = [q for q in same if q.model_is_long]
    chance: float = math.comb(len(questions), len(long))
    chance *= math.prod(len(q.like_model) / len(q.answers) for q in long)
    if len(long) < 2 or (len(same) < WHOLESALE * len(questions) and chance > RARELY):
        return []
    return [
        Evidence(q.answers[n].name, q.like_model[n], q.answers[n].source, q.model) for q in long
    ]
