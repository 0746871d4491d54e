"""The odds that one student's answers were copied from another's, judged by the class alone.

A student who works alone shares a classmate's trait about as often as the rest of the class has
it, whereas a copy keeps most traits however rare they are. Each question gives odds on the second
story against the first, and the odds multiply, except where a habit or ability links two questions.
"""

import heapq
import math
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, combinations

from fwdcourse.grading.traits import KINDS, Traits

# For a verbatim, a renamed, a rearranged and a partial copy: the share of its answers in which each
# kind of trait is the most that is left to find. The remaining answers are redone.
WAYS = (
    (0.8, 0.03, 0.01, 0.01, 0.005, 0.005),
    (0, 0.82, 0.03, 0.01, 0.005, 0.005),
    (0, 0, 0.8, 0.04, 0.005, 0.01),
    (0, 0, 0.35, 0.02, 0.005, 0.005),
)
# Of the copies that are hard to find, how many are made in each way.
SHARES = (0.04, 0.34, 0.6, 0.02)
REDONE = 1 - sum(WAYS[2])
LEAST_ODDS = 1000  # However small the class.
WRONGLY_LISTED = 0.3  # The most honest pairs that the list may be expected to hold.
LOOKUPS = 500  # The shared traits that are followed up for each student, rarest first.
CANDIDATES = 10  # The most classmates with whom each is then compared in full.


class Answers:
    """The traits of the class's answers to one question, by each student's place in the class."""

    def __init__(self, traits: dict[int, Traits]) -> None:
        self.traits = traits
        self.holders: dict[int, set[int]] = defaultdict(set)
        self.explained: set[int] = set()  # The model answer accounts for what these share.
        for n, found in traits.items():
            for trait in chain(*found):
                self.holders[trait].add(n)
        # The same as a bit for each student, since sets would be slow to intersect.
        self.bits = cache(lambda trait: sum(1 << n for n in self.holders.get(trait, ())))

    def clues(self, a: int) -> list[tuple[set[int], float]]:
        """Who has this answer's steps, and who its rarest lesser trait, with the worth of each."""
        x, holders = self.traits[a], self.holders
        whole = [holders[trait] for trait in x.steps or x.text]
        parts = map(holders.__getitem__, chain(x.pieces, x.phrases, x.mistakes))
        wider = [group for group in parts if len(group) not in (1, len(whole[0]))]
        groups = whole + heapq.nsmallest(1, wider, key=lambda g: (len(g), next(iter(g))))
        return [
            (group, math.log1p(kept * len(self.traits) / max(len(group) - 1, 1) / REDONE))
            for group, kept in zip(groups, WAYS[2][2:] if x.steps else (1, 1), strict=False)
        ]

    def ratios(self, a: int, b: int, counted: set[int]) -> list[float]:
        """For each kind of trait, how much more they share than chance would give."""
        x, y, others, ratios = self.traits[a], self.traits[b], len(self.traits) - 1, []
        for ours, theirs, _ in zip(x, y, KINDS, strict=False):
            shared = ours & theirs
            total = sum(1 if t in counted else others / (len(self.holders[t]) - 1) for t in shared)
            ratios.append(total / max(len(ours), len(theirs)) if ours or theirs else 1)
            counted |= shared
        if not (x.steps and y.steps):  # Prose is so easily reworded that a difference says nothing.
            ratios[:3] = [max(1, ratios[0], ratios[4])] * 3
        return ratios


class Odds:
    def __init__(self, questions: Sequence[Answers], size: int) -> None:
        self._questions, self._size = questions, size
        self._habit_lift = cache(lambda habit: self._lift([q.bits(habit) for q in questions], 1))

    def unlikely_pairs(self) -> list[tuple[int, int]]:
        """The likeliest copies first, for as long as few honest pairs can be among them."""
        near = {(min(a, b), max(a, b)) for a in range(self._size) for b in self._nearest(a)}
        ranked = sorted((-round(self._log_odds(*pair), 6), pair) for pair in near)
        copies = 0.0
        for _ in range(20):  # The more copies there are, the likelier each pair is to be one.
            prior = math.comb(self._size, 2) / max(copies, 1)
            honest = {pair: 1 - 1 / (1 + prior * math.exp(min(w, 100))) for w, pair in ranked}
            copies = sum({b: 1 - honest[a, b] for a, b in reversed(honest)}.values())
        return [
            pair
            for (weight, pair), wrong in zip(ranked, accumulate(honest.values()), strict=True)
            if wrong <= WRONGLY_LISTED and -weight > math.log(LEAST_ODDS)
        ]

    def _nearest(self, a: int) -> Iterator[int]:
        """Those for whom a rough reckoning, from a limited search, gives fair odds."""
        clues = [q.clues(a) for q in self._questions if a in q.traits]
        rough: dict[int, float] = defaultdict(float)
        spent = 0
        for group, weight in sorted(chain(*clues), key=lambda clue: len(clue[0])):
            if (spent := spent + len(group)) <= LOOKUPS:
                for b in group:
                    rough[b] += weight
        rough.pop(a, None)
        for b in heapq.nlargest(CANDIDATES, sorted(rough), key=rough.__getitem__):
            best = (max([w for group, w in found if b in group], default=0) for found in clues)
            if sum(best) + len(clues) * math.log(REDONE) > math.log(LEAST_ODDS) / 2:
                yield b

    def _log_odds(self, a: int, b: int) -> float:
        totals, style = [0.0] * len(WAYS), 0.0
        counted: set[int] = set()
        crowds: list[int] = []
        for question in self._questions:
            x, y = question.traits.get(a), question.traits.get(b)
            if not (x and y):  # A blank counts as redone, unless both left it blank.
                totals = [total + math.log(REDONE) * bool(x or y) for total in totals]
                continue
            lift = self._by_habits(question, x.habits & y.habits & counted)
            counted |= x.habits & y.habits
            for steps in x.steps & y.steps:  # A whole crowd may agree on both of two questions.
                crowd = question.bits(steps) ^ (1 << a | 1 << b)
                lift = max([lift, *(self._lift([crowd, other], 2) for other in crowds)])
                crowds.append(crowd)
            if {a, b} <= question.explained:
                continue
            ratios = question.ratios(a, b, counted)
            style = max(style, math.log(max(*ratios[:3], 1) / ratios[2]) if ratios[2] else 0)
            ratios = [max(ratio / lift, min(ratio, 1)) for ratio in ratios]
            for n, way in enumerate(WAYS):
                totals[n] += math.log(1 - sum(way) + sum(map(operator.mul, way, ratios)))
        # Two students may always choose the same names and layout, so that counts only once.
        totals[:2] = (min(total, totals[2] + style) for total in totals[:2])
        odds = (math.exp(min(total, 500)) for total in totals)
        return math.log(max(sum(map(operator.mul, SHARES, odds)), 1e-9))

    def _by_habits(self, question: Answers, habits: frozenset[int]) -> float:
        """How much likelier agreement is, given habits that both have shown in earlier answers."""
        lift, alike, count = 1.0, -1, len(question.traits)
        for habit in sorted(habits, key=lambda h: (-self._habit_lift(h), question.bits(h))):
            alike &= question.bits(habit)
            lift *= min(self._habit_lift(habit), (count - 1) / (alike.bit_count() - 1))
            count = alike.bit_count()
        return lift

    def _lift(self, groups: list[int], errors: int) -> float:
        """How much more the groups overlap than by chance, less so many standard errors."""
        pairs = list(combinations(filter(None, groups), 2))
        seen = sum((x & y).bit_count() for x, y in pairs)
        expected = sum(x.bit_count() * y.bit_count() for x, y in pairs) / self._size
        return max(1, (seen - errors * math.sqrt(seen)) / expected) if seen else 1
