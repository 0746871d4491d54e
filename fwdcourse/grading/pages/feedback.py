"""A student's feedback page, and the zip in which the pages are handed back."""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from fwdcourse import book
from fwdcourse.grading.pages.rendering import render
from fwdcourse.grading.results import PartResult, StudentResult
from fwdcourse.output import replacing

MOST_SHOWN = 20_000  # Characters of any one answer.
_SECTION_CITED_AS = {f"See {section}.": label for label, section in book.SECTIONS.items()}


class Explanation(NamedTuple):
    evidence: str
    advice: str = ""
    section: str = ""


def explain(part: PartResult) -> Explanation:
    """Lift the closing sentences out of a check's aligned text, so that they wrap on a phone."""
    *lines, last = part.text.rstrip().split("\n")
    if last not in _SECTION_CITED_AS:
        return Explanation(part.text, section=part.mistake.section if part.mistake else "")
    end = len(lines)
    while end > 1 and not lines[end - 1].startswith((" ", "With ")):
        end -= 1
    return Explanation("\n".join(lines[:end]), " ".join(lines[end:]), _SECTION_CITED_AS[last])


def feedback_page(assignment: str, student: StudentResult) -> str:
    """One file, with nothing to fetch. It links to the book only where that is published."""
    return render(
        "feedback.html",
        assignment=assignment,
        student=student,
        questions=[question for question in student.questions if question.parts],
        explain=explain,
        link=book.published_link,
        most_shown=MOST_SHOWN,
    )


def write_feedback_zip(path: Path, assignment: str, pages: Iterable[tuple[str, str, Path]]) -> None:
    """`pages` gives each student's id, the prefix of their upload if it had one, and their page.

    Platforms match a returned file to its student by the same prefix that they gave the upload.
    """
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for student_id, prefix, page in pages:
            stem = (prefix or f"{student_id}_").removesuffix("/")
            ending = "/" * prefix.endswith("/") + f"{assignment}-feedback.html"
            archive.writestr(re.sub(r"^\.+|[/\\:]", "_", stem) + ending, page.read_bytes())
