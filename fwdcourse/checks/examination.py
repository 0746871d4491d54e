"""Puts cases to an answer through its probe, and judges each. It never runs a student's code.

The cases go out, but never the seed or an expected value. What comes back is not trusted.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from fwdcourse.checks import diagnose
from fwdcourse.checks.compare import require_close
from fwdcourse.checks.draw import Draw
from fwdcourse.checks.question import Kind, NoLoop, Question
from fwdcourse.checks.trial import Trial, Wrong
from fwdcourse.probing.plain import Case, plain
from fwdcourse.probing.probe import Ask, Version
from fwdcourse.probing.records import EditOutline, Observation, Place, Review

SMALL, LARGE = 4, 40
LOOP_ALLOWANCE = 20
SIMPLE_CASES = 24
LONGEST_REMARK = 2000

Record = TypeVar("Record", EditOutline, Observation, Place, Review)


class CannotJudge(Exception):
    """The probe failed, so nothing can be said of the answer."""


class Task(NamedTuple):
    """A case, with the part that judges it and the value that it expects."""

    part: str | None
    kind: Kind | NoLoop
    case: Case
    expected: Any


class Examination(NamedTuple):
    question: Question
    part: str | None
    ask: Ask

    def observe(self, tasks: Sequence[Task], explain: bool = False) -> list[Observation]:
        return read_observations(self.ask(*to_observe(tasks, explain)), len(tasks))

    def run(self, tasks: Sequence[Task], explain: bool = False) -> list[Trial]:
        return self.judge(tasks, self.observe(tasks, explain)) if tasks else []

    def run_edited(
        self, versions: Sequence[Version], tasks: Sequence[Task], most_steps: int, seconds: float
    ) -> list[list[Trial]]:
        """The trials of each version. Where the probe failed on one, it has fewer."""
        n = len(tasks)
        rows = self.ask("observe_edited", list(versions), _cases(tasks), most_steps, seconds)
        seen = read_observations(rows, len(versions) * n)
        return [self.judge(tasks, seen[k : k + n]) for k in range(0, len(seen), n)]

    def review(self, trial: Trial, strict: bool = False) -> Review:
        return read(Review(), self.ask("review", trial.case, strict))

    def task_of(self, trial: Trial) -> Task:
        kind = next(k for k in self.question.part(self.part).kinds if k.label == trial.kind)
        return Task(self.part, kind, trial.case, trial.expected)

    def judge(self, tasks: Sequence[Task], observations: Sequence[Observation]) -> list[Trial]:
        trials: list[Trial] = []
        for task, seen in zip(tasks, observations, strict=True):
            if seen.fault:
                continue
            wrong, label = None, task.kind.label
            try:
                _require_own_result(seen)
                self.require_right(task, seen.value)
                if seen.changed:
                    text = f"Your function changed {seen.changed}."
                    raise Wrong(text, diagnose.CHANGED_ARGUMENT, "changed-input")
                if isinstance(task.kind, NoLoop):
                    _require_no_growth([t.seen.work for t in trials if t.kind == label], seen.work)
            except Wrong as found:
                wrong = found.with_traceback(None)
            trials.append(Trial(label, task.case, task.expected, seen, wrong))
        return trials

    def require_right(self, task: Task, value: Any) -> None:
        if rule := self.question.part(task.part).rule:
            rule(value, *task.case)
        else:
            require_close(value, task.expected, self.question.tolerance)


def read(blank: Record, row: Any) -> Record:
    """The record that the probe sent, if each field has the type that it has in `blank`."""
    if not isinstance(row, tuple) or len(row) != len(blank):
        raise CannotJudge("The probe sent something unexpected.")
    fields: list[Any] = []
    for default, field in zip(blank, row, strict=True):
        if field is default:
            fields.append(field)
        elif default is None:
            fields.append(plain(field))
        elif isinstance(default, Place):
            fields.append(read(default, field))
        elif isinstance(default, str) and isinstance(field, str):
            fields.append(field[:LONGEST_REMARK])
        elif type(default) is type(field) is int:
            fields.append(min(max(field, 0), 10**12))
        else:
            raise CannotJudge("The probe sent something unexpected.")
    return type(blank)(*fields)


@lru_cache(maxsize=256)
def draw_tasks(question: Question, part: str | None, seed: int) -> tuple[Task, ...]:
    drawn: list[tuple[Kind | NoLoop, Case]] = []
    for kind in question.part(part).kinds:
        draw = Draw(seed, f"{question.name} {part or ''} {kind.label}")
        if isinstance(kind, NoLoop):
            # The large case runs twice: a first call may import something, or plan a shape.
            small, large = kind.make(draw, SMALL), kind.make(draw, LARGE)
            drawn += [(kind, large), (kind, small), (kind, large)]
        else:
            drawn += [(kind, kind.make(draw)) for _ in range(kind.count)]
    return _tasks(question, part, drawn)


@lru_cache(maxsize=256)
def simple_tasks(question: Question, part: str | None, labels: tuple[str, ...]) -> tuple[Task, ...]:
    """Small cases of these kinds. They owe nothing to the seed, which may be secret."""
    kinds = [k for k in question.part(part).kinds if isinstance(k, Kind) and k.label in labels]
    draw = Draw(0, question.name, simple=True)
    rounds = -(-SIMPLE_CASES // len(kinds)) if kinds and question.parameters else 0
    return _tasks(question, part, [(k, k.make(draw)) for _ in range(rounds) for k in kinds])


def _tasks(
    question: Question, part: str | None, drawn: Sequence[tuple[Kind | NoLoop, Case]]
) -> tuple[Task, ...]:
    reference = question.part(part).reference
    return tuple(
        Task(part, kind, plain(case), reference(*plain(case)) if reference else None)
        for kind, case in drawn
    )


def to_observe(tasks: Sequence[Task], explain: bool = False) -> tuple[Any, ...]:
    return "observe", _cases(tasks), explain


def _cases(tasks: Sequence[Task]) -> tuple[Case, ...]:
    return tuple(task.case for task in tasks)


def read_observations(rows: Any, count: int) -> list[Observation]:
    if not isinstance(rows, list) or len(rows) != count:
        raise CannotJudge("The probe sent something unexpected.")
    return [read(Observation(), row) for row in rows]


def _require_own_result(seen: Observation) -> None:
    if seen.borrowed:
        raise Wrong(f"Your function calls {seen.borrowed}.", diagnose.BORROWED)
    if seen.error or seen.absent:
        raise Wrong(f"{seen.error}: {seen.message}".removesuffix(": "), symptom="an-error")


def _require_no_growth(earlier: Sequence[int], work: int) -> None:
    if len(earlier) == 2 and work > earlier[-1] + LOOP_ALLOWANCE:
        raise Wrong(
            f"Python took {earlier[-1]:,} steps for sizes near {SMALL}, "
            f"and {work:,} for sizes near {LARGE}.",
            diagnose.PYTHON_LOOP,
            "slow",
        )
