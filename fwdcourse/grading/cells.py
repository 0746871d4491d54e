"""The roles that nbgrader's metadata gives to the cells of the instructor's notebook."""

from typing import Any

from nbformat import NotebookNode


def _role(cell: NotebookNode, key: str) -> Any:
    return cell.metadata.get("nbgrader", {}).get(key)


def grade_id(cell: NotebookNode) -> str:
    return str(_role(cell, "grade_id") or "")


def points(cell: NotebookNode) -> float:
    return float(_role(cell, "points") or 0)


def is_answer(cell: NotebookNode) -> bool:
    return bool(_role(cell, "solution"))


def is_task(cell: NotebookNode) -> bool:
    return bool(_role(cell, "task"))


def is_test(cell: NotebookNode) -> bool:
    return bool(_role(cell, "grade")) and not is_answer(cell)


def is_by_hand(cell: NotebookNode) -> bool:
    return is_task(cell) or (bool(_role(cell, "grade")) and is_answer(cell))


def is_drawing(cell: NotebookNode) -> bool:
    return "drawing" in cell.metadata.get("tags", ())
