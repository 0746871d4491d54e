"""Notices an argument that is never used, and a test that errs in one direction only."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from fwdcourse.checks.compare import is_close
from fwdcourse.checks.examination import Examination
from fwdcourse.checks.trial import Trial
from fwdcourse.probing.plain import plain
from fwdcourse.probing.records import Review


def find(
    examination: Examination, trials: Sequence[Trial], review: Review
) -> tuple[str, str] | None:
    """A title and an explanation."""
    names = examination.question.parameters
    failed = [trial for trial in trials if trial.wrong]
    for n, name in enumerate(review.parameters.split()[: len(names)]):
        if name in review.unused.split() and _matters(examination, n, trials):
            text = f"Your function never uses its argument `{name}`, but the result depends on it."
            return "Ignores an argument", text

    decisions = {t.expected for t in failed if isinstance(t.expected, bool | np.bool_)}
    if len(decisions) == 1 and all(is_close(t.seen.value, not t.expected) for t in failed):
        said, manner = ("False", "strict") if decisions.pop() else ("True", "lenient")
        return f"Is too {manner}", (
            f"Your test is too {manner}: whenever it is wrong, it says {said}. "
            "Go through the task's conditions one by one on this case."
        )
    return None


def _matters(examination: Examination, n: int, trials: Sequence[Trial]) -> bool:
    """Some tasks give an argument on purpose that the answer does not need."""
    if n >= len(trials[0].case) or callable(trials[0].case[n]):  # A function is there to be used.
        return True
    for trial in trials:
        with suppress(Exception):
            task = examination.task_of(trial)
            case = (*trial.case[:n], _another(trial.case[n]), *trial.case[n + 1 :])
            if reference := examination.question.part(task.part).reference:
                if not is_close(reference(*plain(case)), trial.expected):
                    return True
            elif not trial.seen.error:
                [again] = examination.judge([task._replace(case=case)], [trial.seen])
                if str(again.wrong) != str(trial.wrong):
                    return True
    return False


def _another(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_another, value))
    return not value if type(value) is bool else value * 2 + 1
