"""Finds where a mistake is, by searching for small edits of the answer that make it pass."""

import pickle
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fwdcourse.checks import diagnose
from fwdcourse.checks.closeness import alike, closeness
from fwdcourse.checks.compare import is_close
from fwdcourse.checks.editing import Editor
from fwdcourse.checks.examination import Examination, Task, draw_tasks
from fwdcourse.checks.explanation import Found
from fwdcourse.checks.hints import SUSPECT_KINDS, without_detour
from fwdcourse.checks.trial import Trial, complexity, numbers_in, simplest
from fwdcourse.probing import edits
from fwdcourse.probing.probe import Version

MOST_LINES = 2
MOST_HALVES, MOST_RESULTS = 8, 40
FIRST_EDITS = 5
BATCH = 32
MOST_STEPS = 50_000
RANKS = range(len(edits.RANKS))
# The share of the budget at which each stage stops.
SINGLES, SMALL_CASES, PAIRS = 0.68, 0.78, 0.93
# An edit that leaves cases failing has to mend this many, and this share of them.
LEAST_MENDED, LEAST_SHARE, NUDGES_SHARE = 2, 0.08, 0.3

_OFF_BY_ONE, _ADJUSTMENTS = "off by one", edits.RANKS.index(edits.additions.adjustments)
# These mend scattered cases by accident, so they need the larger share.
_NUDGES = ("comparison", "limit", _OFF_BY_ONE, "number")


class Half(NamedTuple):
    """What an edit does that mends one mistake of two."""

    mended: int
    shown: Trial  # a case on which the original answer suffers from that mistake
    left: Task  # one on which the edited answer still fails


class Search:
    """Each public method gives nothing if it is not sure."""

    def __init__(
        self,
        examination: Examination,
        trials: Sequence[Trial],
        shown: Trial,
        tries: int,
        started: float,
    ) -> None:
        """`started` is the CPU time at which the explanation began."""
        self._examination, self._trials, self._shown = examination, trials, shown
        self._tasks = [examination.task_of(trial) for trial in trials]
        self._steps = min(MOST_STEPS, 500 + 4 * max(trial.seen.work for trial in trials))
        # Small whole numbers often come out right by luck, so edits first meet an ordinary case.
        similar = [t for t in trials if t.wrong and bool(t.seen.error) == bool(shown.seen.error)]
        self._first = min(similar[:6], key=lambda trial: complexity(trial)[1])
        self._screen = examination.task_of(self._first)
        self._editor = Editor(examination, self._screen, tries, started)
        self._traps: list[Task] = []  # Cases that have caught a promising edit.
        self._results: dict[Version, Trial] = {}  # What single edits make of the first case.
        self._halves: dict[Version, Half] = {}
        self._met: set[Version] = set()

    def confirm(self) -> Found | None:
        """The line of a mistake that has been named already, if one plain edit mends it."""
        ways = self._ways((), self._screen, RANKS[:2], 1)
        hints = [self._editor.hint(way).on_whole_line() for way in ways]
        # A line that only hands values back can make up for a mistake anywhere above it.
        if len(hints) != 1 or re.fullmatch(r"return [\w, ]+", hints[0].place.line):
            return None
        return Found([hints])

    def run(self) -> Found | None:
        for base, failure, ranks, until in self._plan():
            if ways := self._ways(base, failure, ranks, until):
                if base:
                    return self._pair(base, ways)
                return (
                    Found([[self._editor.hint(way)] for way in ways])
                    if len(ways) <= MOST_LINES
                    else None
                )
        return self._best_half() or self._suspect()

    def _pair(self, base: Version, ways: list[Version]) -> Found | None:
        """Of two edits that pass together, those that have no stand-in on another line."""
        first, second = self._editor.hint(base), self._editor.hint(ways[0])
        if first.edit == second.edit == "items" and min(rank for rank, _ in ways[0]) > 1:
            return None  # Reversing twice, for one, mends nothing that was wrong in either place.
        result = self._results.get(base)
        twins = [
            v
            for v, t in self._results.items()
            if result and alike(t, result)
            if v[0][0] == base[0][0] or self._editor.kind(v) == first.edit
        ]
        lines = {self._editor.hint(twin).place.number for twin in twins[:MOST_HALVES]}
        sure = [first] * (len(lines) < 2) + [second] * (len(ways) < 2)
        if len(sure) == 2:
            return Found([without_detour(first, second)])
        return Found([sure], self._shown) if sure else None

    def _plan(self) -> Iterator[tuple[Version, Task, Sequence[int], float]]:
        """A version to edit further, its failing case, the ranks, and the budget to stop at."""
        yield (), self._screen, RANKS, SINGLES
        ranked, before = self._by_closeness(), closeness(self._first)
        nearer = [version for version in ranked if closeness(self._results[version]) > before]
        if self._editor.spent < SINGLES:  # Otherwise a single edit may yet have done.
            self._find_known_remainders(nearer[:MOST_RESULTS])
        # On a small case, one of two mistakes often makes no difference.
        for trial in self._small_cases():
            yield (), self._examination.task_of(trial), RANKS[:1], SMALL_CASES
        if self._shown.seen.error:  # An error is explained already.
            ranked = nearer = []
        halves = sorted(self._halves, key=lambda version: -self._halves[version].mended)
        firsts = {version: self._halves[version].left for version in halves[:FIRST_EDITS]}
        firsts |= {v: self._screen for v in nearer[:FIRST_EDITS] if v not in firsts}
        for rank in RANKS[:4]:
            for version, left in firsts.items():
                # Another variable, made to suit by a second edit, is a detour.
                if rank < 2 or self._editor.kind(version) != "variable":
                    yield version, left, [rank], PAIRS
        yield from ((v, self._screen, RANKS[:1], PAIRS) for v in ranked if v not in firsts)

    def _small_cases(self) -> list[Trial]:
        kinds = dict.fromkeys(t.kind for t in [self._shown, *self._trials] if t.wrong)
        small = [simplest(t for t in self._trials if t.wrong and t.kind == k) for k in kinds]
        return [trial for trial in small if trial is not self._first][:3]

    def _ways(self, base: Version, task: Task, ranks: Sequence[int], until: float) -> list[Version]:
        """For each line that has one, the likeliest further edit that passes everything."""
        found: dict[int, Version] = {}

        def gather(versions: list[Version]) -> None:
            for version in self._passing(versions, task, until):
                if len(found) <= MOST_LINES and self._clears_traps(version):
                    line = self._editor.hint(version).place.number
                    if line not in found and self._holds(version):
                        found[line] = version

        for rank in ranks:
            gather(self._editor.versions(base, rank) if self._editor.spent < until else [])
            if found:
                # A `- 1` that can go may be right, and lack a `+ 1` where its result is used.
                if rank == 0 and _OFF_BY_ONE in map(self._editor.kind, found.values()):
                    added = self._editor.versions(base, _ADJUSTMENTS)
                    gather([v for v in added if self._editor.kind(v) == _OFF_BY_ONE])
                best = min(map(self._editor.tier, found.values()))
                return [way for way in found.values() if self._editor.tier(way) == best]
        return []

    def _passing(self, versions: list[Version], task: Task, until: float) -> Iterator[Version]:
        versions = [version for version in versions if version not in self._met]
        for start in range(0, len(versions), BATCH):
            if self._editor.spent >= until:
                return
            batch = versions[start : start + BATCH]
            for version, trials in zip(
                batch, self._editor.run(batch, [task], self._steps), strict=True
            ):
                if trials and not trials[0].wrong:
                    self._met.add(version)
                    yield version
                elif trials and len(version) == 1 and task is self._screen:
                    self._results[version] = trials[0]

    def _clears_traps(self, version: Version) -> bool:
        [trials] = self._editor.run([version], self._traps, MOST_STEPS)
        return len(trials) == len(self._traps) and not any(trial.wrong for trial in trials)

    @cached_property
    def _other_parts(self) -> tuple[list[Task], list[Trial]]:
        question, part, _ = self._examination
        names = [name for name in question.parts if name != (part or "")]
        tasks = [task for name in names for task in draw_tasks(question, name, 0)]
        return tasks, self._examination.run(tasks)

    def _holds(self, version: Version) -> bool:
        """Whether it passes every part. If it only mends some cases and breaks none, note that."""
        pairs: list[tuple[Trial, Trial]] = []
        left: list[Task] = []
        for others in False, True:
            tasks, olds = self._other_parts if others else (self._tasks, self._trials)
            [news] = self._editor.run([version], tasks, MOST_STEPS)
            if not len(news) == len(olds) == len(tasks):
                return False
            wants_half = len(version) == 1 and len(self._halves) < MOST_HALVES
            for task, old, new in zip(tasks, olds, news, strict=True):
                if new.wrong and not (old.wrong and wants_half):
                    self._traps = [task, *self._traps[:3]]
                    return False
                left += [task] * bool(new.wrong)
            pairs += zip(olds, news, strict=True)
        if left:
            self._weigh_half(version, pairs, left)
        return not left

    def _weigh_half(
        self, version: Version, pairs: list[tuple[Trial, Trial]], left: list[Task]
    ) -> None:
        question, part, _ = self._examination
        here = [old for old, new in pairs[: len(self._trials)] if old.wrong and not new.wrong]
        if all(_is_guessable(new.seen.value) for old, new in pairs if old.wrong and not new.wrong):
            return
        # The small cases come after the drawn ones, and pass too easily to count.
        drawn = pairs[: len(draw_tasks(question, part, 0))] + pairs[len(self._trials) :]
        mends = [not new.wrong for old, new in drawn if old.wrong]
        share = NUDGES_SHARE if self._editor.kind(version) in _NUDGES else LEAST_SHARE
        if here and sum(mends) >= max(LEAST_MENDED, share * len(mends)):
            self._halves[version] = Half(sum(mends), simplest(here), left[0])

    def _find_known_remainders(self, nearer: list[Version]) -> None:
        """An edit has mended one mistake if it comes nearer, and what it leaves is a known one."""
        question = self._examination.question
        for version in nearer:
            if self._editor.spent > SMALL_CASES:
                return
            if version in self._halves or not diagnose.foreseen(question, self._results[version]):
                continue
            [news] = self._editor.run([version], self._tasks, MOST_STEPS)
            if len(news) == len(self._tasks) and diagnose.modelled(question, news):
                pairs = zip(self._trials, news, strict=True)
                moved = [(old, new) for old, new in pairs if not alike(old, new)]
                gains = [closeness(new) > closeness(old) for old, new in moved]
                if all(old.wrong for old, _ in moved) and sum(gains) > 0.7 * len(gains):
                    shown = simplest(old for old, _ in moved)
                    self._halves[version] = Half(0, shown, self._screen)

    def _best_half(self) -> Found | None:
        """Many edits mend a few cases by accident, so only a plain one that has no rival counts."""
        plain = [version for version in self._halves if self._editor.is_plain(version)]
        most = max((self._halves[version].mended for version in plain), default=0)
        best = [v for v in plain if self._halves[v].mended >= most / 2]
        hints = [self._editor.hint(v) for v in best if v[0][0] == min(best)[0][0]]
        if len({hint.place.number for hint in hints}) != 1:
            return None
        # Code that is only wrong does less harm when it is gone, just as needless code does.
        hint = hints[0]._replace(edit="doubtful") if hints[0].edit == "needless" else hints[0]
        return Found([[hint]], self._halves[min(best)].shown)

    def _by_closeness(self) -> list[Version]:
        """One edit for each new result, the nearest to the right one first."""
        distinct: dict[object, Version] = {}
        for version, trial in self._results.items():
            if not trial.seen.error and not alike(trial, self._first):
                distinct.setdefault((trial.seen.changed, pickle.dumps(trial.seen.value)), version)
        return sorted(distinct.values(), key=lambda version: -closeness(self._results[version]))

    def _suspect(self) -> Found | None:
        """A clip, an epsilon or a rounding that acts on every failing case, and on few others."""
        for version in self._editor.versions((), 0):
            if self._editor.kind(version) in SUSPECT_KINDS and self._editor.spent < 1:
                tasks, olds = self._other_parts
                olds = [*self._trials, *olds]
                [news] = self._editor.run([version], self._tasks + tasks, MOST_STEPS)
                unmoved = [
                    old
                    for old, new in zip(olds, news, strict=False)
                    if new.seen.error or is_close(new.seen.value, old.seen.value)
                ]
                passes = sum(not old.wrong for old in olds)
                is_rare = len(news) == len(olds) and len(unmoved) > max(3, passes / 2)
                if is_rare and not any(old.wrong for old in unmoved):
                    return Found([[self._editor.hint(version)._replace(edit="suspect")]])
        return None


def _is_guessable(value: object) -> bool:
    """Labels, truth values and small counts often come out right for the wrong reason."""
    return set(numbers_in(value)) <= set(range(-1, 10))
