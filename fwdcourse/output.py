"""Safe ways to put text in a file, a spreadsheet and a terminal."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. Whoever reads `path`, even after a kill, finds the old or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    yield draft
    draft.replace(path)


def write_file(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode(errors="replace"))


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell, and no text is one that a spreadsheet would take for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return round(value, 6) if isinstance(value, float) else value


def print_lines(lines: Iterable[str]) -> None:
    """A name that a student chose could hold codes that the terminal would obey."""
    for line in lines:
        print("".join(c if c.isprintable() else " " for c in line))
