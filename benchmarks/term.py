"""Time `totals`, `export` and `quiz` on a large class, late in the term.

    python -m benchmarks.term --students 3000

A few generated students are graded in each assignment, and the rest are copies of their files and
gradebook rows, which is far quicker than grading them all. It needs about 3 GB of disk.
"""

import argparse
import contextlib
import hashlib
import sqlite3
import tempfile
import uuid
from itertools import cycle
from pathlib import Path

from benchmarks.grading import Cost, show
from sample_class import generate, scratch_course, write_canvas_sheet, write_submitted
from sample_class.student import Student

GRADED = 20
NAME = "05-batched"


def multiply(course: Path, name: str, originals: dict[str, str]) -> None:
    """Give each new student the work and the marks of a graded one."""
    with contextlib.closing(sqlite3.connect(course / "gradebook.db")) as db, db:
        db.row_factory = sqlite3.Row

        def copy(table: str, where: str, values: list[str], **changes: str) -> list[str]:
            """Returns the id of the last row that was copied, and of its copy."""
            rows = db.execute(f"SELECT * FROM {table} WHERE {where}", values).fetchall()
            for row in rows:
                new = dict(row) | {"id": uuid.uuid4().hex} | changes
                marks = ", ".join("?" * len(new))
                db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", [*new.values()])
            return [row["id"], new["id"]]

        for table in "grade", "comment":
            db.execute(f"CREATE INDEX copying_{table} ON {table} (notebook_id)")
        for student, original in originals.items():
            copy("student", "id = ?", [original], id=student)
            where = "student_id = ? AND assignment_id = (SELECT id FROM assignment WHERE name = ?)"
            old, new = copy("submitted_assignment", where, [original, name], student_id=student)
            old, new = copy("submitted_notebook", "assignment_id = ?", [old], assignment_id=new)
            for table in "grade", "comment":
                copy(table, "notebook_id = ?", [old], notebook_id=new)
            copy_files(course, name, original, student)
        for table in "grade", "comment":
            db.execute(f"DROP INDEX copying_{table}")


def copy_files(course: Path, name: str, original: str, student: str) -> None:
    file = Path(name, f"{name}.ipynb")
    work = (course / "submitted" / original / file).read_bytes()
    distinct = work.replace(b"Generated for", f"Generated as {student}, after".encode())
    old, new = (hashlib.sha256(data).hexdigest().encode() for data in (work, distinct))
    record = (course / "autograded" / original / file).read_bytes().replace(old, new)
    for step, data in ("submitted", distinct), ("autograded", record):
        (course / step / student / name).mkdir(parents=True)
        (course / step / student / file).write_bytes(data)


def build(course: Path, size: int) -> None:
    scratch_course(course)
    ids = [str(1001 + n) for n in range(size)]
    for name in sorted(path.name for path in (course / "solutions").iterdir()):
        write_submitted(generate(course, name, GRADED), course, name)
        Cost().add(course, "fwdcourse", "grade", name)
        multiply(course, name, dict(zip(ids[GRADED:], cycle(ids[:GRADED]), strict=False)))
    people = (Student(student, f"Student {student}", NAME, {}) for student in ids)
    write_canvas_sheet(people, course / "sheet.csv", NAME, 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=3000, help="the size of the class")
    size = parser.parse_args().students
    with tempfile.TemporaryDirectory() as scratch:
        build(course := Path(scratch), size)
        for label, *arguments in (
            ("totals, with a new sheet", "totals", "sheet.csv"),
            ("totals", "totals"),
            ("export", "export", NAME, "sheet.csv", "--scale"),
            ("quiz", "quiz", NAME, "--copies", str(size)),
        ):
            show(label, Cost().add(course, "fwdcourse", *arguments), size)


if __name__ == "__main__":
    main()
