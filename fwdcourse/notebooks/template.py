"""An assignment as released, against which a student's notebook is read."""

import builtins
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from fwdcourse.notebooks import arranging
from fwdcourse.notebooks.layout import Layout, Slot, untouched
from fwdcourse.notebooks.program import CodeCell, Program
from fwdcourse.notebooks.reading import Cell, Notebook, Role, cells_of, python_of
from fwdcourse.notebooks.statements import rejoin, split
from fwdcourse.notebooks.work import Found, code_answers, find_work

CHECKED_NAME = re.compile(r"""^check\(\s*["'](\w+)""", re.M)
_INDENTED = re.compile(r"\n*[ \t]+\S")
_HEADING = re.compile(r"^# +(.{1,80})", re.M)


@dataclass(frozen=True)
class Repaired:
    """A student's work.

    Attributes:
        answers: The source of each question that was attempted.
        mismatch: Why it should not be graded, if so.
        python: The version that the notebook says it last ran on, if it says.
        seen_passing: The tests whose saved outputs show a pass, which earns nothing by itself.
    """

    program: Program
    answers: dict[str, str]
    notes: list[str]
    mismatch: str | None
    python: tuple[int, ...]
    seen_passing: set[str]
    _as_written: Callable[[], Program]

    @property
    def cells(self) -> list[CodeCell]:
        return self.program.cells

    @cached_property
    def as_written(self) -> Program:
        return self._as_written()

    @property
    def repair_may_matter(self) -> bool:
        """It cannot if it left the code as it was, and that gives each name a single meaning."""
        ours, theirs = (
            [s for s in program.statements if not (s.is_for_checks or s.is_placeholder)]
            for program in (self.program, self.as_written)
        )
        names = [name for s in {s.key: s for s in ours}.values() for name in s.binds]
        return (
            [s.key for s in ours] != [s.key for s in theirs]
            or len(set(names) - {"*", *dir(builtins)}) < len(names)
            or not all(s.is_straightforward for s in ours)
        )


class Template:
    """Build one for an assignment, and call `repair` on each student's notebook."""

    def __init__(self, instructor: Notebook, released: Notebook) -> None:
        self.layout = Layout(instructor, released)
        self._released_lines = _lines_of(self.layout.slots)

    def repair(self, notebook: Notebook) -> Repaired:
        layout = self.layout
        cells = list(_rejoined(cells_of(notebook)))
        slots = layout.recognise(cells)
        lines, tests = find_work(layout, cells, slots)
        checks = arranging.find_checks(layout, lines, tests, slots)
        answers = code_answers(layout, lines, cells)
        for slot in layout.having(Role.WRITTEN):
            if text := self._written_answer(slot, cells, slots):
                answers[slot.cell.grade_id] = text
        return Repaired(
            arranging.repaired(layout, lines, slots, checks),
            answers,
            self._notes(lines, cells, slots),
            None if self._is_mostly_intact(cells, slots) else self._mismatch(lines, cells),
            python_of(notebook),
            {s.cell.grade_id for c, s in zip(cells, slots, strict=True) if s and c.succeeded},
            partial(arranging.as_written, layout, cells, slots, checks),
        )

    def mismatch(self, notebook: Notebook) -> str | None:
        """What `repair` would say of that, sooner."""
        cells = list(_rejoined(cells_of(notebook)))
        intact = self._is_mostly_intact(cells, self.layout.recognise(cells))
        return None if intact else self.repair(notebook).mismatch

    def _is_mostly_intact(self, cells: list[Cell], slots: list[Slot | None]) -> bool:
        intact = {s.index for c, s in zip(cells, slots, strict=True) if s and untouched(c, s)}
        return len(intact) > len(self.layout.slots) / 2

    def _written_answer(self, wanted: Slot, cells: list[Cell], slots: list[Slot | None]) -> str:
        """The new text in and beside the answer's cell or, failing that, anywhere below it."""
        near = [s for s in self.layout.slots if abs(s.index - wanted.index) <= 1]
        given = _lines_of(near)
        following, upcoming = [], len(self.layout.slots)
        for slot in reversed(slots):
            upcoming = slot.index if slot else upcoming
            following.append(upcoming)
        texts: list[str] = []
        below: list[str] = []
        previous, reached = -1, False
        for cell, slot, upcoming in zip(cells, slots, reversed(following), strict=True):
            previous = slot.index if slot else previous
            in_the_gap = not slot and previous <= wanted.index <= max(previous, upcoming)
            in_the_task = slot and slot.role is Role.TEXT and slot.index == wanted.index - 1
            reached = reached or previous >= wanted.index - 1
            if cell.unedited:
                continue
            if slot is wanted or ((in_the_gap or in_the_task) and _is_prose(cell)):
                texts.append(_new_text(cell, given))
            elif reached and (not slot or slot.role is Role.TEXT) and _is_prose(cell):
                below.append(_new_text(cell, self._released_lines))
        return "\n\n".join(dict.fromkeys(filter(None, texts if any(texts) else below)))

    def _notes(self, lines: list[Found], cells: list[Cell], slots: list[Slot | None]) -> list[str]:
        versions: dict[str, dict[str, Found]] = {}
        for line in lines:
            if line.own and line.statement.stands_alone and line.statement.node:
                for name in line.statement.defines & self.layout.question_of.keys():
                    versions.setdefault(name, {})[line.statement.key] = line
        notes = []
        for name, found in versions.items():
            if len(found) > 1:
                notes.append(f"{name} is defined more than once; the last definition is shown.")
            if any(cells[line.position].kind != "code" for line in found.values()):
                notes.append(f"{name} was in a text cell, and was run as code.")
        return notes

    def _mismatch(self, lines: list[Found], cells: list[Cell]) -> str | None:
        """Assignments may share a function's name, so weigh the signs for and against."""
        ours = {slot.cell.grade_id for slot in self.layout.having(Role.ANSWER, Role.WRITTEN)}
        names = {cell.grade_id for cell in cells if cell.solution and cell.grade_id}
        names |= {name for cell in cells for name in CHECKED_NAME.findall(cell.source)}
        names |= {line.question for line in lines if line.question and line.statement.binds}
        names |= {name for line in lines if line.statement.is_stub for name in line.statement.binds}
        names = {self.layout.question_of.get(name, name) for name in names}
        if len(names & ours) > min(len(names - ours), len(ours) / 2):
            return None
        text = "\n".join(cell.source for cell in cells if cell.kind == "markdown")
        if (heading := _HEADING.search(text)) and names - ours:
            return f"is another assignment, headed “{heading[1].strip()}”"
        return "is another assignment" if names - ours else "has none of this assignment's answers"


def _rejoined(cells: list[Cell]) -> Iterator[Cell]:
    """Mend a cell that was split in the middle of a function."""
    groups: list[list[Cell]] = []
    for cell in cells:
        if groups and cell.kind == groups[-1][0].kind == "code" and _INDENTED.match(cell.source):
            groups[-1].append(cell)
        else:
            groups.append([cell])
    for first, *rest in groups:
        whole = rejoin(first.source, [cell.source for cell in rest]) if rest else None
        yield from [first._replace(source=whole, unedited=False)] if whole else [first, *rest]


def _lines_of(slots: list[Slot]) -> set[str]:
    return {line.strip() for slot in slots for line in slot.cell.source.split("\n")} - {""}


def _new_text(cell: Cell, given: set[str]) -> str:
    return "\n".join(line for line in cell.source.split("\n") if line.strip() not in given).strip()


def _is_prose(cell: Cell) -> bool:
    return cell.kind != "code" or all(s.is_prose for s in split(cell.source))
