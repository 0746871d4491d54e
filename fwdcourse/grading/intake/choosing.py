"""Picks, from the files of one attempt, the notebook to grade."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from fwdcourse.grading.intake.files import File, in_own_zip, over_student_limits
from fwdcourse.grading.intake.records import Unused
from fwdcourse.grading.repair import Template, Unreadable, read_notebook
from fwdcourse.grading.repair.reading import NotANotebook

_NOTEBOOK_OR_ZIP = {".ipynb", ".zip"}


@dataclass
class Choice:
    """Exactly one of `file` and `cause` is set."""

    file: File | None = None
    cause: str | None = None
    notes: list[str] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)


@dataclass(frozen=True)
class _Reading:
    file: File
    answers: int = 0
    fingerprint: int = 0
    problem: str | None = None
    may_hold_work: bool = False


def choose(files: list[File], name: str, template: Template) -> Choice:
    """Take the notebook of this assignment with the most answers; of equals, the first."""
    if excess := over_student_limits(files):
        return Choice(cause=f"The submission holds {excess}.")
    readings = [reading for file in files for reading in _read(file, template)]
    problems = [Unused(r.file.name, r.problem) for r in readings if r.problem]
    notebooks = [reading for reading in readings if not reading.problem]
    best = max(notebooks, key=lambda reading: reading.answers, default=None)
    # A blank notebook beside a damaged one is no evidence of a zero.
    if best is None or (not best.answers and any(r.may_hold_work for r in readings)):
        telling = [r for r in readings if r.problem and not r.file.clutter]
        telling.sort(key=lambda reading: not reading.may_hold_work)
        cause = " ".join(f"{r.file.name} {r.problem}." for r in telling[:3])
        blank = [Unused(reading.file.name, "has no answers") for reading in notebooks]
        return Choice(cause=cause or "No file was handed in.", unused=problems + blank)
    choice = Choice(best.file, unused=problems)
    for other in notebooks:
        if other is best:
            continue
        if other.fingerprint == best.fingerprint:
            reason = f"has the same work as {best.file.name}"
        else:
            reason = f"answers {other.answers} of the questions, against {best.answers}"
            if other.answers == best.answers:
                reason = f"has as many answers as {best.file.name}, but different ones"
        choice.unused.append(Unused(other.file.name, reason))
    if len(notebooks) > 1:
        choice.notes.append(f"Of {len(notebooks)} notebooks, {best.file.name} was graded.")
    elif PurePosixPath(best.file.name).name != f"{name}.ipynb":
        choice.notes.append(f"{best.file.name} was graded.")
    return choice


def _read(file: File, template: Template, inside_zip: bool = False) -> Iterator[_Reading]:
    if file.clutter:
        yield _Reading(file, problem=file.clutter)
        return
    suffixes = set(PurePosixPath(file.name.lower()).suffixes)
    try:
        data = file.read()
        if data.startswith(b"PK") and suffixes & _NOTEBOOK_OR_ZIP and not inside_zip:
            for inner in _likeliest_first(in_own_zip(file, data)):
                yield from _read(inner, template, inside_zip=True)
            return
        repaired = template.repair(read_notebook(data))
    except Unreadable as error:
        named_as_work = bool(suffixes & _NOTEBOOK_OR_ZIP)
        other_kind = isinstance(error, NotANotebook) or not file.size
        yield _Reading(file, problem=str(error), may_hold_work=named_as_work or not other_kind)
    else:
        work = hash((*repaired.cells, *repaired.answers.values()))
        yield _Reading(file, len(repaired.answers), work, repaired.mismatch)


def _likeliest_first(files: list[File]) -> list[File]:
    return sorted(files, key=lambda file: len(file.parts))
