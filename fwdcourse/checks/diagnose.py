"""Names the mistake behind a set of trials, or stays silent if it is not sure."""

from collections.abc import Callable, Sequence
from typing import Any

from fwdcourse.checks.compare import is_close
from fwdcourse.checks.question import Question
from fwdcourse.checks.trial import Clue, Mistake, Trial, simplest
from fwdcourse.probing.plain import Opaque, identical, plain

BORROWED = Mistake(
    "borrowed",
    "Hands the job to fwdlib",
    "An answer that leaves its work to fwdlib, or to the checker, earns nothing. "
    "Take that call out of your function; you may compare with fwdlib in a cell of your own.",
    "sweep",
)
CHANGED_ARGUMENT = Mistake(
    "changed-argument",
    "Changes an argument",
    "Your function writes into something that belongs to its caller. Assigning to an index, "
    "+= and append all change an object in place, and a second name for it is not a copy.",
    "changed-input",
)
PYTHON_LOOP = Mistake(
    "python-loop",
    "Loops in Python",
    "The values are right, but Python takes a step for each entry, row or column. Comprehensions, "
    "np.vectorize and np.apply_along_axis are loops too. Which operation takes the whole array?",
    "loops",
)
NO_RETURN = Mistake(
    "no-return",
    "Returns None",
    "Your function returns None. Follow it by hand on this case: where does it end?",
    "wrong-shape",
)
RAISE_LEFT_IN = Mistake(
    "raise-left-in",
    "Reaches an unfinished stub",
    "Your code reaches a `raise NotImplementedError()`. Delete that line from your answer; "
    "if it lies in another function that you call, finish that function and run its cell.",
    "an-error",
)
UNKNOWN_NAME = Mistake(
    "unknown-name",
    "Uses an undefined name",
    "Python does not know that name when your function runs. Check its spelling against the "
    "arguments, and that the cell which defines it has been run.",
    "an-error",
)
NOTEBOOK_VARIABLE = Mistake(
    "notebook-variable",
    "Reads a notebook variable for an argument",
    "Your function ignores one of its arguments, and reads a variable from elsewhere in the "
    "notebook. That works on your own example and on nothing else.",
    "wrong-numbers",
)
ARRAY_AS_CONDITION = Mistake(
    "array-as-condition",
    "Uses if or max on a whole array",
    "`if`, `and`, `or` and Python's own max and min each make one decision, but a comparison of "
    "arrays holds one for every entry. You need an operation that works entry by entry.",
    "activations",
)
CONSTANT = Mistake(
    "constant",
    "Returns the same value for every input",
    "Your function gave the same result on every case that was tried, although they call for "
    "different ones. Find the step that should tell them apart, and print what it works out.",
    "wrong-numbers",
)

_ERRORS = (
    RAISE_LEFT_IN.when(lambda trial: trial.raised("NotImplementedError")),
    UNKNOWN_NAME.when(lambda trial: trial.raised("NameError")),
    ARRAY_AS_CONDITION.when(
        lambda trial: trial.raised("is ambiguous") or trial.raised("Boolean value of Tensor")
    ),
)


def diagnose(question: Question, trials: Sequence[Trial]) -> Mistake | None:
    failed = [trial for trial in trials if trial.wrong]
    raised = [trial for trial in failed if trial.seen.error]
    named = {trial.wrong.mistake for trial in failed if trial.wrong}
    if BORROWED in named:
        return BORROWED
    if any(trial.seen.stray for trial in failed):
        return NOTEBOOK_VARIABLE
    if all(trial.seen.value is None and not trial.seen.error for trial in trials):
        return NO_RETURN
    # From the strongest evidence down. Two explanations on one level cancel each other.
    for candidates in (
        modelled(question, trials),
        named if len(named) == 1 and None not in named else set(),
        {clue.mistake for clue in question.clues if _borne_out(clue, trials)},
        {clue.mistake for clue in _ERRORS if raised and all(shows(clue, t) for t in raised)},
    ):
        if candidates:
            return candidates.pop() if len(candidates) == 1 else None
    if len(named) > 1 and None not in named:  # Each holds for its own case.
        return getattr(simplest(failed).wrong, "mistake", None)
    return CONSTANT if _is_constant(trials) else None


def foreseen(question: Question, trial: Trial) -> bool:
    """Whether a known mistake's model gives this very value."""
    models = (clue.model for clue in question.clues if clue.model)
    return any(_predicts(model, trial, question.tolerance) for model in models)


def modelled(question: Question, trials: Sequence[Trial]) -> set[Mistake]:
    """The mistakes whose models behave as the answer did."""
    return {
        clue.mistake
        for clue in question.clues
        if clue.model and _behaves_like(clue.model, trials, question.tolerance)
    }


def evidence(question: Question, mistake: Mistake | None, trials: Sequence[Trial]) -> list[Trial]:
    """The failing trials that show this mistake, and as little else as may be."""
    failed = [trial for trial in trials if trial.wrong]
    raised = [trial for trial in failed if trial.seen.error]
    if raised and (mistake is None or any(clue.mistake is mistake for clue in _ERRORS)):
        return raised
    # A mistake may have models that add a second one. Where all agree, only the first is at work.
    models = [clue.model for clue in question.clues if clue.model and clue.mistake is mistake]
    if len(models) > 1:
        votes = [sum(_predicts(m, t, question.tolerance) for m in models) for t in failed]
        failed = [trial for trial, n in zip(failed, votes, strict=True) if n == max(votes)]
    for wanted in mistake, None:
        if showing := [trial for trial in failed if trial.wrong and trial.wrong.mistake is wanted]:
            return showing
    return failed


def shows(clue: Clue, trial: Trial) -> bool:
    try:
        return bool(clue.sign and clue.sign(trial))
    except Exception:  # A sign that cannot read this value does not apply to it.
        return False


def _borne_out(clue: Clue, trials: Sequence[Trial]) -> bool:
    return all(shows(clue, trial) for trial in trials if trial.wrong or clue.on_passes)


def _predicts(model: Callable[..., Any], trial: Trial, tolerance: float) -> bool:
    try:
        predicted = model(*plain(trial.case))
    except Exception:
        return bool(trial.seen.error)
    return not trial.seen.error and is_close(trial.seen.value, predicted, tolerance)


def _behaves_like(model: Callable[..., Any], trials: Sequence[Trial], tolerance: float) -> bool:
    explains_a_failure, same_errors = False, set()
    for trial in trials:
        try:
            predicted = model(*plain(trial.case))
        except Exception as error:
            if not trial.wrong:
                return False
            same_errors.add(trial.seen.message == str(error))
        else:
            if trial.seen.error or not is_close(trial.seen.value, predicted, tolerance):
                return False
            right_value = not trial.wrong or trial.wrong.symptom in ("changed-input", "slow")
            explains_a_failure |= not right_value
    # Two errors may read alike by chance on one case, but not on all.
    return explains_a_failure or same_errors == {True}


def _is_constant(trials: Sequence[Trial]) -> bool:
    first = trials[0]
    if Opaque.within(first.seen.value):
        return False
    return any(not identical(trial.case, first.case) for trial in trials) and all(
        not trial.seen.error and identical(trial.seen.value, first.seen.value) for trial in trials
    )
