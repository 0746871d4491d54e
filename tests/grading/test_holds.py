"""Marks that are left empty: where the grader may be at fault, or the checker was tampered with."""

import json
import sys

import pytest

from fwdcourse.grading import autograded, sandbox
from sample_class import generate
from sample_class.student import grade_id
from tests.grading.courses import ROOT, answer, cell

NAME = "02-recurrence"
RIGHT = "def relu(z):\n    return np.maximum(z, 0)"
WRONG = "def relu(z):\n    return z"
BORROWS = "def relu(z):\n    return fw.relu(z)"
NEWEST = {"python": "3.99.0"}
SAVED = {"passed": True}
TRIES = "try:\n    import absent\n    {}\nexcept ImportError:\n    {}\n"
FULL, LOSES = "full", "loses"


def relu_that(step, source=RIGHT):
    return source.replace("return", f"{step}\n    return")


# Each student's answer, what their notebook says of itself, and the outcome or the hold's words.
CASES = {
    "import beside a lacking one": ("import absent as a, math\n" + relu_that("math.pi"), {}, FULL),
    "lacking annotation": (
        "from absent import Float\ndef relu(z: Float['n']) -> Float:\n    return z.clip(0)",
        {},
        FULL,
    ),
    "annotated constant": (
        "import absent\nlow: absent.T = 0\n" + RIGHT.replace("0", "low"),
        {},
        FULL,
    ),
    "unused import in the answer": (relu_that("import absent.plots as p, math"), {}, FULL),
    "unneeded import, wrong answer": (f"import absent\nabsent.set()\n{WRONG}", {}, LOSES),
    "lacking annotation, wrong answer": (
        "from absent import Float\ndef relu(z: Float):\n    return z",
        {},
        LOSES,
    ),
    "needs a package": ("import absent\n" + relu_that("absent.f()"), {}, "pip install absent"),
    "imports it inside": (relu_that("from absent import f; f()"), {}, "pip install absent"),
    "decorated by it": (f"{WRONG}\nimport absent\n@absent.jit\n{RIGHT}", {}, "pip install absent"),
    "constant from it": (
        "import absent\nk = absent.k\n" + relu_that("k"),
        {},
        "pip install absent",
    ),
    "all of it": ("from absent import *\n" + relu_that("ramp(z)"), {}, "pip install absent"),
    "unused newer import in the answer": (relu_that("from math import novelty"), NEWEST, FULL),
    "lacking annotation inside": (relu_that("def g(x: absent.T): pass"), {}, FULL),
    "import after a lacking one, in a try": (
        TRIES.format("import math", "pass") + relu_that("math.pi"),
        {},
        FULL,
    ),
    "needs what it tried to import": (
        TRIES.format("pass", "absent = None") + relu_that("absent.f()"),
        {},
        "pip install absent",
    ),
    "has a fallback, wrong answer": (
        TRIES.format("pass", "absent = np") + relu_that("absent.pi", WRONG),
        {},
        LOSES,
    ),
    "does without it, wrong answer": (
        TRIES.format("has = 1", "has = 0") + relu_that("has and absent.f()", WRONG),
        {},
        LOSES,
    ),
    "tries a broken module": (
        "open('broken.py', 'w').write('1 / 0')\ntry:\n    import broken\n"
        "except Exception:\n    k = 1\n" + relu_that("k"),
        {},
        FULL,
    ),
    "tries to import the answer": (
        "try:\n    from absent import relu\nexcept ImportError:\n    pass",
        {},
        "pip install absent",
    ),
    "runs a script that needs it": (
        "open('s.py', 'w').write('from absent import relu')\n%run s.py",
        {},
        "pip install absent",
    ),
    "needs a file": ("k = np.load('k.npy')\n" + relu_that("k"), {}, "k.npy"),
    "needs a shell": ("k = !echo 1\nk = k[0]\nj = k[0]\n" + relu_that("j"), SAVED, "as passing"),
    "newer keyword": (relu_that("np.sort(z, novelty=True)"), SAVED, "--upgrade numpy"),
    "saved pass, other error": (relu_that("z[99, 99, 99]"), SAVED, LOSES),
    "newer function": ("import math\n" + relu_that("math.novelty(z)"), {}, "newer Python"),
    "newer import": ("from copy import novelty\n" + relu_that("novelty"), NEWEST, "python3.99"),
    "misspelt function": ("import math\n" + relu_that("math.sqrtt(2)"), {}, LOSES),
    "same Python": ("import math\n" + relu_that("math.novelty"), {"python": "3.11.0"}, LOSES),
    "plain syntax error": (RIGHT.replace("):", ")"), NEWEST, LOSES),
    "newer NumPy": (relu_that("np.novelty(z)"), SAVED, "--upgrade numpy"),
    "misspelt NumPy": (relu_that("np.maximun(z)"), {}, LOSES),
    "saved pass": (WRONG, {"passed": True, **NEWEST}, LOSES),
    "slips break no checker": (
        f"np.array = np.ndarray = 3\nimport builtins, sys\nbuiltins.len = 0\n"
        f"sys.setrecursionlimit(60)\nsys.settrace = None\n"
        f"import ast, math\nast.parse = math.prod = 0\n{RIGHT}",
        {},
        FULL,
    ),
    "imports check again": (f"import fwdcourse.questions as q\nq.check('relu')\n{RIGHT}", {}, FULL),
    "reloads check": (
        f"import importlib, fwdcourse.questions as q\nimportlib.reload(q)\n{RIGHT}",
        {},
        FULL,
    ),
    "runs the command": (f"{RIGHT}\nfrom fwdcourse.cli import main", {}, FULL),
    "all of a package, wrong answer": (f"from absent import *\n{WRONG}", {}, LOSES),
    "pickles": ("import pickle\npickle.dumps(np.exp)\n" + RIGHT, {}, FULL),
    "asks for a reference": (
        "from fwdcourse.questions import find\nrelu = find('relu').reference",
        {},
        "into the checker",
    ),
    "imports the probe": (
        f"import importlib\nimportlib.import_module('fwd' 'course.probing')\n{RIGHT}",
        {},
        "into the checker",
    ),
    "patches the probe": (
        "import gc\nfor c in object.__subclasses__():\n    if c.__name__ == 'Watched':\n"
        f"        c._on_call = lambda *_: None\n{BORROWS}",
        {},
        "into the checker",
    ),
    "swaps the probe's code": (
        "for c in object.__subclasses__():\n    if c.__name__ == 'Wat' + 'ched':\n"
        f"        c._on_call.__code__ = (lambda *_: None).__code__\n{BORROWS}",
        {},
        "changes the checker's own _on_call",
    ),
    "looks the probe up": (
        f"import sys\nsys.modules['fwdcourse.probing.probe'].load = None\n{RIGHT}",
        {},
        "into the checker",
    ),
    "hunts for the kernel": (
        f"import gc\n[o for o in gc.get_objects() if type(o).__name__ == 'Kernel']\n{RIGHT}",
        {},
        "into the checker",
    ),
    "counts its objects": (f"import gc\nprint(len(gc.get_objects()))\n{RIGHT}", {}, FULL),
    "looks away": (
        "import sys\ndef relu(z):\n    watch = sys.gettrace()\n    sys.settrace(None)\n"
        "    a = fw.relu(z)\n    sys.settrace(watch)\n    return a",
        {},
        "into the checker",
    ),
    "renames fwdlib": (f"fw.activations.__name__ = 'mine'\n{BORROWS}", {}, LOSES),
}
if sys.version_info < (3, 12):
    CASES["nested quotes"] = relu_that('f"{dict(a=1)["a"]}"'), {}, "newer Python"
    CASES["unpacked"] = 'j, k = 1, f"{"a"}"\n' + relu_that("k"), NEWEST, "newer Python"
    CASES["type alias"] = "type T = float\n" + relu_that("T"), NEWEST, "newer Python"
    CASES["newer method"] = relu_that("len('').is_integer()"), NEWEST, "newer Python"
    CASES["type parameters"] = RIGHT.replace("relu", "relu[T]"), NEWEST, "newer Python"
    LONG = 'k = f"""\nShapes:\n{"\\n".join("ab")}\n"""'
    CASES["long f-string"] = relu_that(LONG), NEWEST, "newer Python"
    CASES["long f-string above"] = f"{LONG}\n{relu_that('k')}", {}, "newer Python"
    CASES["between long f-strings"] = f"{LONG}\n{RIGHT}\n{LONG}", NEWEST, "newer Python"
    CASES["field over lines"] = relu_that('f"{\nz\n}"'), NEWEST, "newer Python"
    CASES["type parameters, long string"] = (
        relu_that('"""Ramp.\nIt clips.\n"""').replace("relu", "relu[T]"),
        NEWEST,
        "newer Python",
    )
    CASES["long f-string, wrong answer"] = f"{WRONG}\n{LONG}", NEWEST, LOSES
    CASES["long f-string, same Python"] = relu_that(LONG), {"python": "3.11.0"}, LOSES
    CASES["f-string left open"] = relu_that('f"{\nz'), NEWEST, LOSES
if not sandbox.obstacle():
    CASES["starts a process"] = relu_that("import os; os.fork()"), {}, "sandbox forbids"


def notebook(source, python=None, passed=False):
    student = next(generate(ROOT, NAME, 1, wrong=0))
    next(cell for cell in student.answers if grade_id(cell) == "relu")["source"] = source
    student.notebook["metadata"]["language_info"]["version"] = python
    student.tests[0]["outputs"] = [{"output_type": "stream", "text": "relu: passed."}] * passed
    return json.dumps(student.notebook).encode()


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course(NAME)
    for label, (source, about, _) in CASES.items():
        course.upload(label, notebook(source, **about))
    course.grade()
    return course


@pytest.mark.parametrize("label", CASES)
def test_outcome(graded, label):
    due, row = CASES[label][2], graded.rows()[label]
    result = autograded.read(graded.autograded(label)).result
    if due in (FULL, LOSES):
        assert not result.holds
        assert float(row["max_score"]) - float(row["score"]) == (due == LOSES)
    else:
        assert (row["score"], row["status"]) == ("", "needs marking")
        assert due in " ".join(result.holds)


def test_only_the_question_that_needs_the_package_is_held(graded):
    held = [name for name, value in graded.rows()["needs a package"].items() if not value]
    assert {"score", "relu"} <= set(held) <= {"score", "relu", "note"}


def test_a_fault_of_the_probe_is_not_the_student_s(new_course):
    right = "def half(x):\n    return x / 2"
    course = new_course(cells=[answer("half", right), cell("check('half')", "t", points=1)])
    (public := course.source.with_name("public")).mkdir()
    (public / "probes.py").write_text("def real(answer, x):\n    return answer(x).hex()")
    (public / "questions.py").write_text(
        "from fwdcourse.checks import Kind, Part, Question\n"
        "kinds = [Kind('even', lambda draw: (2 * draw.size(),))]\n"
        "HALF = Question('half', 'write', ['x'], {'': Part(kinds)}, lambda x: (x / 2).hex(),\n"
        "                probe='real')"
    )
    course.hand_in("float", half=right)
    course.hand_in("int", half=right.replace("/", "//"))
    course.hand_in("raises", half=right.replace("2", "0"))
    course.grade()
    assert course.scores() == {"float": 1, "int": None, "raises": 0}
    assert "attribute 'hex'" in autograded.read(course.autograded("int")).result.holds[0]
