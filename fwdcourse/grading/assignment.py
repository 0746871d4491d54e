"""The instructor's notebook, read as questions."""

import copy
import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions
from traitlets.config import Config

import fwdcourse
import fwdlib
from fwdcourse.errors import CourseError
from fwdcourse.grading.cells import grade_id, is_answer, is_by_hand, is_test, points
from fwdcourse.notebooks import Template


@dataclass
class Question:
    """An answer cell, with the points of each cell that marks it."""

    name: str
    parts: dict[str, float] = field(default_factory=dict)
    by_hand: bool = False  # The answer cell itself carries points, for a person to give.
    has_answer: bool = True  # A task, or a test with no answer above it, has none.


@dataclass
class Assignment:
    notebook: NotebookNode
    released: NotebookNode  # The same cells, without solutions or hidden tests.

    @classmethod
    def read(cls, path: Path, config: Config) -> "Assignment":
        if not path.is_file():
            others = sorted({other.parent.name for other in path.parent.parent.glob("*/*.ipynb")})
            raise CourseError(
                f"There is no such assignment: {path} does not exist. "
                f"There are: {', '.join(others) or 'none'}."
            )
        try:
            notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
            released = copy.deepcopy(notebook)
            for clear in ClearSolutions, ClearHiddenTests:
                released, _ = clear(config=config).preprocess(released, {})
        except (ValueError, RuntimeError) as error:
            raise CourseError(f"{path} cannot be used: {error}") from error
        names = [name for cell in notebook.cells if (name := grade_id(cell))]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise CourseError(f"{path} has more than one cell with the id {min(repeated)}.")
        return cls(notebook, released)

    @cached_property
    def questions(self) -> list[Question]:
        """A test belongs to the nearest answer above it."""
        questions: list[Question] = []
        for cell in self.notebook.cells:
            if is_answer(cell) or is_by_hand(cell) or (is_test(cell) and not questions):
                questions.append(Question(grade_id(cell), {}, is_by_hand(cell), is_answer(cell)))
            if is_test(cell) or is_by_hand(cell):
                questions[-1].parts[grade_id(cell)] = points(cell)
        return questions

    @cached_property
    def template(self) -> Template:
        return Template(self.notebook, self.released)

    @cached_property
    def digest(self) -> str:
        """Changes with anything, other than the submission, that could change a mark."""
        digest = hashlib.sha256()
        for cell in self.notebook.cells:
            if cell.cell_type == "code" or is_by_hand(cell):
                marks = [cell.metadata.get("tags"), grade_id(cell), points(cell)]
                digest.update(json.dumps([cell.source, marks]).encode())
        for package in *fwdlib.__path__, *fwdcourse.__path__:
            for module in sorted(Path(package).rglob("*.py")):
                digest.update(module.read_bytes())
        return digest.hexdigest()
