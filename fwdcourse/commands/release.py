"""`fwdcourse release`: the students' notebooks, from the instructor's."""

import copy
import logging
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator, ValidationError

from fwdcourse.commands.installed import notebooks_in
from fwdcourse.commands.leaks import free_points, leaks, marker_slips
from fwdcourse.errors import CourseError
from fwdcourse.grading.assignment import Assignment
from fwdcourse.grading.course import Course
from fwdcourse.grading.gradable import problems
from fwdcourse.grading.register import register
from fwdcourse.output import write_file


def release(name: str | None = None) -> int:
    """Returns 2 if an assignment was refused, else 1 if one has a test that cannot be graded."""
    course = Course.here()
    status = 0
    for chosen in _choose(course, name):
        try:
            faults = _release(course, chosen)
        except CourseError as error:
            print(f"{chosen}: not released. {error}", file=sys.stderr, flush=True)
            status = 2
        else:
            status = max(status, 1 if faults else 0)
    return status


def generate(course: Course, name: str) -> str:
    """The text of the students' notebook. Nothing in the course changes."""
    source = _read(course.source(name))
    _refuse(marker_slips(source, course.config))
    with tempfile.TemporaryDirectory() as scratch:
        text = _convert(course, name, Path(scratch))
    released = nbformat.reads(text, as_version=4)  # type: ignore[no-untyped-call]
    _refuse(leaks(source, released, course.config))
    return text


def released_path(course: Course, name: str) -> Path:
    folder = course.directory.format_path(course.directory.release_directory, ".", name)
    return Path(folder, f"{name}.ipynb")


def sources(course: Course) -> dict[str, Path]:
    folder = course.root / course.directory.source_directory
    if not (found := notebooks_in(folder)):
        raise CourseError(f"There is no assignment: {folder} has no NAME/NAME.ipynb.")
    return found


def _choose(course: Course, name: str | None) -> list[str]:
    names = list(sources(course))
    if name is not None and name not in names:
        raise CourseError(f"There is no assignment {name}. There are: {', '.join(names)}.")
    return [name] if name else names


def _release(course: Course, name: str) -> list[str]:
    source, target = course.source(name), released_path(course, name)
    text = generate(course, name)
    assignment = Assignment.read(source, course.config)
    _refuse(free_points(assignment))
    faults = problems(source)
    with course.locked(), course.gradebook() as gradebook:
        register(gradebook, name, name, assignment)
        same = target.is_file() and target.read_bytes() == text.encode()
        if not same:
            write_file(target, text)
    lines = [f"{name}: {os.path.relpath(target)} {'is up to date' if same else 'written'}."]
    beside = sorted(path.name for path in source.parent.glob("[!.]*") if path != source)
    if beside:
        lines.append(f"Only the notebook is released, and not {', '.join(beside)}.")
    print(*lines, *faults, sep="\n  ", flush=True)
    return faults


def _read(path: Path) -> nbformat.NotebookNode:
    try:
        notebook: nbformat.NotebookNode = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
        MetadataValidator().validate_nb(notebook)
    except (ValueError, AttributeError, ValidationError) as error:
        cause = str(error).partition("\n")[0][:300]
        raise CourseError(f"{os.path.relpath(path)} cannot be used: {cause}") from error
    return notebook


def _convert(course: Course, name: str, scratch: Path) -> str:
    """nbgrader deletes its destination before it starts, so it is given one of its own."""
    config = copy.deepcopy(course.config)
    config.GenerateAssignment.no_database = True
    config.SaveCells.enabled = False
    directory = CourseDirectory(config=config)
    directory.release_directory, directory.db_url = str(scratch), "sqlite://"
    directory.assignment_id = directory.notebook_id = name
    converter = GenerateAssignment(directory, config=config, log=(log := _Complaints()))
    try:
        converter.start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader says: {log.last_error or error}") from error
    [written] = scratch.rglob(f"{name}.ipynb")
    return written.read_text(encoding="utf-8")


def _refuse(reasons: Iterable[str]) -> None:
    if found := list(dict.fromkeys(reasons)):
        raise CourseError("\n  ".join(["A solution or hidden test could reach students.", *found]))


class _Complaints(logging.Logger):
    """nbgrader logs the cause of a failure as a traceback, and raises only that there was one."""

    def __init__(self) -> None:
        super().__init__("nbgrader", logging.ERROR)
        self.last_error = ""

    def handle(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()).startswith("Traceback"):
            self.last_error = text.strip().rpartition("\n")[2].partition(": ")[2]
