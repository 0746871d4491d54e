"""Explains a failure, from the strongest evidence down."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from time import process_time

from fwdcourse.checks import diagnose, differences, errors, patterns
from fwdcourse.checks.examination import CannotJudge, Examination, draw_tasks, simple_tasks
from fwdcourse.checks.explanation import Explanation, Found
from fwdcourse.checks.hints import EDITS, Hint
from fwdcourse.checks.places import Search
from fwdcourse.checks.trial import Mistake, Trial, simplest
from fwdcourse.probing.plain import identical
from fwdcourse.probing.records import ENDLESS, SEARCH, TOO_SLOW, Review

_STOPPED = {
    ENDLESS: "Nothing that decides whether this loop ends changes from one turn to the next. "
    "What should each turn change, and does that line run inside the loop?",
    TOO_SLOW: "Either this never ends or it takes far too many turns. Follow it by hand on this "
    "case: does its condition ever fail, and how soon?",
}
# These say what happened, and a place adds where.
_WORTH_PLACING = (diagnose.CHANGED_ARGUMENT, diagnose.CONSTANT, diagnose.NO_RETURN)
_ENDINGS = {
    "absent": "Your function has no `return`, so its caller gets None, whatever it works out.",
    "ran": "On this case your function ends at the `return` on line {}, which gives None.",
    "missed": "On this case your function reaches its end without running a `return`, so it gives "
    "None. Should the one on line {} have run, or does this case need one of its own?",
}
_FRUITLESS = (
    "Searches without finding",
    "Your function gives None because nothing that its loop tries passes the marked test. Below it "
    "are the values from the last turn. Does the loop ever try the right candidate, and is each "
    "value worked out correctly? If nothing should pass, this case needs a result of its own.",
)
_OF_SHARING = ("copy", "shared", "in place")
TRIES_TO_CONFIRM = 400


def explain_failure(examination: Examination, trials: list[Trial], tries: int) -> Explanation:
    question, part, _ = examination
    started = process_time()
    if not _stopped(trials):
        failing = tuple(dict.fromkeys(trial.kind for trial in trials if trial.wrong))
        trials = trials + examination.run(simple_tasks(question, part, failing), explain=True)
    if trial := _stopped(trials):
        return Explanation(trial, "error", "Loops without end", _STOPPED[trial.seen.error])
    mistake = diagnose.diagnose(question, trials) or _break_tie(examination, trials)
    told = Explanation(simplest(diagnose.evidence(question, mistake, trials)))
    with suppress(CannotJudge):  # The verdict stands, whatever happens to its explanation.
        return _explain(examination, trials, told.trial, mistake, tries, started)
    return told.naming(mistake) if mistake else told


def _explain(
    examination: Examination,
    trials: list[Trial],
    trial: Trial,
    mistake: Mistake | None,
    tries: int,
    started: float,
) -> Explanation:
    told = Explanation(trial)
    # Where the answer is a constant, an edit that passes would give it away.
    varies = examination.question.parameters or (examination.question.probe and trial.case)
    if mistake and mistake not in _WORTH_PLACING and not trial.seen.error:
        told = told.naming(mistake)
        if not varies or tries < TRIES_TO_CONFIRM or mistake is diagnose.BORROWED:
            return told
        review = examination.review(trial)
        place = Search(examination, trials, trial, TRIES_TO_CONFIRM, started).confirm()
        # A flaw has better words, but it may only be the sign of a mistake on another line.
        if not place or place.ways[0][0].place.number == review.flawed.number:
            place = _flaw(review) or place
        return told.placing(place) if place else told
    review = examination.review(trial)
    if trial.seen.error and review.error.startswith(trial.seen.error):
        told = told._replace(review=review)
    if found := _signature(examination, trial, review):
        return told.describing(*found)
    if mistake and mistake not in _WORTH_PLACING and not _misnamed(mistake, review):
        return told.naming(mistake)
    if found := _state(examination, trial, review):
        return told.describing(*found)

    if trial.seen.error:
        summary, text, cause_elsewhere = errors.explain(trial.seen, told.review)
        told = told._replace(kind="error" if text else None, summary=summary, text=text)
        if not cause_elsewhere:
            return told
    elif mistake is diagnose.NO_RETURN:
        told = told.naming(_without_value(review))
        if review.ending == "absent":  # No edit adds a return.
            return told
    elif mistake:
        told = told.naming(mistake)
    else:
        told = _describe(examination, trials, told)

    if not told.kind and (found := patterns.find(examination, trials, review)):
        told = told.describing(*found)
    place = Search(examination, trials, trial, tries, started).run() if varies else None
    if not place or place.shown:
        place = _flaw(review) or place
    if place:
        if mistake is diagnose.CHANGED_ARGUMENT:  # Many edits make a copy in passing.
            way = [h if h.edit in _OF_SHARING else h._replace(edit="here") for h in place.ways[0]]
            place = place._replace(ways=[way])
        if mistake is diagnose.CONSTANT:  # It does read its arguments, then.
            told = Explanation(trial)
        return told.placing(place)
    if review.construct == SEARCH and mistake in (None, diagnose.NO_RETURN):
        return told.describing(*_FRUITLESS)._replace(review=review)
    if not told.kind and (changing := [t for t in trials if t.wrong and t.seen.changed]):
        trial = simplest(changing)  # The value is wrong as well, but this much is certain.
        mistake = diagnose.CHANGED_ARGUMENT
        text = f"Your function also changed {trial.seen.changed}. {mistake.explanation}"
        return Explanation(trial).describing(mistake.title, text)
    return told


def _flaw(review: Review) -> Found | None:
    return Found([[Hint(review.flawed, review.flaw)]]) if review.flaw in EDITS else None


def _describe(examination: Examination, trials: list[Trial], told: Explanation) -> Explanation:
    assert told.trial.wrong
    if told.trial.wrong.symptom == "nan":
        review = examination.review(told.trial, strict=True)
        if review.error.startswith("FloatingPointError"):
            summary, text, _ = errors.explain(told.trial.seen, review)
            return told._replace(kind="error", summary=summary, text=text, review=review)
    found = differences.find(examination, trials, told.trial)
    return told.describing(*found) if found else told


def _without_value(review: Review) -> Mistake:
    known = diagnose.NO_RETURN
    text = _ENDINGS.get(review.ending, known.explanation).format(review.returns.number)
    call = re.search(r"(print|append|insert|extend|sort|reverse)\(", review.returns.line)
    if call and review.ending == "ran":
        text += f" `{call[1]}` does its work without giving a value back."
    section = known.section if review.ending == "absent" else ""
    return replace(known, explanation=text, section=section)


def _stopped(trials: Sequence[Trial]) -> Trial | None:
    """The probe runs no further case, and reports the same for them."""
    return next((trial for trial in trials if trial.seen.error in _STOPPED), None)


def _break_tie(examination: Examination, trials: list[Trial]) -> Mistake | None:
    """Two mistakes can look alike in one part, and differ in another."""
    question = examination.question
    if len(diagnose.modelled(question, trials)) < 2:
        return None
    others = [task for part in question.parts for task in draw_tasks(question, part, 0)]
    remaining = diagnose.modelled(question, trials + examination.run(others))
    return remaining.pop() if len(remaining) == 1 else None


def _misnamed(mistake: Mistake, review: Review) -> bool:
    """A library raises these two errors as well, for reasons of its own."""
    if mistake is diagnose.RAISE_LEFT_IN:
        return review.construct != "Raise" and "raise" not in review.place.line
    calls_library = re.match(r"Call (?!(max|min|bool|any|all|sorted)$)", review.construct)
    return mistake is diagnose.ARRAY_AS_CONDITION and bool(calls_library)


def _signature(examination: Examination, trial: Trial, review: Review) -> tuple[str, str] | None:
    due = list(examination.question.parameters)
    own = review.parameters.split()[: len(due)]
    if own == due or sorted(own) != sorted(due):
        return None
    return "Takes its arguments in another order", (
        f"Your function takes ({', '.join(own)}), but it is called with ({', '.join(due)}). "
        "Arguments are matched by position, not by name, so keep the order that the task gives."
    )


def _state(examination: Examination, trial: Trial, review: Review) -> tuple[str, str] | None:
    if not review.kept:
        return None
    first, second = examination.observe([examination.task_of(trial)] * 2)
    if identical(first.value, second.value) and first.message == second.message:
        return None
    return "Keeps state from an earlier call", (
        f"The same input gives another result each time, because `{review.kept}` still holds what "
        "earlier calls left in it. A variable outside the function, or a default argument, is made "
        "only once. Every call needs to start afresh."
    )
