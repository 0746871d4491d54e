import pytest

from fwdcourse.cli import main
from tests.grading.conftest import course, empty_gradebook, new_course

__all__ = ["course", "empty_gradebook", "new_course"]


@pytest.fixture
def fwdcourse(capsys):
    """Runs a command in this process, and returns its exit code and all that it printed."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def here(course, monkeypatch):
    """A course with one tiny assignment, as the current folder."""
    monkeypatch.chdir(course.root)
    return course
