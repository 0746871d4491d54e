import csv
import io

import pytest

from fwdcourse.commands.export import export
from fwdcourse.errors import CourseError
from fwdcourse.grading import sheets
from fwdcourse.grading.results import ClassResult, PartResult, QuestionResult, StudentResult

NAME = "05-batched"


def marked(student_id, points):
    question = QuestionResult("q", (PartResult("t", points, 10),))
    return StudentResult(student_id, questions=(question,))


RESULTS = ClassResult(
    NAME,
    {"q": 10},
    [
        marked("1001", 7.5),
        marked("1002", 0),
        marked("1003", None),
        StudentResult("1004", cause="x.pdf is a PDF."),
        marked("1005", 10),
        marked("1999", 3),
    ],
)


def canvas(marks=("", "", "", "9.00", "EX", "2.00"), most="10.00", title="05-batched (72)"):
    return [
        ["Student", "ID", "SIS Login ID", "Section", "Quiz 5 (71)", title, "Current Score"],
        ["", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "5.00", most, "(read only)"],
        *(
            [f'Stüdent, "00{n}"', f"100{n}", f"s{n}", "A; B\nC", "4.50", mark, "=1+1"]
            for n, mark in enumerate(marks, 1)
        ),
    ]


def moodle(marks=("",) * 6, header=None, label="Participant "):
    english = ["Identifier", "Full name", "ID number", "Grade", "Maximum Grade", "Last modified"]
    rows = [[f"{label}100{n}", f"Stüdent {n}", "", m, "10.00", "-"] for n, m in enumerate(marks, 1)]
    return [header or english, *rows]


CANVAS_MARKS = ("7.50", "0.00", "", "", "EX", "2.00")
MOODLE_MARKS = ("7.50", "0.00", "", "", "10.00", "")


def saved(rows, encoding="utf-8", before="", point=".", **dialect):
    text = io.StringIO()
    rows = [[cell.replace(".", point) for cell in row] for row in rows]
    csv.writer(text, **dialect).writerows(rows)
    return (before + text.getvalue()).encode(encoding)


@pytest.fixture
def fill(tmp_path):
    def fill(data, results=RESULTS, **options):
        (tmp_path / "sheet.csv").write_bytes(data if isinstance(data, bytes) else saved(data))
        return sheets.fill(tmp_path / "sheet.csv", results, **options)

    return fill


@pytest.mark.parametrize(("sheet", "marks"), [(canvas, CANVAS_MARKS), (moodle, MOODLE_MARKS)])
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"encoding": "utf-8-sig", "lineterminator": "\n"},
        {"encoding": "utf-16", "delimiter": "\t"},
        {"encoding": "cp1252", "delimiter": ";", "point": ","},
        {"point": ","},
        {"quoting": csv.QUOTE_ALL},
        {"before": "Marks for week 5,,,\r\n,,,\r\n\r\n"},
        {"before": "sep=;\r\n", "delimiter": ";"},
    ],
    ids=str,
)
def test_only_the_marks_change_however_the_sheet_was_saved(fill, sheet, marks, style):
    assert fill(saved(sheet(), **style)).data == saved(sheet(marks), **style)


def test_everyone_left_out_is_listed(fill):
    summary = "\n".join(fill(canvas()).summary)
    assert "sheet: 2." in summary
    assert "awaits marking" in summary
    assert "x.pdf is a PDF." in summary
    assert "was 9.00, now empty" in summary
    assert "left as they were (1):\n  1006" in summary
    assert "not in the sheet (1):\n  1999" in summary


@pytest.mark.parametrize(
    ("header", "label"),
    [
        (["ID", "Name", "Nr", "Bewertung", "Bestwertung", "Geändert (Bewertung)"], "Teilnehmer/in"),
        (["Identifiant", "Nom", "N°", "Note", "Note maximale", "Modification"], "Participant"),
        (["識別子", "氏名", "番号", "評点", "最大評点", "最終更新"], "参加者"),
    ],
)
def test_moodle_in_other_languages(fill, header, label):
    expected = saved(moodle(MOODLE_MARKS, header, label))
    assert fill(moodle(header=header, label=label)).data == expected
    title = b"Week 5,exported today\r\n"
    assert fill(title + saved(moodle(header=header, label=label))).data == title + expected
    with pytest.raises(CourseError, match="--scale"):
        fill(expected.replace(b"10.00", b"20.00"))


@pytest.mark.parametrize("title", ["Assignment 5: The Batched Form (72)", "Batched (72)", NAME])
def test_the_column_is_found_by_its_title(fill, title):
    assert fill(canvas(title=title)).data == saved(canvas(CANVAS_MARKS, title=title))


@pytest.mark.parametrize("column", ["homework", "Homework (72)", "72"])
def test_a_column_that_cannot_be_told_must_be_named(fill, column):
    with pytest.raises(CourseError, match=r"--column:\n  Quiz 5 \(71\)\n  Homework \(72\)"):
        fill(canvas(title="Homework (72)"))
    expected = saved(canvas(CANVAS_MARKS, title="Homework (72)"))
    assert fill(canvas(title="Homework (72)"), column=column).data == expected


def test_another_maximum_needs_scale(fill):
    with pytest.raises(CourseError, match="out of 100 in the sheet.*out of 10.*--scale"):
        fill(canvas(most="100"))
    scaled = ("75.00", *CANVAS_MARKS[1:])
    assert fill(canvas(most="100"), scale=True).data == saved(canvas(scaled, most="100"))


def test_logins_and_ids_that_a_spreadsheet_reformatted_still_match(fill):
    by_login = ClassResult(NAME, {"q": 10}, [marked("S2", 4)])
    assert b"4.50,4.00" in fill(canvas(), by_login).data
    for spelling in "1001.0", "1,001", "0001001", '="1001"':
        rows = canvas()
        rows[3][1] = spelling
        assert b"4.50,7.50" in fill(rows).data


def test_a_row_cut_short_of_the_column_is_extended(fill):
    sheet = b"Student,ID,Section,05-batched (1)\nA,1001"
    assert fill(sheet).data == sheet + b",,7.50"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"", {}, "neither a Canvas"),
        (b"name,mark\nA,1\n", {}, "neither a Canvas"),
        (b"PK\x03\x04", {}, "Save the sheet as CSV"),
        (saved(moodle()).replace(b" 100", b" 200"), {}, "No student in"),
        (canvas(most="1,000"), {"scale": True}, "two ways"),
        (canvas(most=""), {"scale": True}, "no maximum"),
        (canvas(most="0"), {"scale": True}, "cannot be scaled"),
        (canvas(), {"column": "ID"}, "not a column of marks"),
        (moodle(), {"column": "Full name"}, "not a column of marks"),
        ([["Student", "ID", "02-recurrence (5)"], ["A", "1001", ""]], {}, "No column's title"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(fill, data, options, message):
    with pytest.raises(CourseError, match=message):
        fill(data, **options)


def test_export_writes_a_copy_and_never_the_original(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fwdcourse.commands.export.current_marks", lambda name: RESULTS)
    sheet = tmp_path / "class.csv"
    sheet.write_bytes(saved(canvas()))
    assert export(NAME, sheet) == 0
    copy = tmp_path / "reports" / NAME / "class-filled.csv"
    assert copy.read_bytes() == saved(canvas(CANVAS_MARKS))
    assert copy.name in capsys.readouterr().out
    with pytest.raises(CourseError, match="would replace"):
        export(NAME, sheet, output=sheet)
    assert sheet.read_bytes() == saved(canvas())
