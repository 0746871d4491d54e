"""Separates a student's own code from the course's."""

import builtins
import re
from dataclasses import dataclass
from itertools import groupby

from fwdcourse.notebooks.layout import NOT_WORK, Layout, Slot, untouched
from fwdcourse.notebooks.reading import Cell, Role
from fwdcourse.notebooks.statements import Statement, split, split_text

_DEEPEST_HELPER = 5  # Text cells that call on text cells.
_MOST_TEXT_SEARCHED = 100_000  # Characters of Markdown, in which only a picture takes more.


@dataclass(frozen=True)
class Found:
    """A statement, where it is among the student's cells, and whether they wrote it."""

    statement: Statement
    position: int
    index: int
    question: str | None
    own: bool = True


def find_work(
    layout: Layout, cells: list[Cell], slots: list[Slot | None]
) -> tuple[list[Found], list[Found]]:
    """The statements to run, in order and without the supplied cells, and those of the tests."""
    lines: list[Found] = []
    tests: list[Found] = []
    texts: list[list[Found]] = []
    allowance = _MOST_TEXT_SEARCHED
    for position, (cell, slot) in enumerate(zip(cells, slots, strict=True)):
        role = slot.role if slot else None
        if slot and untouched(cell, slot):
            statements = [] if role in (Role.TEXT, Role.WRITTEN) else slot.statements
        elif cell.kind == "code":
            statements = split(cell.source)
        elif len(cell.source) <= allowance:
            allowance -= len(cell.source)
            statements = split_text(cell.source)
        else:
            continue
        kept, dropped = _sort_out(layout, statements, slot, position)
        tests += dropped
        if cell.kind == "code" or untouched(cell, slot):
            lines += kept
        else:
            texts.append(kept)
    lines += _code_in_text(layout, lines, texts)
    lines += _needed(layout, lines, tests)
    lines.sort(key=lambda line: (line.position, line.index))
    return _without_overriding_stubs(lines), tests


def _sort_out(
    layout: Layout, statements: list[Statement], slot: Slot | None, position: int
) -> tuple[list[Found], list[Found]]:
    """One cell's statements that should run, and those that came from a test or a drawing."""
    statements = [s for s in statements if not s.is_placeholder]
    role, keys = (slot.role, slot.keys) if slot else (None, set())
    names = layout.question_of.keys()
    if slot and role is Role.SUPPLIED:
        read_only = slot.binds - names
        edited = [s for s in statements if s.key not in keys]
        parts = [p for s in edited for p in (s.imports() if s.binds & read_only else [s])]
        statements = [s for s in parts if not s.binds & read_only]
    released = all(s.key in keys or s.checked for s in statements)
    defined = {layout.question_of[name] for s in statements for name in s.binds & names}
    if slot and role is Role.ANSWER and not defined - {slot.cell.grade_id}:
        defined = {slot.cell.grade_id}
    cell_question = next(iter(defined)) if len(defined) == 1 else None
    tests = _copied_from_tests(layout, statements, role)
    kept: list[Found] = []
    dropped: list[Found] = []
    for index, s in enumerate(statements):
        if s.key in tests or s.checked:
            dropped.append(Found(s, position, index, None, own=False))
            continue
        question = next((layout.question_of[n] for n in sorted(s.binds & names)), cell_question)
        given = released or s.is_stub or s.key in layout.shown_keys
        given = given or (s.stands_alone and s.key in keys)
        kept.append(Found(s, position, index, question, own=not given))
    return kept, dropped


def _copied_from_tests(layout: Layout, statements: list[Statement], role: Role | None) -> set[str]:
    """A lone assignment that a test also makes may be the student's own, so it stays."""
    present = {s.key for s in statements if not s.checked}
    copied = present & layout.test_keys
    if role in NOT_WORK or (copied == present and role is not Role.ANSWER):
        return copied
    whole = [slot.keys for slot in layout.having(*NOT_WORK) if slot.keys <= present]
    return {s.key for s in statements if s.key in copied and not s.binds}.union(*whole)


def _defined(layout: Layout, lines: list[Found]) -> set[str]:
    supplied = {name for slot in layout.having(Role.SUPPLIED) for name in slot.binds}
    own = {name for line in lines if line.own for name in line.statement.binds}
    return own | (supplied - layout.question_of.keys())


def _words(lines: list[Found]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(line.statement.source for line in lines if line.own)))


def _code_in_text(layout: Layout, code: list[Found], texts: list[list[Found]]) -> list[Found]:
    """Markdown and raw cells supply what no code cell does: they may be drafts, switched off."""
    defined = _defined(layout, code)
    found: list[Found] = []
    wanted = layout.question_of.keys() - defined
    for _ in range(_DEEPEST_HELPER if texts else 0):
        wanted |= _words(code + found) - defined - set(dir(builtins))
        useful = [any(_supplies(line, wanted) for line in lines) for lines in texts]
        if not any(useful):
            break
        for lines in (lines for lines, use in zip(texts, useful, strict=True) if use):
            found += [line for line in lines if line.own and not line.statement.binds & defined]
        texts = [lines for lines, use in zip(texts, useful, strict=True) if not use]
    return [line for line in found if line.statement.node or line.statement.binds]


def _supplies(line: Found, wanted: set[str]) -> bool:
    code = line.statement.node is not None or line.statement.source.lstrip().startswith("def ")
    return line.own and code and bool(line.statement.binds & wanted)


def _needed(layout: Layout, lines: list[Found], tests: list[Found]) -> list[Found]:
    """An answer may lean on an import or a constant that it found in a test cell."""
    defined = _defined(layout, lines)
    offered = {name for line in tests for name in line.statement.binds} - defined
    users = [line for line in lines if _words([line]) & offered]
    wanted = {name for line in users for name in line.statement.reads} - defined
    needed = []
    for line in reversed(tests):
        if line.statement.binds & wanted:
            wanted |= line.statement.reads - defined
            needed.append(line)
    return needed[::-1]


def _without_overriding_stubs(lines: list[Found]) -> list[Found]:
    worked: set[str] = set()
    kept = []
    for line in lines:
        names = line.statement.binds
        if line.own:
            worked |= names
        if line.own or not (names & worked and (line.question or line.statement.is_stub)):
            kept.append(line)
    return kept


def code_answers(layout: Layout, lines: list[Found], cells: list[Cell]) -> dict[str, str]:
    """For each question attempted, the source of the cells that give its final answer."""
    answers = {}
    by_cell = {position: list(run) for position, run in groupby(lines, lambda l: l.position)}
    for slot in layout.having(Role.ANSWER):
        question = slot.cell.grade_id
        own = [line for line in lines if line.own and line.question == question]
        final: dict[str, set[int]] = {}
        for line in own:
            for name in line.statement.defines & slot.names:
                # `f = np.vectorize(f)` adds to an earlier definition and does not replace it.
                adds = name in final and not line.statement.stands_alone
                final[name] = final[name] if adds else set()
                final[name].add(line.position)
        sources = []
        for position in sorted(set().union(*final.values()) or {line.position for line in own}):
            here = by_cell[position]
            mine = [line.statement.source for line in here if line.question == question]
            whole = len(mine) == len(here) and cells[position].kind == "code"
            sources.append(cells[position].source if whole else "\n".join(mine).strip("\n"))
        if sources:
            answers[question] = "\n\n".join(sources)
    return answers
