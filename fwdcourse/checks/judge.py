"""Reaches a verdict on one part of a question."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fwdcourse.checks import diagnose, message
from fwdcourse.checks.examination import (
    LONGEST_REMARK,
    CannotJudge,
    Examination,
    draw_tasks,
    read_observations,
    to_observe,
)
from fwdcourse.checks.explain import explain_failure
from fwdcourse.checks.explanation import Explanation
from fwdcourse.checks.question import Question
from fwdcourse.checks.trial import Mistake, Trial
from fwdcourse.checks.verdict import Verdict
from fwdcourse.probing.probe import Ask

__all__ = ["BRIEFLY", "THOROUGHLY", "CannotJudge", "first_request", "judge", "long_loop"]

# How many times the search for a mistake's place may run an edited answer.
BRIEFLY, THOROUGHLY = 100, 5000


def judge(
    question: Question,
    part: str | None,
    seed: int,
    ask: Ask,
    explain: bool | int = True,
    report: object = None,
) -> Verdict:
    """Judge one part.

    Without `explain`, a failure only shows a failing case. A number limits the search's tries.
    `report` is the probe's reply to `first_request`, if the caller has it already.
    """
    examination = Examination(question, part, ask)
    with np.errstate(all="ignore"):
        tasks = draw_tasks(question, part, seed)
        observations = read_observations(report or ask(*to_observe(tasks)), len(tasks))
        if observations[0].absent:
            return message.absent(question.name, observations[0].absent)
        trials = examination.judge(tasks, observations)
        failing = tuple(dict.fromkeys(trial.kind for trial in trials if trial.wrong))
        if not failing:
            if fault := next((seen.fault for seen in observations if seen.fault), ""):
                raise CannotJudge(f"The check of {question.name} could not be run. {fault}")
            return message.passed(question, part, _advice(question, trials))
        if explain:
            told = explain_failure(examination, trials, THOROUGHLY if explain is True else explain)
        else:
            told = Explanation(next(trial for trial in trials if trial.wrong))
    raised = [f"{seen.error}: {seen.message}" for seen in observations if seen.error]
    verdict = message.failed(question, part, failing, told)
    return replace(verdict, errors=tuple(dict.fromkeys(raised)))


def first_request(question: Question, part: str | None, seed: int) -> tuple[object, ...]:
    """The reply to this alone decides whether the part is passed."""
    with np.errstate(all="ignore"):
        return to_observe(draw_tasks(question, part, seed))


def long_loop(question: Question, part: str | None, seed: int, ask: Ask) -> str:
    """The loop that takes the time, if any, of an answer that had to be stopped from outside."""
    with np.errstate(all="ignore"):
        cases = tuple(task.case for task in draw_tasks(question, part, seed))
    found = ask("long_loop", cases)
    return message.long_loop(found[:LONGEST_REMARK]) if isinstance(found, str) and found else ""


def _advice(question: Question, trials: Sequence[Trial]) -> Mistake | None:
    for clue in question.advice:
        if any(diagnose.shows(clue, trial) for trial in trials):
            return clue.mistake
    return None
