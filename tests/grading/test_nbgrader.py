"""Plain nbgrader commands, with this course's nbgrader_config.py."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import sysconfig

import nbformat
import psutil
import pytest
from nbgrader.api import get_alembic_version
from nbgrader.apps import NbGraderAPI
from nbgrader.utils import determine_grade

from fwdcourse.grading import sandbox
from fwdcourse.grading.course import Course
from tests.grading.courses import RIGHT, SECRET, TINY, tiny_cells, written_cell

SCORES = {"right": 5, "stripped": 5, "copied": 5, "wrong": 3, "cut": None, "writer": None}


def nbgrader(course, *arguments, status=0):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@contextlib.contextmanager
def formgrader_buttons(course):
    with contextlib.chdir(course.root):
        here = Course.here()
        yield NbGraderAPI(here.directory, config=here.config)


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course(cells=[*tiny_cells(), written_cell()])
    course.hand_in("right", **RIGHT)
    course.upload("right", b"2030-01-01 12:00:00 UTC", "timestamp.txt")
    course.hand_in("writer", why="Because.", **RIGHT)
    course.hand_in("wrong", **RIGHT | {"double": "def double(x):\n    return 2"})
    notebook = course.notebook(**RIGHT)
    course.upload("cut", json.dumps(notebook).encode()[:500])
    course.upload("copied", json.dumps(notebook | {"cells": notebook.cells * 2}).encode())
    bare = [cell | {"metadata": {}, "id": "x"} for cell in notebook.cells]
    course.upload("stripped", json.dumps(notebook | {"cells": bare}).encode("utf-8-sig"))
    with formgrader_buttons(course) as api:
        assert api.generate_assignment(TINY)["success"]
    with course.gradebook() as gradebook:
        gradebook.add_student("right", last_name="Student, 017", first_name="=1+1")
    course.source.with_name("private.txt").write_text(SECRET)
    nbgrader(course, "autograde", TINY)
    nbgrader(course, "generate_feedback", TINY)
    nbgrader(course, "export", "--to", "marks.csv")
    return course


def test_a_new_gradebook_has_the_version_that_nbgrader_would_give_it(graded, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    with contextlib.closing(sqlite3.connect(graded.root / "gradebook.db")) as db:
        assert db.execute("SELECT * FROM alembic_version").fetchall() == [(get_alembic_version(),)]


def test_export_has_the_marks_and_no_false_zero(graded):
    assert graded.scores("marks.csv") == SCORES
    rows = graded.rows("marks.csv")
    assert "cut short" in rows["cut"]["note"]
    assert rows["writer"]["status"] == "needs marking"
    assert (rows["right"]["last_name"], rows["right"]["first_name"]) == ("Student, 017", "'=1+1")


def test_feedback_keeps_the_hidden_tests_back(graded):
    assert "A hidden test failed" in graded.feedback("wrong")
    assert SECRET not in graded.feedback("wrong")
    assert "cut short" in graded.feedback("cut")
    returned = {path.name for path in (graded.root / "feedback" / "right" / TINY).iterdir()}
    assert returned == {"tiny.html", "timestamp.txt"}


def test_the_autograded_notebook_is_one_that_nbgrader_reads_alike(graded):
    notebook = nbformat.read(graded.autograded("wrong"), as_version=4)
    nbformat.validate(notebook)
    tests = [cell for cell in notebook.cells if cell.source.startswith("assert")]
    assert [determine_grade(cell) for cell in tests] == [(0, 2), (3, 3)]


def test_the_two_ways_of_grading_agree_and_can_take_turns(graded):
    graded.grade()
    assert graded.scores() == SCORES
    before = set(psutil.Process().children())
    with formgrader_buttons(graded) as api:
        assert api.autograde(TINY, "wrong")["success"]
        assert api.generate_feedback(TINY, "wrong")["success"]
        assert api.generate_assignment(TINY)["success"]
        assert api.get_submission(TINY, "wrong")["score"] == 3
    assert set(psutil.Process().children()) <= before


def test_plain_autograde_refuses_before_it_removes_anything(graded, monkeypatch):
    with formgrader_buttons(graded) as api:
        with Course.here().locked():
            assert "Another run" in api.autograde(TINY, "right")["log"]
        monkeypatch.setattr(sandbox, "obstacle", lambda course=None: "isolation needs Linux")
        api.config.Grading.sandbox = True
        assert "c.Grading.sandbox = False" in api.autograde(TINY, "right")["log"]
    assert graded.autograded("right").exists()


def test_export_gives_no_score_for_work_that_has_changed_since_grading(course):
    for student in "ab":
        course.hand_in(student, **RIGHT)
    course.grade()
    course.hand_in("b")
    assert "unfinished for b" in nbgrader(course, "export")
    assert course.scores("grades.csv") == {"a": 5, "b": None}
    (course.root / "gradebook.db").write_bytes(b"")
    assert "gradebook.db is empty" in nbgrader(course, "export", status=1)


def test_due_dates_are_taken_as_typed_or_refused(course):
    (course.root / "due.csv").write_text("name,duedate\na,2027-03-01 17:00 -0500\nb,1/3/2027 17:00")
    assert "confused" in nbgrader(course, "db", "assignment", "import", "due.csv", status=1)
    nbgrader(course, "db", "assignment", "add", "c", "--duedate", "2027-03-01 17:00 EST")
    with course.gradebook() as gradebook:
        due = {found.name: str(found.duedate) for found in gradebook.assignments}
    assert due == dict.fromkeys("ac", "2027-03-01 22:00:00")


def test_generate_assignment_releases_nothing_private_and_deletes_nothing(graded):
    released = graded.root / "exercises" / TINY
    nbgrader(graded, "generate_assignment", TINY, "--force")
    before = {path.name: path.read_text() for path in released.iterdir()}
    assert list(before) == ["tiny.ipynb"]
    source = graded.source.read_text()
    graded.source.write_text(source.replace("HIDDEN TESTS", "HIDEN TESTS"))
    try:
        assert "not released" in nbgrader(graded, "generate_assignment", TINY, "-f", status=1)
    finally:
        graded.source.write_text(source)
    assert {path.name: path.read_text() for path in released.iterdir()} == before
