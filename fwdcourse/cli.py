"""The `fwdcourse` command. Each command's code is imported only when it is chosen."""

import argparse
import gc
import glob
import io
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from fwdcourse.errors import CourseError

CANNOT_RUN = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A Windows pipe lacks most of Unicode.
    gc.set_threshold(50_000)  # By default, Python sifts what nbgrader imports again and again.
    parser = make_parser()
    options = vars(parser.parse_args(argv))
    if not (command := options.pop("command")):
        parser.print_help()
        return CANNOT_RUN
    try:
        status: int = getattr(_load(command), command)(**options)
    except (CourseError, OSError) as error:
        print(f"fwdcourse {command}: {error}", file=sys.stderr)
        return CANNOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fwdcourse",
        description="The Forward Propagation course's assignments.",
        epilog="Students need start and check. The others act on the course in the current folder.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")

    start = command("start", "copy the notebooks to a folder, keeping any that are there")
    start.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        nargs="?",
        default=Path("assignments"),
        help="where to put them (default: assignments)",
    )

    check = command("check", "run a notebook's visible checks in a fresh process")
    check.add_argument(
        "notebook", metavar="NOTEBOOK", type=_notebook, help="your saved .ipynb file"
    )
    check.add_argument(
        "--json", dest="as_json", action="store_true", help="print the results as JSON"
    )

    new = command("new", "start an assignment of your own, from a working example")
    new.add_argument("name", metavar="NAME", help="its name, such as 09-scaling")

    assignment = "an assignment, such as 05-batched"
    release = command("release", "regenerate exercises/ from solutions/")
    release.add_argument("name", metavar="NAME", nargs="?", help=f"{assignment} (default: all)")

    handout = command("handout", "write one zip that holds all that a student needs")
    handout.add_argument("names", metavar="NAME", nargs="*", help=f"{assignment} (default: all)")
    handout.add_argument(
        "--output",
        metavar="ZIP",
        type=Path,
        default=Path("forward-propagation.zip"),
        help="the file to write (default: %(default)s)",
    )
    handout.add_argument(
        "--address", metavar="URL", type=_address, help="where you will publish it, once unpacked"
    )

    grade = command("grade", "grade a class, and write its marks, feedback and report")
    grade.add_argument("name", metavar="NAME", help=assignment)
    grade.add_argument(
        "source",
        metavar="ZIP_OR_FOLDER",
        type=Path,
        nargs="?",
        help="a learning platform's download (default: what submitted/ holds)",
    )
    grade.add_argument(
        "--no-sandbox",
        dest="sandbox",
        action="store_const",
        const=False,
        help="run students' code with all your own rights",
    )
    grade.add_argument(
        "--jobs", metavar="N", type=_count, help="how many to grade at once (default: one a core)"
    )

    export = command("export", "fill in the marks in a copy of a Canvas or Moodle sheet")
    export.add_argument("name", metavar="NAME", help=assignment)
    export.add_argument("sheet", metavar="SHEET.csv", type=Path, help="the platform's own sheet")
    export.add_argument("--scale", action="store_true", help="scale to the sheet's maximum")
    export.add_argument("--column", metavar="TITLE", help="the column to fill in")
    export.add_argument(
        "--output",
        metavar="CSV",
        type=Path,
        help="the file to write (default: reports/NAME/SHEET-filled.csv)",
    )

    totals = command("totals", "write one row for each person, and a page about the term so far")
    totals.add_argument(
        "sheets", metavar="SHEET.csv", type=Path, nargs="*", help="sheets that say who is who"
    )

    quiz = command("quiz", "write a ten-minute paper that differs for each student, and its key")
    quiz.add_argument("name", metavar="NAME", help=assignment)
    quiz.add_argument("--copies", metavar="N", type=_count, required=True, help="how many to write")
    return parser


def _load(command: str) -> object:
    """The module of this name. Its function of the same name returns the exit code."""
    # jsonschema can do without this, which spends two seconds on a format that notebooks lack.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        return import_module(f"fwdcourse.commands.{command}")
    except ModuleNotFoundError as missing:
        if str(missing.name).startswith("fwdcourse"):
            raise
        from fwdcourse.commands.installed import missing_extra

        extra = "" if command in ("start", "check") else "instructor"
        raise missing_extra(str(missing.name), extra) from None


def _notebook(text: str) -> Path:
    """JupyterLab's terminal may open above the notebook, so a bare name is looked for below."""
    path = Path(text)
    if text and path.name == text and not path.exists():
        for folders in "assignments", "assignments/*", "[!.]*":
            found = list(Path().glob(f"{folders}/{glob.escape(text)}"))
            if len(found) == 1:
                return found[0]
    return path


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _address(text: str) -> str:
    """It goes into code and into a command, so any unusual character must be %-encoded."""
    if not re.fullmatch(r"https?://[\w.:-]+(/[\w.~%/+-]*)?", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not an address like https://example.org/nn")
    return text.removesuffix("/index.html").rstrip("/")
