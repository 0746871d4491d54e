"""What students do around a right answer costs nothing, in grading or in `fwdcourse check`."""

import json

import pytest
from traitlets.config import Config

from fwdcourse.commands.check import check
from fwdcourse.grading import autograded
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.pool import worth_preloading
from sample_class import generate
from sample_class.student import grade_id
from tests.grading.courses import ROOT

NAME = "02-recurrence"
RIGHT = "def relu(z):\n    return np.maximum(z, 0)"
WRONG = "def relu(z):\n    return z"
LOGS = "import logging, sys\nlog = logging.Logger('mine')\nlog.addHandler(logging.StreamHandler())"


def relu_that(step):
    return RIGHT.replace("return", f"{step}\n    return")


# The answer's cell, a scratch cell at the end, and the points that they should cost.
CASES = {
    "name reused for a result": (RIGHT, "relu = relu(np.ones(2))", 0),
    "name reused in a loop": (RIGHT, "for relu in range(2): pass", 0),
    "library version imported": (RIGHT, "from fwdlib import relu", 0),
    "everything imported": (RIGHT, "from fwdlib import *", 0),
    "numpy rebound": (RIGHT, "np = 3", 0),
    "names deleted": (RIGHT, "del relu, np", 0),
    "builtin rebound": (relu_that("sum([1])"), "sum = 0", 0),
    "helper rebound": ("def g(): pass\n" + relu_that("g()"), "g = 9.8", 0),
    "builtin as a constant": ("min = 0\n" + RIGHT.replace("0", "min"), "", 0),
    "module as a constant": ("import time\ntime = 0\n" + RIGHT.replace("0", "time"), "", 0),
    "helper defined later": ("relu = ramp", RIGHT.replace("relu", "ramp"), 0),
    "displays": (relu_that("display(z)"), "", 0),
    "logs": (f"{LOGS}\n{relu_that('log.error(z)')}", "", 0),
    "early line does not win": (f"relu = later\n{RIGHT}", "later = abs", 0),
    "wrong one defined later": (RIGHT, WRONG, 0),
    "right one defined later": (WRONG, RIGHT, 0),
    "wrong one before the check": (f"{RIGHT}\n{WRONG}", "", 1),
    "wrong one named later": (RIGHT, "from numpy import abs as relu", 0),
    "import hides a wrong one": (WRONG, "from fwdlib import relu", 1),
    "needs an error to end its cell": (f"{RIGHT}\nassert False\n{WRONG}", "", 0),
    "the same, beside a hang": (f"{RIGHT}\nassert False\n{WRONG}", "while True: pass", 0),
    "the same, beside a crash": (f"{RIGHT}\nassert False\n{WRONG}", "import os; os._exit(1)", 0),
    "replaced in a roundabout way": (WRONG, "globals().update(relu=lambda z: z.clip(0))", 0),
    "replaced by a function": (
        WRONG,
        "def mend():\n    global relu\n    relu = lambda z: z.clip(0)\nmend()",
        0,
    ),
    "patches a library in a block": (
        "if 1:\n    np.ptp = lambda z: z.clip(0)\ndef relu(z):\n    return np.ptp(z)",
        "",
        0,
    ),
}


def student_who(answer, scratch):
    student = next(generate(ROOT, NAME, 1, wrong=0))
    next(cell for cell in student.answers if grade_id(cell) == "relu")["source"] = answer
    student.append(scratch)
    return student


def notebook_of(student):
    [data] = student.files.values()
    return data


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course(NAME)
    for label, (answer, scratch, _) in CASES.items():
        course.upload(label, notebook_of(student_who(answer, scratch)))
    notebook = json.loads(notebook_of(student_who(relu_that("math.sin(0)"), "")))
    setup = next(cell for cell in notebook["cells"] if grade_id(cell) == "setup")
    setup["source"] = "".join(setup["source"]).replace("numpy as np", "numpy as np, math")
    course.upload("adds to the set-up", json.dumps(notebook).encode())
    assert course.grade() == 0
    return course


def lost(course, label):
    row = course.rows()[label]
    return float(row["max_score"]) - float(row["score"])


@pytest.mark.parametrize("label", CASES)
def test_only_the_answer_counts(graded, label):
    assert lost(graded, label) == CASES[label][2]


def test_an_import_added_inside_a_read_only_statement_is_kept(graded):
    assert lost(graded, "adds to the set-up") == 0


def test_the_answer_shown_is_the_one_that_was_graded(graded):
    result = autograded.read(graded.autograded("library version imported")).result
    assert result.questions[0].source == RIGHT
    assert not result.notes


def test_a_tidy_notebook_is_not_run_a_second_time(graded):
    template = Assignment.read(graded.source, Config()).template
    work = template.repair(json.loads(notebook_of(student_who(WRONG, "print(relu(1))"))))
    assert not work.repair_may_matter


def test_a_slow_module_is_imported_beforehand_only_if_several_use_it(tmp_path):
    assignment = Assignment.read(ROOT / "solutions" / NAME / f"{NAME}.ipynb", Config())
    paths = []
    for number, scratch in enumerate(["", "", "import scipy", "plt.show()", "plt.plot([1])"]):
        paths.append(tmp_path / f"{number}.ipynb")
        paths[-1].write_bytes(notebook_of(student_who(RIGHT, scratch)))
    assert not list(worth_preloading(assignment, paths[:-1]))
    assert list(worth_preloading(assignment, paths)) == ["matplotlib.pyplot"]


def test_check_agrees(tmp_path):
    student = student_who(relu_that("display(sum([1]))"), "relu = sum = np = 3")
    (path := tmp_path / "work.ipynb").write_bytes(notebook_of(student))
    assert check(path) == 0
