"""Scratch courses, and a tiny assignment that is tested with ordinary asserts."""

import contextlib
import copy
import csv
import json
import shutil
import sys
import time
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook
from traitlets.config import Config

from fwdcourse.commands.grade import grade
from fwdcourse.grading.assignment import Assignment

ROOT = Path(__file__).parents[2]
TINY = "tiny"
SECRET = "482913"
RIGHT = {
    "double": "def double(x):\n    return 2 * x",
    "total": "def total(xs):\n    return sum(xs)",
}


def cell(source, grade_id, *, solution=False, points=None, kind=new_code_cell):
    role = {"grade_id": grade_id, "solution": solution, "locked": not solution}
    role |= {"grade": points is not None, "task": False, "schema_version": 3}
    return kind(source, metadata={"nbgrader": role | ({"points": points} if points else {})})


def answer(name, source):
    head, _, body = source.partition("\n")
    return cell(
        f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION", name, solution=True
    )


def hidden(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def tiny_cells():
    """Worth 2 + 3 points."""
    return [
        new_markdown_cell("# Tiny"),
        cell("import numpy as np", "setup"),
        answer("double", RIGHT["double"]),
        cell(
            "assert double(1) == 2\n"
            + hidden(f"np.testing.assert_allclose(double(np.array([{SECRET}])), [2 * {SECRET}])"),
            "test_double",
            points=2,
        ),
        answer("total", RIGHT["total"]),
        cell(
            "assert total([1, 2]) == 3\n" + hidden("assert abs(total([5, -9]) + 4) < 1e-9"),
            "test_total",
            points=3,
        ),
    ]


def written_cell():
    return cell("Because.", "why", solution=True, points=4, kind=new_markdown_cell)


def notebook_of(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


class ScratchCourse:
    def __init__(self, root, name=TINY, cells=None):
        self.root, self.name = root, name
        root.mkdir(exist_ok=True)
        shutil.copy(ROOT / "nbgrader_config.py", root)
        self.configure("c.Grading.seconds = 0.6")
        self.source = root / "solutions" / name / f"{name}.ipynb"
        self.source.parent.mkdir(parents=True)
        if name == TINY:
            self.set_cells(cells or tiny_cells())
        else:
            shutil.copy(ROOT / self.source.relative_to(root), self.source)

    def configure(self, line):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write(f"{line}\n")

    def set_cells(self, cells):
        nbformat.write(notebook_of(cells), self.source)

    def notebook(self, *scratch, **answers):
        """The released notebook with these answers, and these cells added at its end."""
        notebook = copy.deepcopy(Assignment.read(self.source, Config()).released)
        for found in notebook.cells:
            found.source = answers.get(
                found.metadata.get("nbgrader", {}).get("grade_id"), found.source
            )
        notebook.cells += map(new_code_cell, scratch)
        return notebook

    def hand_in(self, student, *scratch, **answers):
        return self.upload(student, json.dumps(self.notebook(*scratch, **answers)).encode())

    def upload(self, student, data, filename=None):
        path = self.root / "submitted" / student / self.name / (filename or f"{self.name}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def grade(self, source=None, **options):
        with contextlib.chdir(self.root):
            return grade(self.name, source, **options)

    def grade_command(self):
        code = f"from fwdcourse.commands.grade import grade; grade({self.name!r}, None)"
        return [sys.executable, "-c", code]

    def rows(self, path=None):
        with (self.root / (path or f"reports/{self.name}/grades.csv")).open(newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}

    def scores(self, path=None):
        return {
            k: float(row["score"]) if row["score"] else None for k, row in self.rows(path).items()
        }

    def feedback(self, student):
        return (self.root / "feedback" / student / self.name / f"{self.name}.html").read_text()

    def autograded(self, student):
        return self.root / "autograded" / student / self.name / f"{self.name}.ipynb"

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root}/gradebook.db", "forward-propagation")

    def mark_by_hand(self, student, grade_id, points, extra=None):
        with self.gradebook() as gradebook:
            found = gradebook.find_grade(grade_id, self.name, self.name, student)
            found.manual_score, found.extra_credit, found.needs_manual_grade = points, extra, False
            gradebook.db.commit()


def alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    return False


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
