"""A generated class of students who work alone, with a few disguised copies among them.

Nothing is run: each answer has the verdict that the bank gives the answer it was restyled from.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fwdcourse.banks import read_bank, right
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.results import Diagnosis, PartResult, QuestionResult, StudentResult
from fwdcourse.notebooks import cells_of
from sample_class.styles import DISGUISES, HABITS, restyled


class Kind(NamedTuple):
    """How the students who work alone differ."""

    keeps_a_habit: float  # The chance that a habit of theirs shows in an answer.
    tastes: int | None  # How many ways there are to choose names and comments, if only a few.
    crowding: float  # The nth most popular answer is given in proportion to 1 / n ** crowding.


KINDS = {
    "varied": Kind(0.8, None, 1),
    "set-in-their-ways": Kind(1, 12, 1),
    "names-only": Kind(0, 40, 0),
    "crowded": Kind(0, None, 1),
}


def class_with_copies(
    assignment: Assignment,
    size: int,
    copies: int,
    seed: int | str,
    kind: Kind = KINDS["varied"],
    most_redone: int = 3,
) -> tuple[list[StudentResult], set[frozenset[str]]]:
    """`size` independent students and `copies` more, with the ids of each copy and its source."""
    rng, bank = random.Random(seed), read_bank(assignment.public.parent)
    ways = {}
    for cell in cells_of(assignment.notebook):
        if cell.solution and cell.kind == "code":
            answers = [right("model", cell.source), *bank[cell.grade_id]]
            ways[cell.grade_id] = rng.sample(answers, len(answers))  # The most popular first.

    def alone() -> Iterator[QuestionResult]:
        habits = [habit for habit, share in HABITS.items() if rng.random() < share]
        skill, taste = rng.betavariate(4, 1.3), kind.tastes and rng.randrange(kind.tastes)
        for name, found in ways.items():
            if rng.random() < (1 - skill) / 8:
                yield QuestionResult(name, (PartResult(name, 0, 1, False),))
                continue
            is_right = rng.random() < skill
            found = [way for way in found if way.is_right == is_right]
            [way] = rng.choices(found, [(n + 1) ** -kind.crowding for n in range(len(found))])
            shown = [habit for habit in habits if rng.random() < kind.keeps_a_habit]
            mistake = Diagnosis(way.mistake, way.label, "") if way.mistake else None
            part = PartResult(name, is_right, 1, is_right, mistake=mistake)
            yield QuestionResult(name, (part,), source=restyled(way.source, shown, rng, taste))

    work, planted = [list(alone()) for _ in range(size)], set()
    for source in rng.sample(range(size), copies):
        redone = rng.sample(range(len(ways)), rng.randint(0, most_redone))
        care = rng.choice([0, 1, 1])  # A third change only the names, comments and spacing.
        disguises = [way for way, share in DISGUISES.items() if rng.random() < care * share]
        copy = list(alone())
        for n, answer in enumerate(work[source]):
            if n not in redone:
                disguised = answer.source and restyled(answer.source, disguises, rng, None)
                copy[n] = replace(answer, source=disguised)
        planted.add(frozenset([str(source), str(len(work))]))
        work.append(copy)
    students = [StudentResult(str(n), f"Student {n}", tuple(w)) for n, w in enumerate(work)]
    return students, planted
