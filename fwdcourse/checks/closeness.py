"""Compares what two versions of an answer make of one case."""

from contextlib import suppress

import numpy as np

from fwdcourse.checks.trial import Trial, numbers_in
from fwdcourse.probing.plain import identical


def alike(first: Trial, second: Trial) -> bool:
    return (
        identical(first.seen.value, second.seen.value) and first.seen.changed == second.seen.changed
    )


def closeness(trial: Trial) -> float:
    """From 0 for an error to 4 for a value that is all but right, and 9 for a right one."""
    if not trial.wrong:
        return 10
    if trial.seen.error or trial.wrong.symptom in ("wrong-shape", "nan"):
        return float(not trial.seen.error)
    if trial.wrong.symptom in ("changed-input", "slow"):
        return 9
    with suppress(Exception):
        got, due = (numbers_in(value) for value in (trial.seen.value, trial.expected))
        error = float(np.abs(got - due).sum() / (np.abs(got) + np.abs(due)).sum())
        return 3 + int(np.isclose(got, due).sum()) / due.size - error
    return 2
