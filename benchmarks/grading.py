"""Time `fwdcourse grade` beside stock nbgrader's `autograde` and `generate_feedback`.

    python -m benchmarks.grading 05-batched 07-pytorch-logits --students 300 --stock 30

The class is generated, and a third of it has wrong answers. Stock nbgrader is given the first few
of the same submissions, and its time for the whole class is worked out from its time for each.
"""

import argparse
import contextlib
import csv
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil

from sample_class import generate, scratch_course, write_canvas_zip, write_submitted

STOCK_CONFIG = """
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
"""
SAMPLE_SECONDS = 0.5


@dataclass
class Cost:
    wall: float = 0.0
    cpu: float = 0.0
    megabytes: float = 0.0

    def add(self, course: Path, *command: str) -> "Cost":
        """Run a command, and add what it and all its descendants used."""
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        with tempfile.TemporaryFile("w+") as log:
            start, cpu = time.perf_counter(), sum(os.times()[2:4])
            process = subprocess.Popen(
                [sys.executable, "-m", *command],
                cwd=course,
                env=os.environ | {"PATH": path},
                stdout=log,
                stderr=log,
            )
            while process.returncode is None:
                self.megabytes = max(self.megabytes, memory_of(process.pid))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(SAMPLE_SECONDS)
            self.wall += time.perf_counter() - start
            self.cpu += sum(os.times()[2:4]) - cpu
            if process.returncode:
                log.seek(0)
                sys.exit(f"{' '.join(command)} failed:\n{log.read()[-3000:]}")
        return self


def memory_of(pid: int) -> float:
    """Megabytes in a process tree. On Linux, a page that several share is counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(pid), *psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                linux = sys.platform == "linux"
                total += process.memory_full_info().pss if linux else process.memory_info().rss
    return total / 2**20


def scores(path: Path) -> dict[str, str]:
    with path.open(newline="", encoding="utf-8") as file:
        return {row["student_id"]: row["score"] for row in csv.DictReader(file)}


def compare(name: str, size: int, stock_size: int, scratch: Path) -> None:
    course = scratch_course(scratch / "ours", [name])
    write_canvas_zip(generate(course, name, size), course / "class.zip")
    ours = Cost().add(course, "fwdcourse", "grade", name, "class.zip")
    marks = scores(course / "reports" / name / "grades.csv")
    again = Cost().add(course, "fwdcourse", "grade", name, "class.zip")
    print(f"{name}: {len(marks)} submissions, {len(set(marks.values()))} different scores")
    show("fwdcourse grade", ours, size)
    show("the same again", again, size)
    if not stock_size:
        return

    course = scratch_course(scratch / "stock", [name])
    write_submitted(islice(generate(course, name, size), stock_size), course, name)
    (course / "nbgrader_config.py").write_text(STOCK_CONFIG)
    Cost().add(course, "nbgrader", "generate_assignment", name, "--force")
    stock, start = Cost(), Cost()
    for step in "autograde", "generate_feedback":
        stock.add(course, "nbgrader", step, name)
        start.add(course, "nbgrader", "--version")
    # Starting nbgrader is paid once, however large the class.
    whole = Cost(
        start.wall + (stock.wall - start.wall) * size / stock_size,
        start.cpu + (stock.cpu - start.cpu) * size / stock_size,
        stock.megabytes,
    )
    show(f"stock, on {stock_size}", stock, stock_size)
    show(f"stock, scaled to {size}", whole, size)
    Cost().add(course, "nbgrader", "export")
    agree = sum(marks[student] == score for student, score in scores(course / "grades.csv").items())
    print(f"  {whole.wall / ours.wall:.1f} times faster; {agree} of {stock_size} marks agree")


def show(label: str, cost: Cost, size: int) -> None:
    print(
        f"  {label:<24}{cost.wall:8.1f} s{cost.cpu:8.1f} s of CPU"
        f"{cost.cpu / size:8.3f} for each{cost.megabytes:7.0f} MB at most",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", default=["05-batched", "07-pytorch-logits"])
    parser.add_argument("--students", type=int, default=300, help="the size of the class")
    parser.add_argument("--stock", type=int, default=30, help="how many to give stock nbgrader")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for name in options.names:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, options.students, min(options.stock, options.students), Path(scratch))


if __name__ == "__main__":
    main()
