"""The notebooks in someone else's course: nbgrader's default settings, and real kernels."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from nbgrader.api import Gradebook

from fwdcourse.questions import assignments
from sample_class.student import grade_id, role
from tests.grading.courses import ROOT
from tests.questions.course import cells_of, exercises_of

pytestmark = [
    pytest.mark.xdist_group("stock nbgrader"),
    pytest.mark.parametrize("name", assignments()),
]


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    root = tmp_path_factory.mktemp("theirs")
    shutil.copytree(ROOT / "solutions", root / "source")
    environment = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "JUPYTER_CONFIG_DIR": str(root),
        "IPYTHONDIR": str(root / "ipython"),
    }
    environment.pop("MPLBACKEND", None)

    def nbgrader(command):
        arguments = [sys.executable, "-m", "nbgrader", command, "*"]
        run = subprocess.run(arguments, cwd=root, env=environment, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr

    nbgrader("generate_assignment")
    for student in "blank", "model":
        shutil.copytree(root / "release", root / "submitted" / student)
    for name in assignments():
        path = root / "submitted" / "model" / name / f"{name}.ipynb"
        notebook = json.loads(path.read_bytes())
        for cell, solved in zip(notebook["cells"], cells_of(name), strict=True):
            if role(cell)["solution"]:
                cell["source"] = solved["source"]
        path.write_text(json.dumps(notebook))
    nbgrader("autograde")
    return root


def test_model_answers_earn_every_autograded_point_and_a_blank_none(theirs, name):
    due = sum(exercise.points for exercise in exercises_of(name).values())
    with Gradebook(f"sqlite:///{theirs}/gradebook.db") as gradebook:
        assert gradebook.find_submission(name, "model").score == due > 0
        assert gradebook.find_submission(name, "blank").score == 0


def test_model_answers_run_cleanly_and_every_drawing_draws(theirs, name):
    notebook = json.loads((theirs / "autograded" / "model" / name / f"{name}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        outputs = cell.get("outputs", [])
        assert not [o for o in outputs if "ename" in o or o.get("name") == "stderr"], grade_id(cell)
        if "drawing" in cell["metadata"].get("tags", []):
            assert outputs, grade_id(cell)
