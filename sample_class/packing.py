"""Puts a generated class into the forms in which real ones arrive."""

import csv
import shutil
import zipfile
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from sample_class.student import Student

REPOSITORY = Path(__file__).parent.parent


def scratch_course(folder: Path, names: Iterable[str] | None = None) -> Path:
    """A course folder with this repository's assignments, or the named ones, and no students."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(REPOSITORY / "nbgrader_config.py", folder)
    for name in names or [path.parent.name for path in REPOSITORY.glob("exercises/*/*.ipynb")]:
        for step in "solutions", "exercises":
            shutil.copytree(REPOSITORY / step / name, folder / step / name, dirs_exist_ok=True)
    return folder


def write_canvas_zip(students: Iterable[Student], path: Path) -> Path:
    attachments = count(50_001)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            start = f"{student.name.lower().replace(' ', '')}_{'LATE_' * student.late}{student.id}"
            for name, data in student.files.items():
                archive.writestr(f"{start}_{next(attachments)}_{name}", data)
    return path


def write_submitted(students: Iterable[Student], course: Path, name: str) -> None:
    for student in students:
        folder = course / "submitted" / student.id / name
        folder.mkdir(parents=True, exist_ok=True)
        for file, data in student.files.items():
            (folder / file).write_bytes(data)


def write_canvas_sheet(
    students: Iterable[Student], path: Path, title: str, max_score: float
) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        sheet = csv.writer(file)
        sheet.writerow(["Student", "ID", "SIS Login ID", "Section", "Quiz (71)", f"{title} (72)"])
        sheet.writerow(["    Points Possible", "", "", "", "5.00", f"{max_score:.2f}"])
        for student in students:
            sheet.writerow([student.name, student.id, f"s{student.id}", "Generated", "4.00", ""])
    return path
