"""A generated student, and the notebook cells that they are made of."""

import copy
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Cell = dict[str, Any]


@dataclass
class Student:
    """`wrong` and `blank` name the questions that should lose points."""

    id: str
    name: str
    assignment: str
    notebook: dict[str, Any]
    wrong: set[str] = field(default_factory=set)
    blank: set[str] = field(default_factory=set)
    late: bool = False
    uploads: dict[str, bytes] | None = None  # In place of the notebook under its own name.

    @property
    def cells(self) -> list[Cell]:
        cells: list[Cell] = self.notebook["cells"]
        return cells

    @property
    def answers(self) -> list[Cell]:
        return [c for c in self.cells if role(c).get("solution") and c["cell_type"] == "code"]

    @property
    def tests(self) -> list[Cell]:
        return [c for c in self.cells if role(c).get("grade") and not role(c).get("solution")]

    @property
    def data(self) -> bytes:
        return json.dumps(self.notebook, indent=1).encode()

    @property
    def files(self) -> dict[str, bytes]:
        return self.uploads or {f"{self.assignment}.ipynb": self.data}

    def damaged(self, damage: Callable[["Student"], None]) -> "Student":
        other = copy.deepcopy(self)
        damage(other)
        return other

    def insert(self, index: int, source: str, kind: str = "code") -> Cell:
        cell: Cell = {"cell_type": kind, "id": f"new-{len(self.cells)}", "metadata": {}}
        cell["source"] = source
        if kind == "code":
            cell |= {"execution_count": None, "outputs": []}
        self.cells.insert(index, cell)
        return cell

    def append(self, source: str, kind: str = "code") -> Cell:
        return self.insert(len(self.cells), source, kind)


def role(cell: Cell) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader", {}))


def grade_id(cell: Cell) -> str:
    return str(role(cell).get("grade_id", ""))
