import json

import pytest

from sample_class import generate
from tests.intake.assignment import INSTRUCTOR, NAME, RELEASED, passed, repair

QUESTIONS = {"double", "shift", "q3"}


@pytest.fixture
def course(tmp_path):
    for step, notebook in ("solutions", INSTRUCTOR), ("exercises", RELEASED):
        (tmp_path / step / NAME).mkdir(parents=True)
        (tmp_path / step / NAME / f"{NAME}.ipynb").write_text(json.dumps(notebook))
    return tmp_path


def test_each_student_is_as_right_or_wrong_as_they_are_said_to_be(course):
    students = list(generate(course, NAME, 30, unfinished=0.3))
    assert sum(bool(student.wrong) for student in students) == 10
    assert any(student.blank for student in students)
    for student in students:
        assert passed(student) == QUESTIONS - student.wrong - student.blank
        assert QUESTIONS - repair(student).answers.keys() == student.blank


def test_a_class_is_distinct_repeatable_and_labelled(course):
    first, again = ([s.data for s in generate(course, NAME, 20, seed=3)] for _ in range(2))
    assert first == again
    assert len(set(first)) == 20
    assert all(b"was generated" in data and b"HIDDEN" not in data for data in first)


def test_a_bank_is_used_but_not_trusted(course):
    bank = {"double": ["def double(x):\n    return x + x", "def double(x):\n    return x ** 2"]}
    students = [s for s in generate(course, NAME, 12, wrong=1, bank=bank) if "double" in s.wrong]
    assert students
    assert all("x ** 2" in repair(student).answers["double"] for student in students)
