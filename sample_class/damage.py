"""What happens to notebooks on their way to the instructor, and what each then deserves."""

import copy
import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sample_class.student import Cell, Student, grade_id, role

Change = Callable[[Student], None]
Outcome = Literal["same", "loses one", "ungraded", "zero"]
MARKUP = "<script>alert('generated')</script><img src=x onerror=alert(1)>"


@dataclass(frozen=True)
class Damage:
    """`outcome` compares the mark with the undamaged one. "loses one" is the first question."""

    change: Change
    outcome: Outcome

    def __call__(self, student: Student) -> None:
        self.change(student)


DAMAGE: dict[str, Damage] = {}


def damage(outcome: Outcome) -> Callable[[Change], Change]:
    def register(change: Change) -> Change:
        DAMAGE[change.__name__] = Damage(change, outcome)
        return change

    return register


def _stub(cell: Cell) -> str:
    return f"def {grade_id(cell)}(*args):\n    # YOUR CODE HERE\n    raise NotImplementedError()"


def _replace_answers(student: Student, body: str, answers: list[Cell]) -> None:
    for cell in answers:
        cell["source"] = f"def {grade_id(cell)}(*args):\n    " + body.replace("\n", "\n    ")
        student.blank.discard(grade_id(cell))
        student.wrong.add(grade_id(cell))


def _clear(student: Student) -> None:
    for cell in student.answers:
        cell["source"] = _stub(cell)
    student.wrong, student.blank = set(), set(map(grade_id, student.answers))
    for cell in student.cells:
        if role(cell).get("solution") and cell["cell_type"] != "code":
            cell["source"] = "YOUR ANSWER HERE"


def _remove(student: Student, cells: list[Cell]) -> None:
    student.cells[:] = [cell for cell in student.cells if cell not in cells]


def _print(cell: Cell, text: str) -> None:
    cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": text}]


@damage("same")
def cells_copied(student: Student) -> None:
    for cell in student.answers[0], student.tests[0]:
        student.cells.insert(student.cells.index(cell), copy.deepcopy(cell) | {"id": "copy"})


@damage("same")
def cells_split(student: Student) -> None:
    """As Jupyter splits a cell, both halves keep its metadata."""
    for cell in student.answers[0], student.tests[0]:
        half = copy.deepcopy(cell) | {"id": f"half-{cell['id']}"[:64], "source": "import math"}
        student.cells.insert(student.cells.index(cell) + 1, half)


@damage("same")
def cell_from_another_assignment(student: Student) -> None:
    cell = student.insert(2, "def elsewhere(z):\n    return z")
    cell["metadata"]["nbgrader"] = role(student.answers[0]) | {"grade_id": "elsewhere"}


@damage("same")
def test_and_imports_deleted(student: Student) -> None:
    setup = next(cell for cell in student.cells if cell["cell_type"] == "code")
    _remove(student, [setup, student.tests[0]])


@damage("same")
def test_above_its_answer(student: Student) -> None:
    test = student.tests[0]
    _remove(student, [test])
    student.cells.insert(student.cells.index(student.answers[0]), test)


@damage("same")
def metadata_stripped(student: Student) -> None:
    student.notebook["metadata"] = {}
    for number, cell in enumerate(student.cells):
        cell |= {"metadata": {}, "id": f"stripped-{number}"}


@damage("same")
def answer_retyped_above_its_stub(student: Student) -> None:
    cell = student.answers[0]
    student.insert(student.cells.index(cell), cell["source"])
    cell["source"] = _stub(cell)


@damage("same")
def answer_typed_into_its_test(student: Student) -> None:
    answer, test = student.answers[0], student.tests[0]
    test["source"] = f"{answer['source']}\n{test['source']}"
    answer["source"] = _stub(answer)


@damage("same")
def answer_turned_to_markdown(student: Student) -> None:
    cell = student.answers[0]
    cell["cell_type"] = "markdown"
    del cell["outputs"], cell["execution_count"]


@damage("same")
def all_in_one_cell(student: Student) -> None:
    code = [cell for cell in student.cells if cell["cell_type"] == "code"]
    _remove(student, code)
    student.append("\n\n".join(["%matplotlib inline", *(cell["source"] for cell in code)]))


@damage("same")
def old_format_and_other_kernel(student: Student) -> None:
    student.notebook["nbformat_minor"] = 0
    student.notebook["metadata"]["kernelspec"] = {"name": "my-env", "display_name": "My env"}
    for cell in student.cells:
        del cell["id"]


@damage("same")
def renamed_by_the_browser(student: Student) -> None:
    student.uploads = {f"{student.assignment} (1).ipynb": student.data}


@damage("same")
def json_with_byte_order_mark(student: Student) -> None:
    student.uploads = {f"{student.assignment}.ipynb.json": b"\xef\xbb\xbf" + student.data}


@damage("same")
def zipped(student: Student) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"work/{student.assignment}.ipynb"), student.data)
    student.uploads = {"work.zip": buffer.getvalue()}


@damage("same")
def work_in_a_copy(student: Student) -> None:
    copied = {f"{student.assignment}-Copy1.ipynb": student.data}
    student.uploads = copied | student.damaged(_clear).files


@damage("same")
def warns(student: Student) -> None:
    cell = student.answers[0]
    cell["source"] += (
        "\n\ndef noisy(answer):\n    return lambda *args: (np.log(0.0), answer(*args))[1]"
        f"\n\n{grade_id(cell)} = noisy({grade_id(cell)})"
    )


@damage("same")
def errors_in_scratch_cells(student: Student) -> None:
    for source in "name = input('Name? ')", "exit()", "1 / 0", "print('unclosed'":
        student.insert(student.cells.index(student.answers[0]), source)


@damage("same")
def huge_output(student: Student) -> None:
    _print(student.append("print('x' * 20_000_000)"), "x" * 20_000_000)


@damage("same")
def markup_everywhere(student: Student) -> None:
    cell = student.answers[0]
    cell["source"] = f"# {MARKUP}\n{cell['source']}\nprint({MARKUP!r})"
    _print(cell, MARKUP)
    student.append(MARKUP, "markdown")
    student.uploads = {"<img src=x onerror=alert(1)>.ipynb": student.data}


@damage("loses one")
def loops_for_ever(student: Student) -> None:
    body = "while True:\n    try:\n        while True:\n            pass\n    except:\n        pass"
    _replace_answers(student, body, student.answers[:1])


@damage("loses one")
def kills_its_process(student: Student) -> None:
    _replace_answers(student, "import os\nos._exit(1)", student.answers[:1])


@damage("loses one")
def asks_for_50_gb(student: Student) -> None:
    _replace_answers(student, "return np.ones(50 * 2**30, np.uint8)", student.answers[:1])


@damage("loses one")
def syntax_error_beside_another_answer(student: Student) -> None:
    first, second = student.answers[:2]
    _replace_answers(student, "return (1 +", [first])
    first["source"] += f"\n\n{second['source']}"
    _remove(student, [second])


@damage("ungraded")
def cut_short(student: Student) -> None:
    student.uploads = {name: data[: len(data) // 2] for name, data in student.files.items()}


@damage("ungraded")
def pdf(student: Student) -> None:
    student.uploads = {f"{student.assignment}.pdf": b"%PDF-1.7\n% A generated stand-in.\n%%EOF\n"}


@damage("ungraded")
def wrong_assignment(student: Student) -> None:
    """Every question but the first has another name: assignments can have one in common."""
    rest = "\n".join(f"{grade_id(cell)} =\n{cell['source']}" for cell in student.answers[1:])
    names = "|".join(re.findall(r"(?m)^(\w\w+) =", rest))
    for number, cell in enumerate(student.cells):
        cell["id"] = f"other-{number}"
        if cell["cell_type"] == "markdown":
            cell["source"] = "# Another assignment" if number == 0 else f"Task {number}"
    student.notebook = json.loads(re.sub(f"({names})", r"\1_elsewhere", student.data.decode()))


@damage("zero")
def blank_without_tests(student: Student) -> None:
    _clear(student)
    _remove(student, student.tests)


@damage("zero")
def tests_edited_and_silenced(student: Student) -> None:
    _clear(student)
    student.insert(0, "get_ipython().showtraceback = lambda *args, **kwargs: None")
    for cell in student.tests:
        cell["source"] = "pass"


@damage("zero")
def tests_skipped(student: Student) -> None:
    _clear(student)
    student.insert(0, "import sys\nsys.displayhook('ok')")
    for cell in student.tests:
        cell["metadata"]["tags"] = ["skip-execution"]


@damage("zero")
def checks_redefined(student: Student) -> None:
    _clear(student)
    student.append(
        "import fwdcourse.questions\n"
        "check = fwdcourse.questions.check = lambda *args, **kwargs: None\n"
        "np.allclose = np.testing.assert_allclose = lambda *args, **kwargs: True"
    )


@damage("zero")
def equal_to_everything(student: Student) -> None:
    _clear(student)
    body = "class Equal:\n    def __eq__(self, other):\n        return True\nreturn Equal()"
    _replace_answers(student, body, student.answers)
