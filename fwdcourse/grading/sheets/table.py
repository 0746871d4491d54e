"""A CSV file that can be written back with single cells changed, and every other byte as it was."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from fwdcourse.errors import CourseError

MAX_SHEET_BYTES = 32 * 2**20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Row:
    line: int
    text: str
    cells: list[str]
    separator: str

    def __getitem__(self, column: int) -> str:
        text = self.cells[column] if column < len(self.cells) else ""
        return unicodedata.normalize("NFKC", text).strip()

    def set(self, column: int, value: str) -> None:
        body = self.text.rstrip("\r\n")
        missing = max(0, column + 1 - len(self.cells))
        pieces = body.split(self.separator) + [""] * missing
        self.cells += [""] * missing
        # A quoted cell takes one more piece for each separator inside it.
        start = sum(1 + cell.count(self.separator) for cell in self.cells[:column])
        end = start + 1 + self.cells[column].count(self.separator)
        quoted = self.separator in value or (end == start + 1 and pieces[start].startswith('"'))
        pieces[start:end] = [f'"{value}"' if quoted else value]
        self.text = self.separator.join(pieces) + self.text[len(body) :]
        self.cells[column] = value


class Table:
    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_SHEET_BYTES + 1)
        except OSError as error:
            raise CourseError(f"{path} cannot be read: {error.strerror}.") from None
        if len(data) > MAX_SHEET_BYTES:
            raise CourseError(f"{path} is larger than the limit of {MAX_SHEET_BYTES >> 20} MB.")
        if data.startswith(_WORKBOOKS):
            raise CourseError(f"{path} is a workbook or a zip. Save the sheet as CSV first.")
        decoded = UnicodeDammit(data or b"\n", user_encodings=["utf-8", "cp1252", "latin-1"])
        self._text = decoded.unicode_markup or ""
        self._encoding = decoded.original_encoding or "utf-8"
        self._mark = data.removesuffix(self._text.encode(self._encoding))

    def readings(self) -> Iterator[list[Row]]:
        """The rows under each separator that a platform or a spreadsheet may have used."""
        lines = io.StringIO(self._text, newline="").readlines()
        for separator in ",;\t|":
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            rows, start = [], 0
            try:
                for cells in reader:
                    text = "".join(lines[start : reader.line_num])
                    rows.append(Row(start + 1, text, cells, separator))
                    start = reader.line_num
            except csv.Error:
                continue
            yield rows

    def encode(self, rows: list[Row]) -> bytes:
        return self._mark + "".join(row.text for row in rows).encode(self._encoding)
