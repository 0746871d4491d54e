"""The zip in which feedback goes back to the platform that the work came from.

Platforms match a returned file to its student by the prefix that they gave the upload. Canvas
then shows it under the upload's own name, so there it has to be a file of the same kind.
"""

import io
import json
import re
import textwrap
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from bs4 import BeautifulSoup

from fwdcourse.grading.intake import Submission
from fwdcourse.output import replacing

_LINES_ON_A_PAGE = 60
_MARKDOWN = re.compile(r"<[^>]*>|[\n\r$\\`]")


def write_feedback_zip(
    path: Path, assignment: str, pages: Iterable[tuple[Submission, Path]]
) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for submission, page in pages:
            prefix, name, data = submission.prefix, f"{assignment}-feedback.html", page.read_bytes()
            if submission.platform == "Canvas":
                suffix = PurePosixPath(submission.upload).suffix.lower()
                if converted := _as_kind(suffix, name, data):
                    # Canvas takes the first two numbers for the ids, even in a student's name.
                    person = re.sub(r"(?<![^_])\d+(?![^_])", r"no\g<0>", submission.name)
                    prefix = person + prefix.removeprefix(submission.name)
                    name, data = f"feedback{suffix}", converted
                else:
                    prefix = ""  # Canvas lists the page as ignored, for sending by hand.
            stem = (prefix or f"{submission.student_id}_").removesuffix("/")
            stem = re.sub(r"^\.+|[/\\:]", "_", stem)
            archive.writestr(stem + "/" * prefix.endswith("/") + name, data)


def _as_kind(suffix: str, name: str, page: bytes) -> bytes | None:
    match suffix:
        case ".html" | ".htm":
            return page
        case ".ipynb" | ".json":
            return _as_notebook(page)
        case ".py" | ".txt":
            return textwrap.indent(_as_text(page), "# " * (suffix == ".py")).encode()
        case ".pdf":
            return _as_pdf(_as_text(page))
        case ".zip":
            with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
                archive.writestr(name, page)
            return data.getvalue()
    return None


def _as_notebook(page: bytes) -> bytes:
    """One Markdown cell of HTML, in which no blank line or dollar may start Markdown or maths."""
    body = page.decode().partition("<main>")[2].rpartition("</main>")[0]
    source = f"<div>{_MARKDOWN.sub(_as_entity, body)}</div>"
    # Without a kernel's name, JupyterLab would ask for one before it let the student read.
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": source}]
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}).encode()


def _as_entity(found: re.Match[str]) -> str:
    """Inside a tag, a line break is only a space."""
    return " ".join(found[0].split()) if found[0][0] == "<" else f"&#{ord(found[0])};"


def _as_text(page: bytes) -> str:
    soup = BeautifulSoup(page.decode(), "html.parser")
    body = soup.main or soup.body or soup
    for row in body.find_all("tr"):
        row.string = "  ".join(" ".join(cell.text.split()) for cell in row.find_all(["th", "td"]))
    return re.sub(r"\n\s*\n", "\n\n", body.text).strip() + "\n"


def _as_pdf(text: str) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages  # Slow to import, and seldom needed.
    from matplotlib.figure import Figure

    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, 88) or [""]]
    with PdfPages(data := io.BytesIO()) as pdf, warnings.catch_warnings(action="ignore"):
        for start in range(0, len(lines), _LINES_ON_A_PAGE):
            figure = Figure((8.27, 11.69))
            shown = "\n".join(lines[start : start + _LINES_ON_A_PAGE])
            figure.text(0.1, 0.93, shown, va="top", family="monospace", size=9, parse_math=False)
            pdf.savefig(figure)
    return data.getvalue()
