import contextlib

import pytest

from fwdcourse.grading import sandbox
from fwdcourse.grading.course import Course
from tests.grading.courses import ScratchCourse


@pytest.fixture(scope="session")
def empty_gradebook(tmp_path_factory):
    """nbgrader takes a second to make one, so most courses here start from a copy."""
    course = ScratchCourse(tmp_path_factory.mktemp("empty"))
    with contextlib.chdir(course.root), Course.here().gradebook():
        return (course.root / "gradebook.db").read_bytes()


@pytest.fixture(scope="session")
def new_course(tmp_path_factory, empty_gradebook):
    def make(*args, **options):
        course = ScratchCourse(tmp_path_factory.mktemp("course"), *args, **options)
        (course.root / "gradebook.db").write_bytes(empty_gradebook)
        if sandbox.obstacle():
            course.configure("c.Grading.sandbox = False")
        return course

    return make


@pytest.fixture
def course(new_course):
    return new_course()
