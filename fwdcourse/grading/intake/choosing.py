"""Picks, from the files of one attempt, the notebook to grade."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from fwdcourse.grading.intake.files import File, in_own_zip, over_student_limits, without_clutter
from fwdcourse.grading.intake.records import Unused
from fwdcourse.grading.intake.scripts import as_notebook
from fwdcourse.notebooks import Template, Unreadable, read_notebook
from fwdcourse.notebooks.reading import NotANotebook, Notebook

MAX_NOTEBOOKS = 30
MAX_SCRIPTS = 30
MAX_RIVALS = 4


@dataclass
class Choice:
    """Exactly one of `file` and `cause` is set. `file` and `rivals` read as notebooks."""

    file: File | None = None
    cause: str | None = None
    notes: list[str] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    rivals: list[File] = field(default_factory=list)
    foreign: bool = False  # There are notebooks, but none is of this assignment.


@dataclass(frozen=True)
class _Reading:
    file: File
    problem: str | None = None
    damaged: bool = False
    answers: int = 0
    work: int | None = None  # Equal for notebooks with the same work, and None for other files.
    script: bool = False

    @property
    def rank(self) -> tuple[int, bool]:
        return self.answers, not self.script


class Chooser:
    """Remembers what it found in each notebook, since a run looks at most of them three times."""

    def __init__(self, name: str, template: Template) -> None:
        self._name, self._template = name, template
        self._known: dict[tuple[bytes, bool], tuple[str | None, int, int]] = {}

    def choose(self, files: list[File]) -> Choice:
        """Take the notebook of this assignment with the most answers, and its equals as rivals."""
        try:
            readings, clutter = self._read_all(files)
        except Unreadable as error:
            return Choice(cause=f"The submission {error}.")
        notebooks = [reading for reading in readings if not reading.problem]
        problems = [Unused(r.file.name, r.problem) for r in readings if r.problem]
        damaged = [Unused(r.file.name, r.problem) for r in readings if r.problem and r.damaged]
        best = max(notebooks, key=lambda reading: reading.rank, default=None)
        # A blank notebook beside a damaged one is no evidence of a zero.
        if best is None or (damaged and not best.answers):
            cause = " ".join(map(str, (damaged or problems)[:3])) or "No file was handed in."
            blank = [Unused(reading.file.name, "has no answers") for reading in notebooks]
            foreign = not damaged and any(r.work is not None and not r.script for r in readings)
            return Choice(cause=cause, unused=problems + blank + clutter, foreign=foreign)
        equals: dict[int | None, _Reading] = {}
        for reading in notebooks:
            if reading.rank == best.rank and best.answers:
                equals.setdefault(reading.work, reading)
        rivals = list(equals.values())[1 : 1 + MAX_RIVALS]
        beaten = [Unused(r.file.name, _why(r, best)) for r in notebooks if r not in (best, *rivals)]
        notes = list(map(str, damaged[:3]))
        if not rivals and (beaten or damaged or best.file.name != f"{self._name}.ipynb"):
            among = f"Of {len(notebooks)} notebooks, " if beaten else ""
            notes.insert(0, f"{among}{best.file.name} was graded.")
        return Choice(best.file, None, notes, beaten + problems + clutter, [r.file for r in rivals])

    def _read_all(self, files: list[File]) -> tuple[list[_Reading], list[Unused]]:
        """Look into each file, and into a student's own zips. Raises Unreadable past a limit."""
        files, clutter = without_clutter(files)
        readings: list[_Reading] = []
        unpacked = list(files)
        notebooks = scripts = 0
        for file in files:
            inner = [file]
            if not over_student_limits(unpacked) and file.name.lower().endswith(".zip"):
                try:
                    inner, inner_clutter = without_clutter(in_own_zip(file))
                except Unreadable as error:
                    readings.append(_Reading(file, str(error), damaged=True))
                    continue
                clutter += inner_clutter
                unpacked += inner
            if excess := over_student_limits(unpacked):
                raise Unreadable(f"holds {excess}")
            for one in inner:
                reading = self._read(one, alone=len(unpacked) == 1)
                notebooks += reading.work is not None
                if notebooks > MAX_NOTEBOOKS:
                    raise Unreadable(f"holds more than the limit of {MAX_NOTEBOOKS} notebooks")
                if reading.work is None and not reading.damaged and ".py" in _suffixes(one):
                    scripts += 1
                    reading = self._read_script(one) if scripts <= MAX_SCRIPTS else reading
                readings.append(reading)
        return readings, clutter

    def _read(self, file: File, alone: bool = False) -> _Reading:
        try:
            data = file.read()
            if (key := (hashlib.sha256(data).digest(), alone)) not in self._known:
                self._known[key] = self._weigh(read_notebook(data), alone)
        except Unreadable as error:
            named_as_work = {".ipynb", ".zip"} & _suffixes(file) and ".py" not in _suffixes(file)
            other_kind = isinstance(error, NotANotebook) or not file.size
            return _Reading(file, str(error), damaged=bool(named_as_work) or not other_kind)
        mismatch, answers, work = self._known[key]
        return _Reading(file, mismatch, answers=answers, work=work)

    def _weigh(self, notebook: Notebook, alone: bool) -> tuple[str | None, int, int]:
        if alone:  # Its answers would only be counted to compare it with other files.
            return self._template.mismatch(notebook), 0, 0
        repaired = self._template.repair(notebook)
        work = hash((*repaired.cells, *repaired.answers.values()))
        return repaired.mismatch, len(repaired.answers), work

    def _read_script(self, file: File) -> _Reading:
        converted = replace(file, load=lambda: as_notebook(file.read()), path=None)
        return replace(self._read(converted), damaged=False, script=True)


def _suffixes(file: File) -> set[str]:
    return set(PurePosixPath(file.name.lower()).suffixes)


def _why(other: _Reading, best: _Reading) -> str:
    if other.work == best.work:
        return f"has the same work as {best.file.name}"
    if other.answers == best.answers:
        return f"has no more answers than {best.file.name}"
    return f"answers {other.answers} of the questions, and {best.file.name} answers {best.answers}"
