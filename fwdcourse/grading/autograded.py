"""The notebook in autograded/: what formgrader shows, and our record of what grading found.

It is the instructor's notebook with the student's answers in it. No output, Markdown or metadata
of the student's is copied, so formgrader has nothing of theirs to treat as HTML.
"""

import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fwdcourse.book import Reading
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.results import Diagnosis, PartResult, QuestionResult, StudentResult
from fwdcourse.notebooks import Role


@dataclass(frozen=True)
class GradedWork:
    result: StudentResult
    other_cells: Sequence[str] = ()  # The student's code outside the answer cells.
    faults: Sequence[str] = ()
    digest: str = ""  # Of all that the result depends on. Empty if it should be tried again.
    uploads: Sequence[str] = ()  # A digest of each notebook handed in, the one that counts first.
    outdated: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # See `hand_marks`.


def to_json(record: GradedWork, assignment: Assignment) -> str:
    result = record.result
    answers = {question.name: question for question in result.questions}
    parts = {part.grade_id: part for question in result.questions for part in question.parts}
    cells = []
    if remarks := "\n".join(filter(None, [result.cause, *result.notes])):
        cells.append(_cell("markdown", _as_text(remarks)))
    for slot, cell in zip(assignment.template.layout.slots, assignment.released.cells, strict=True):
        about = slot.cell
        name, source, outputs = about.grade_id, about.source, []
        if about.solution:
            answer = answers.get(name, QuestionResult(name, ()))
            source = answer.source if about.kind == "code" else _as_text(answer.source)
            outputs = _printed(answer.output)
        elif (part := parts.get(name)) and part.passed is not None:
            outputs = [
                _score(part.points or 0.0),
                *_printed(f"{part.text}\n{part.explanation}".strip()),
            ]
        if about.role is not Role.DRAWING:
            cells.append(_cell(about.kind, source, cell["metadata"], outputs))
        if scheme := assignment.mark_schemes.get(name):
            cells.append(_cell("markdown", f"#### For the marker only\n\n{scheme}\n\n---"))
    if record.other_cells:
        cells.append(_cell("markdown", "## The student's other cells"))
        cells.extend(_cell("code", source) for source in record.other_cells)
    metadata = {**assignment.released.metadata, "fwdcourse": record}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}
    return json.dumps(notebook, default=vars)


def read(path: Path) -> GradedWork | None:
    try:
        stored = json.loads(path.read_bytes())["metadata"]["fwdcourse"]
        return GradedWork(**stored | {"result": _student(**stored["result"])})
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _student(questions: list[Any], **rest: Any) -> StudentResult:
    rest = {key: tuple(value) if isinstance(value, list) else value for key, value in rest.items()}
    return StudentResult(questions=tuple(_question(**q) for q in questions), **rest)


def _question(parts: list[Any], **rest: Any) -> QuestionResult:
    return QuestionResult(parts=tuple(_part(**part) for part in parts), **rest)


def _part(mistake: Any, **rest: Any) -> PartResult:
    return PartResult(mistake=mistake and Diagnosis(**_cited(mistake)), **_cited(rest))


def _cited(fields: dict[str, Any]) -> dict[str, Any]:
    section = fields.get("section", "")
    return fields | {"section": Reading(*section) if isinstance(section, list) else section}


def _cell(kind: str, source: str, metadata: Any = None, outputs: Any = ()) -> dict[str, Any]:
    cell = {"cell_type": kind, "source": source, "metadata": metadata or {}}
    return cell | {"outputs": outputs, "execution_count": None} if kind == "code" else cell


def _score(points: float) -> dict[str, Any]:
    """nbgrader reads a test cell's points from a plain float in its first output."""
    value = {"data": {"text/plain": str(points)}, "metadata": {}, "execution_count": None}
    return {"output_type": "execute_result", **value}


def _printed(text: str) -> list[dict[str, Any]]:
    return [{"output_type": "stream", "name": "stdout", "text": text}] if text else []


def _as_text(text: str) -> str:
    """One line of HTML, so that neither Markdown nor MathJax finds anything in it to act on."""
    line = "&#10;".join(html.escape(text).splitlines())
    return f'<pre style="white-space: pre-wrap; word-break: normal">{line}</pre>'
