import csv
import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from traitlets.config import Config

from fwdcourse.banks import read_bank
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.results import PartResult, QuestionResult, StudentResult
from fwdcourse.grading.similar import find_similar
from fwdcourse.grading.traits import traits_of
from fwdcourse.notebooks import cells_of
from sample_class.copying import KINDS, class_with_copies
from tests.grading.courses import RIGHT, ROOT

NAME = "05-batched"
ORIGINAL = """
def shift(v):
    return v - v.max()
def f(Z):
    rows = [np.exp(shift(z)) for z in Z]
    return [row / sum(row) for row in rows]
"""
RENAMED = '''
def f(scores: list) -> list:
    """Mine."""
    out = [np.exp( lower(s) )
           for s in scores]  # One by one.
    print(out)
    return [e / sum(e) for e in out]
def lower(x): return (x - x.max())
f([[1]])
'''
REWORKED = """
def shift(v):
    top, unused = v.max(), 0
    return v - v.max()
def f(Z):
    result = [row / sum(row) for row in [np.exp(shift(z)) for z in Z]]
    return result
"""


@pytest.fixture(scope="module")
def assignment():
    return Assignment.read(ROOT / "solutions" / NAME / f"{NAME}.ipynb", Config())


@pytest.fixture(scope="module")
def honest(assignment):
    return class_with_copies(assignment, 60, 0, seed=7)[0]


def student(name, sources):
    questions = (
        QuestionResult(q, (PartResult(q, 1, 1, True),), source=s) for q, s in sources.items()
    )
    return StudentResult(name, questions=tuple(questions))


def answers_in(notebook):
    return {cell.grade_id: cell.source for cell in cells_of(notebook) if cell.solution}


def listed(similar):
    return {frozenset([pair.student.id, pair.other.id]) for pair in similar.pairs}


def test_traits_survive_disguise_but_not_a_change_of_meaning():
    original = traits_of(ORIGINAL)
    assert original.shape and traits_of(RENAMED).shape == original.shape
    assert traits_of(RENAMED).steps == traits_of(REWORKED).steps == original.steps
    assert traits_of(REWORKED).shape != original.shape
    assert traits_of(ORIGINAL.replace("max", "min")).steps != original.steps
    assert traits_of(ORIGINAL.replace("sum(row)", "sum(Z)")).steps != original.steps


LOOP = """
def f(layers, x):
    a, n = x, 0
    for W, b in layers:
        if n > 0:
            a = relu(a)
        a = W @ a + b
        n += 1
    return a
"""
BURIED = """
scale = 2
def spare(v): return v
def f(net, inputs):
    count = 0
    tmp = inputs
    out = tmp
    if False: return None
    for w, c in net:
        if 0 < count:
            tmp = relu(out)
            out = tmp
        count = 1 + count
        for _ in range(0): pass
        product = np.dot(w, out)
        out = c + product
    return out
    raise NotImplementedError
"""


def test_dead_code_temporaries_and_order_do_not_hide_a_loop():
    def steps(source):
        return traits_of(source, stub="def f(layers, x): ...").steps

    assert steps(LOOP) and steps(BURIED) == steps(LOOP)
    changes = ("n += 1", "n += 2"), ("n > 0", "n >= 0"), ("relu", "tanh"), ("W @ a", "a @ W")
    assert len({steps(LOOP), *(steps(LOOP.replace(*change)) for change in changes)}) == 5


@pytest.mark.parametrize(
    "source", ["x = 1\n" * 5000, "def f(:", "x = 1" + " + 1" * 5000, "(" * 500, "\0", "\ud800"]
)
def test_code_that_cannot_be_read_is_compared_as_text(source):
    assert traits_of(source).text and not traits_of(source).pieces


# In a crowded class, some copies have only answers that many give, and cannot be told from chance.
@pytest.mark.parametrize(("kind", "least"), [("varied", 18), ("crowded", 10)])
def test_copies_are_found_among_300_who_work_alone(assignment, kind, least):
    students, planted = class_with_copies(assignment, 300, 20, 11, KINDS[kind])
    similar = find_similar(assignment, students, {})
    assert len(listed(similar) & planted) >= least and len(listed(similar) - planted) <= 1
    assert not similar.models


def test_a_copy_of_half_the_answers_is_found_if_they_are_unusual(assignment, honest):
    bank = read_bank(ROOT / "solutions" / NAME)
    first = {q: a[-1].source.replace("return ", f"return '{q}', ") for q, a in bank.items()}
    second = first | {q: bank[q][-2].source for q in list(bank)[::2]}
    both = student("a", first), student("b", second)
    assert listed(find_similar(assignment, [*honest, *both], {})) == {frozenset("ab")}


def test_a_large_group_cannot_pass_as_a_common_style(assignment, honest):
    bank = read_bank(ROOT / "solutions" / NAME)
    group = [student(f"g{n}", {q: a[-1].source for q, a in bank.items()}) for n in range(6)]
    found = listed(find_similar(assignment, [*honest, *group], {}))
    assert len(found) == 15 and set().union(*found) == {member.id for member in group}


def test_the_answers_of_a_third_of_the_class_are_a_common_style(assignment, honest):
    crowd = [replace(honest[0], id=f"c{n}") for n in range(30)]
    assert not find_similar(assignment, [*honest, *crowd], {}).pairs


def test_a_rare_habit_counts_once_however_many_answers_show_it(assignment, honest):
    usual = dict(list(answers_in(assignment.notebook).items())[:4])
    plain = [student(f"p{n}", usual) for n in range(60)]
    odd = {q: re.sub(r"return (.*)", r"return np.nan_to_num(\1)", s) for q, s in usual.items()}
    twins = [student(name, odd) for name in "ab"]
    assert not find_similar(assignment, [*honest, *plain, *twins], {}).pairs


def test_short_popular_answers_and_supplied_code_are_no_evidence(assignment, honest):
    model, stubs = answers_in(assignment.notebook), answers_in(assignment.released)
    short = {q: model[q] for q in ("affine_columns", "affine_rows", "as_columns")}
    [buggy] = [c.source for c in cells_of(assignment.released) if "def buggy_classify" in c.source]
    supplied = stubs | {"classify_columns": buggy.replace("buggy_", "")}
    alike = [student(f"s{n}", short) for n in range(30)] + [student(n, supplied) for n in "ab"]
    assert find_similar(assignment, [*honest, *alike], {}) == ([], [])


@pytest.mark.parametrize("count", [2, 100])
def test_model_answers_are_listed_however_many_have_them(assignment, honest, count):
    model = {q: s.replace("powers", "e") for q, s in answers_in(assignment.notebook).items()}
    copiers = [student(f"m{n}", model) for n in range(count)]
    similar = find_similar(assignment, [*honest, *copiers], {})
    assert [match.student for match in similar.models] == copiers and not similar.pairs
    shown = {evidence.question: evidence for evidence in similar.models[0].evidence}
    assert "affine_rows" not in shown and "powers" in shown["classify_columns"].right


def test_a_shared_written_answer_is_evidence(assignment, honest):
    text = "The unit stays quiet on every image that we have, though a new one could wake it."
    written = QuestionResult("softmax", (PartResult("softmax", None, 2),), True, text)
    kept = [q for q in honest[0].questions if q.name != "softmax"]
    first = replace(honest[0], questions=(*kept, written))
    second = StudentResult("b", questions=(*kept, replace(written, source=f"I think: {text}")))
    [pair] = find_similar(assignment, [first, second, *honest[1:]], {}).pairs
    assert any(e.question == "softmax" and "wording, in 2 of" in e.what for e in pair.evidence)


def test_grade_lists_identical_files_and_changes_no_mark(course):
    answers = RIGHT | {"double": RIGHT["double"] + "  # <script>alert(1)</script>"}
    path = course.hand_in("=ann", **answers)
    course.upload("bob", path.read_bytes())
    course.hand_in("cy", **RIGHT)
    course.upload("eve", course.hand_in("dee").read_bytes())
    assert course.grade() == 0
    assert course.scores() == {"'=ann": 5, "bob": 5, "cy": 5, "dee": 0, "eve": 0}
    reports = course.root / "reports" / course.name
    assert list(csv.reader((reports / "similar.csv").read_text().splitlines())) == [
        ["student_a", "student_b", "evidence"],
        ["'=ann", "bob", "identical files"],
    ]
    page = BeautifulSoup((reports / "index.html").read_bytes(), "html.parser")
    [match] = page.select(".match")
    assert match.summary.text.split() == ["=ann", "and", "bob:", "identical", "files"]
    assert not page.script and "=ann" not in course.feedback("bob")
