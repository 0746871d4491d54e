"""Reads who handed in what, and when, from the names that each platform gives to files."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from os.path import commonprefix

import dateutil.parser

from fwdcourse.grading.intake.files import File
from fwdcourse.notebooks import Unreadable

_CANVAS = re.compile(
    r"(?:(?P<anon_late>LATE_)?anon_(?P<anon>[A-Za-z\d]+)|(?P<name>.*?)_(?P<late>LATE_|late_)?"
    r"(?P<id>\d+))_(?:(?P<upload>\d{1,18})_|(?=(?:text|link)\.html$))"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?")
_BLACKBOARD = re.compile(r"(?P<stem>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_|(?=\.txt$))")
_RECEIPT = re.compile(r"\w+ ?: *(?P<name>.*) \((?P<id>[^()]+)\)\s*$")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4}[^-]*\d[^-]*?)(?: - |$)"
)


@dataclass(frozen=True)
class Upload:
    """`file` has the name that the student gave it. `number` is Canvas's attachment id."""

    student_id: str
    file: File
    name: str = ""
    prefix: str = ""
    timestamp: datetime | None = None
    late: bool | None = None
    number: int = 0
    receipt: bool = False


Reader = Callable[[list[File], str], list[Upload | None]]


def recognise(files: list[File], assignment: str) -> tuple[str, list[Upload | None]]:
    """The platform whose names fit the most students, and what it makes of each file."""
    readers: dict[str, Reader] = {
        "Moodle": lambda files, _: list(map(_moodle, files)),
        "Blackboard": _blackboard,
        "Brightspace": lambda files, _: list(map(_brightspace, files)),
        "Canvas": _canvas,
        "nbgrader": lambda files, name: [_nbgrader(file, name) for file in files],
    }
    return max(
        ((platform, read(files, assignment)) for platform, read in readers.items()),
        key=lambda reading: len({upload.student_id for upload in reading[1] if upload}),
    )


def _find(
    pattern: re.Pattern[str], file: File, skip: int = 0
) -> tuple[re.Match[str], File, str] | None:
    """The first part of the path that fits; the file, named by the rest; and its prefix."""
    for index, part in enumerate(file.parts[skip:], skip):
        if found := pattern.match(part):
            rest = tuple(filter(None, (part[found.end() :], *file.parts[index + 1 :])))
            is_folder = found.end() == len(part) and index + 1 < len(file.parts)
            return found, replace(file, parts=rest or (part,)), found[0] + "/" * is_folder
    return None


def _canvas(files: list[File], assignment: str) -> list[Upload | None]:
    # A wrapping folder, such as `marking_2026_10_03`, can look like a student's file.
    wrapping = len(commonprefix([file.parts[:-1] for file in files]))
    uploads: list[Upload | None] = []
    for file in files:
        if not (fit := _find(_CANVAS, file, len(file.parts) - 1) or _find(_CANVAS, file, wrapping)):
            uploads.append(None)
            continue
        found, file, prefix = fit
        late, number = bool(found["late"] or found["anon_late"]), int(found["upload"] or 0)
        student = found["id"] or found["anon"]
        uploads.append(Upload(student, file, found["name"] or "", prefix, None, late, number))
    return uploads


def _moodle(file: File) -> Upload | None:
    if not (fit := _find(_MOODLE, file)):
        return None
    found, file, prefix = fit
    return Upload(found["id"], file, found["name"], prefix)


def _brightspace(file: File) -> Upload | None:
    if not (fit := _find(_BRIGHTSPACE, file)):
        return None
    found, file, prefix = fit
    time = re.sub(r"\b(\d\d?)(\d\d)(\s*[AP]M)?$", r"\1:\2\3", found["time"].strip(), flags=re.I)
    timestamp = None
    # Only a month's English name says for certain which number is the day.
    if re.search(r"[A-Za-z]{3}", time):
        with suppress(ValueError, OverflowError):
            timestamp = dateutil.parser.parse(time, ignoretz=True)
    return Upload(found["id"], file, found["name"], prefix, timestamp)


def _blackboard(files: list[File], assignment: str) -> list[Upload | None]:
    fits = [_find(_BLACKBOARD, file) for file in files]
    people = {}
    for found, file, _ in filter(None, fits):
        if not found[0].endswith("_"):
            with suppress(Unreadable):
                first_line = file.read()[:500].decode("utf-8-sig", "replace").partition("\n")[0]
                person = _RECEIPT.match(first_line)
                if person and found["stem"].endswith("_" + person["id"]):
                    people[found["stem"]] = person
    # Both the title and the user name may hold underscores. A receipt says where they meet.
    stems = sorted({fit[0]["stem"] for fit in fits if fit})
    titles = [stem.removesuffix(person["id"]) for stem, person in people.items()]
    titles += [f"{assignment}_", "".join(commonprefix(stems).rpartition("_")[:2])]
    uploads: list[Upload | None] = [None] * len(files)
    for index, fit in enumerate(fits):
        if fit is None:
            continue
        found, file, _ = fit
        stem, receipt = found["stem"], not found[0].endswith("_")
        title = next(title for title in titles if stem.startswith(title))
        name = people[stem]["name"] if stem in people else ""
        with suppress(ValueError):
            timestamp = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
            uploads[index] = Upload(stem[len(title) :], file, name, "", timestamp, receipt=receipt)
    return uploads


def _nbgrader(file: File, assignment: str) -> Upload | None:
    if assignment not in file.parts[1:-1]:
        return None
    index = file.parts.index(assignment, 1)
    return Upload(file.parts[index - 1], replace(file, parts=file.parts[index + 1 :]))
