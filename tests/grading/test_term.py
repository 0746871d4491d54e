"""People across assignments, exceptions, late penalties and totals."""

import contextlib
import csv
import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from fwdcourse.commands.export import export
from fwdcourse.commands.grade import grade
from fwdcourse.commands.totals import totals
from fwdcourse.errors import CourseError
from fwdcourse.grading import current
from fwdcourse.grading.exceptions import read_exceptions
from fwdcourse.grading.results import Diagnosis
from tests.grading.courses import RIGHT, TINY, cell, new_markdown_cell, tiny_cells
from tests.intake import platforms

NEXT = "tiny-again"
HEADER = "student,assignment,kind,value,reason\n"
ANSWERS = {5: RIGHT, 3: {"total": RIGHT["total"]}, 2: {"double": RIGHT["double"]}}
CLASS = {"al": "Al Ng", "kim1": "Jo Kim", "kim2": "Jo Kim", "di": "Di <b>Wu"}
NUMBERS = {TINY: dict(zip(CLASS, (11, 12, 13, 14), strict=True))}
NUMBERS[NEXT] = dict(zip(CLASS, (13, 22, 12, 11), strict=True))


@pytest.fixture
def term(course):
    """A course of two assignments, each worth 5, as the current folder."""
    (course.root / "solutions" / NEXT).mkdir()
    (course.root / "solutions" / NEXT / f"{NEXT}.ipynb").write_bytes(course.source.read_bytes())
    with contextlib.chdir(course.root):
        yield course


def hand_in(term, name, uploads):
    files = {k: json.dumps(term.notebook(**ANSWERS[points])) for k, points in uploads.items()}
    (term.root / "download.zip").write_bytes(platforms.zipped(files))
    grade(name, term.root / "download.zip", jobs=1)


def write(term, name, text):
    (term.root / name).write_text(text)
    return term.root / name


def on_moodle(term, name, points):
    """Grades these people's work, and returns the worksheet."""
    numbers = NUMBERS[name]
    uploads = {platforms.moodle(CLASS[k], numbers[k], "w.ipynb"): p for k, p in points.items()}
    hand_in(term, name, uploads)
    rows = [f"Participant {n},{CLASS[k]},{k}@example.org,,5.00\n" for k, n in numbers.items()]
    header = "Identifier,Full name,Email address,Grade,Maximum Grade\n"
    return write(term, f"{name}.csv", header + "".join(rows))


def on_canvas(term, points, late=()):
    files = {f"x_{'LATE_' * (n in late)}{n}_{n + 9000}_w.ipynb": p for n, p in points.items()}
    hand_in(term, TINY, files)
    rows = "".join(f'"Person, {n}",{n},p{n}@example.org,A,\n' for n in range(101, 107))
    return write(term, "canvas.csv", f"Student,ID,SIS Login ID,Section,tiny (7)\n{rows}")


def summed(term, *sheets):
    assert totals(sheets) == 0
    rows = term.rows("reports/totals.csv").items()
    return {k.partition("@")[0]: ",".join(list(row.values())[3:]) for k, row in rows}


def filled(term, sheet, column):
    export(TINY, sheet, output=term.root / "out.csv")
    return [row[column] for row in csv.reader((term.root / "out.csv").read_text().splitlines())][1:]


def report(term):
    return (term.root / "reports" / TINY / "index.html").read_text()


def test_moodles_numbers_become_one_row_a_person(term, capsys):
    first = on_moodle(term, TINY, {"al": 5, "kim1": 3, "kim2": 2})
    second = on_moodle(term, NEXT, {"al": 3, "kim1": 5, "di": 2})
    export(TINY, first)
    assert "Di &lt;b&gt;Wu" in report(term).partition("Handed in nothing (1)")[2][:400]
    unsure = {"al": "5.0,,", "kim1": "3.0,,", "kim2": "2.0,,", "di": "0.0,,"}
    assert summed(term) == unsure
    assert "whose upload 13 Al Ng is" in capsys.readouterr().out
    known = {"al": "5.0,3.0,80.0", "kim1": "3.0,5.0,80.0", "kim2": "2.0,0.0,20.0"}
    assert summed(term, second) == summed(term) == known | {"di": "0.0,2.0,20.0"}
    page = (term.root / "reports/totals.html").read_text()
    behind = page.partition("Who is falling behind")[2].partition("<h2>")[0]
    assert "kim2@" in behind and "kim1@" not in behind and "<b>" not in page

    term.configure(f"c.Grading.weights = {{'{TINY}': 3, '{NEXT}': 1}}")
    assert summed(term)["al"] == "5.0,3.0,90.0"
    term.configure("c.Grading.drop_lowest = 5")
    assert summed(term)["di"] == "0.0,2.0,40.0"
    with term.gradebook() as gradebook:
        gradebook.update_or_create_assignment(NEXT, duedate=datetime.now() + timedelta(days=9))
    assert summed(term)["kim2"] == "2.0,,"
    for weights, message in ({"tny": 1}, "not an assignment"), ({TINY: 1}, f"no weight for {NEXT}"):
        term.configure(f"c.Grading.weights = {weights}")
        with pytest.raises(CourseError, match=message):
            totals()


def test_columns_in_any_order_and_ids_as_a_spreadsheet_spells_them(term):
    on_moodle(term, TINY, {"al": 5})
    on_moodle(term, NEXT, {"al": 3})
    header = "Identifier,Full name,Grade,Maximum Grade,Courriel,ID number\n"
    first = write(term, "1.csv", f"{header}Participant 11,Al Ng,,5,al@x.org,20011.0\n")
    second = write(term, "2.csv", f"{header}Participant 13,Al Ng,,5,AL@x.org,\n")
    assert summed(term, first, second) == {"20011": "5.0,3.0,80.0"}


def test_a_name_or_a_shared_address_joins_nobody(term, capsys):
    sheets = on_moodle(term, TINY, {"al": 5, "kim1": 3}), on_moodle(term, NEXT, {"al": 3, "di": 2})
    sheets[1].write_text(sheets[1].read_text().replace("al@", "ng@").replace("kim2@", "kim1@"))
    found = summed(term, *sheets)
    assert (found["al"], found["ng"], found["di"]) == ("5.0,,", ",3.0,", "0.0,2.0,20.0")
    assert "kim1@example.org identifies nobody" in capsys.readouterr().out
    other = write(term, "other.csv", "Student,ID,Section\nA,11,B\n")
    with pytest.raises(CourseError, match="this class's sheet"):
        totals([other])
    assert summed(term) == found


def test_nobody_is_given_a_zero_for_work_on_a_platform_whose_sheet_is_still_to_come(term):
    totals([on_moodle(term, NEXT, {"al": 3, "di": 2})])
    write(term, "exceptions.csv", f"{HEADER}al@example.org,tiny,adjustment,-1,Copied\n")
    hand_in(term, TINY, {"ngal_101_9101_w.ipynb": 5})
    assert "Handed in nothing" not in report(term) and "waits until" in report(term)
    found = summed(term)
    assert (found["al"], found["101"]) == (",3.0,", "5.0,,")
    rows = '"Ng, Al",101,al@example.org,A,\n"Wu, Di",102,di@example.org,A,\n'
    export(TINY, write(term, "c.csv", f"Student,ID,SIS Login ID,Section,tiny (7)\n{rows}"))
    found = summed(term)
    assert (found["101"], found["102"]) == ("4.0,3.0,70.0", "0.0,2.0,20.0")
    assert "Ng, Al" in (term.root / "reports" / NEXT / "index.html").read_text()


def test_exceptions_agree_everywhere(term):
    term.configure("c.Grading.late_flag_percent = 20")
    rows = (
        "102,tiny,extension,2 days,A hospital visit\n"
        "P103@example.org,tiny,adjustment,-0.5,Copied <i>one</i> line\n"
        "104,tiny,group,101,\n"
        "105,tiny,excused,,Joined late\n"
    )
    write(term, "exceptions.csv", HEADER + rows)
    sheet = on_canvas(term, {101: 5, 102: 5, 103: 3}, late=(101, 102))
    assert filled(term, sheet, -1) == ["4.00", "5.00", "2.50", "4.00", "EX", ""]
    expected = {"101": 4, "102": 5, "103": 2.5, "104": 4, "105": None}
    assert term.scores() == expected
    assert [*summed(term).values()] == [
        *("4.0,80.0", "5.0,100.0", "2.5,50.0", "4.0,80.0", "EX,", "0.0,0.0")
    ]
    told = {"102": "A hospital visit", "103": "by -0.5: Copied &lt;i&gt;", "105": "Joined late"}
    for student, text in (told | {"101": "loses 20%", "104": "handed in by Person, 101"}).items():
        assert text in term.feedback(student) and text in report(term)
    assert (
        len(term.rows()) == 5 and "104" not in (term.root / "reports/tiny/similar.csv").read_text()
    )

    for bad, message in [
        ("1033,tiny,excused,,", "Nobody in the class"),
        ("p102@example.org,tiny,extension,1 day,", "Line 2 says this"),
        ("106,tiny,group,104,", "someone else's mark"),
    ]:
        write(term, "exceptions.csv", f"{HEADER}{rows}{bad}\n")
        for command in term.grade, totals, lambda: export(TINY, sheet):
            with pytest.raises(CourseError, match=f"Line 6: .*{message}"):
                command()
    assert term.scores() == expected

    write(term, "exceptions.csv", HEADER)
    sheet.write_text(sheet.read_text().replace("p106@example.org,A,", "p106@example.org,A,EX"))
    assert filled(term, sheet, -1) == ["4.00", "4.00", "3.00", "", "", "EX"]
    assert summed(term)["106"] == "EX,"
    assert not (term.root / "feedback/104/tiny/tiny.html").exists()


def test_one_member_of_a_moodle_team(term):
    write(term, "exceptions.csv", f"{HEADER}b@x.org,tiny,adjustment,-1,Did less\n")
    teams = {"Red": (12, 5), "Blue": (11, 3)}
    hand_in(term, TINY, {platforms.moodle(k, n, "w.ipynb"): p for k, (n, p) in teams.items()})
    rows = zip((11, 12, 13, 14), "abcd", ("Red", "Red", "Blue", "Green"), strict=True)
    body = "".join(f"Participant {n},{k} {k}y,{k}@x.org,{team},,5\n" for n, k, team in rows)
    sheet = write(term, "w.csv", f"Identifier,Full name,Email,Group,Grade,Maximum Grade\n{body}")
    assert filled(term, sheet, -2) == ["5.00", "4.00", "3.00", ""]
    assert summed(term) == {"a": "5.0,100.0", "b": "4.0,80.0", "c": "3.0,60.0", "d": "0.0,0.0"}
    assert "Did less" in term.feedback("b@x.org") and "Did less" not in term.feedback("12")
    write(term, "exceptions.csv", f"{HEADER}12,tiny,excused,,\n")
    with pytest.raises(CourseError, match="12 could mean two"):
        totals()


def test_a_percentage_for_each_day_begun(term):
    term.configure("c.Grading.late_percent_a_day = 10")
    times = {"prompt": "02 12:00", "minute": "02 12:01", "long": "29 12:00"}
    times |= dict.fromkeys(["three", "longer", "dated"], "04 13:00")
    for student, time in times.items():
        term.hand_in(student, **RIGHT)
        term.upload(student, f"2020-01-{time}:00 UTC".encode(), "timestamp.txt")
    with term.gradebook() as gradebook:
        gradebook.update_or_create_assignment(TINY, duedate="2020-01-02 12:00:00 UTC")
    rows = "longer,tiny,extension,36 hours,\ndated,tiny,extension,2020-01-04 08:00 -0500,\n"
    write(term, "exceptions.csv", HEADER + rows)
    term.grade(jobs=1)
    expected = {"prompt": 5, "minute": 4.5, "long": 0, "three": 3.5, "longer": 4.5, "dated": 5}
    assert term.scores() == expected
    assert "each day begun, which makes 3" in term.feedback("three")


def test_a_written_answer_holds_the_total_and_shows_markers_its_scheme(new_course):
    scheme = "### BEGIN SOLUTION\nOne point for the cause.\n### END SOLUTION"
    why = cell(scheme, "why", solution=True, points=5, kind=new_markdown_cell)
    course = new_course(cells=[*tiny_cells(), why])
    course.hand_in("al", why="Just so.", **RIGHT)
    course.grade(jobs=1)
    cells = json.loads(course.autograded("al").read_text())["cells"]
    assert "Just so." in cells[-2]["source"] and "point for the cause" in cells[-1]["source"]
    with contextlib.chdir(course.root):
        assert summed(course) == {"al": ","}
        course.mark_by_hand("al", "why", 4)
        assert summed(course) == {"al": "9.0,90.0"}
        with course.gradebook() as gradebook:
            gradebook.find_comment("why", TINY, TINY, "al").manual_comment = "Well put."
            gradebook.db.commit()
        totals()
    assert "<strong>9</strong>" in course.feedback("al") and "Well put." in course.feedback("al")
    assert "point for the cause" not in course.feedback("al")


def test_a_mistake_persists_if_one_person_makes_it_in_two_assignments(term, monkeypatch):
    slip, part = Diagnosis("slip", "A slip of the pen", ""), current._part
    monkeypatch.setattr(current, "_part", lambda *a: replace(part(*a), mistake=slip))
    sheets = on_moodle(term, TINY, {"al": 3, "di": 2}), on_moodle(term, NEXT, {"al": 2, "di": 5})
    totals(sheets)
    page = (term.root / "reports/totals.html").read_text()
    listed = page.partition("A slip of the pen (1)")[2].partition("</details>")[0]
    assert "Al Ng" in listed and "Wu" not in listed


def test_export_writes_a_copy_and_never_the_original(term, capsys):
    sheet = on_canvas(term, {101: 3})
    original = sheet.read_text().replace("tiny (7)", "HW: Tiny (7)")
    sheet.write_text(original)
    assert export(TINY, sheet) == 0
    copy = term.root / "reports" / TINY / "canvas-filled.csv"
    assert copy.read_text() == original.replace(",A,", ",A,3.00", 1)
    assert copy.name in capsys.readouterr().out
    with pytest.raises(CourseError, match="would replace"):
        export(TINY, sheet, output=sheet)
    assert sheet.read_text() == original


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",tiny,excused,,", "names no student"),
        ("al,tin,excused,,", "none of the assignments"),
        ("al,tiny,bonus,2,Good", "none of the kinds"),
        ("al,tiny,adjustment,2,", "needs a reason"),
        ("al,tiny,adjustment,nan,Good", "not a number of points"),
        ('al,tiny,adjustment,"1,000",Good', "not a number of points"),
        ("al,tiny,adjustment,1,5,Good", "too many cells"),
        ("al,tiny,extension,2,", "such as 2 days"),
        ("al,tiny,extension,03/04/2027 17:00,", "could be confused"),
        ("al,tiny,group,,", "who hands in"),
        ('al,tiny,excused,,"Ill\nbo,tiny,excused,,', "never closed"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "exceptions.csv").write_text(f"{HEADER}\n{row}\n")
    with pytest.raises(CourseError, match=f"Line 3: .*{message}"):
        read_exceptions(tmp_path, [TINY])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_exceptions_as_a_spreadsheet_saves_them(tmp_path, encoding):
    text = "Spring;;;;\r\nReason;Student;Assignment;Kind;Value\r\n"
    text += "Café, 2²;al;Tiny;Adjustment;-1,5\r\n;;;;"
    (tmp_path / "exceptions.csv").write_bytes(text.encode(encoding))
    (rule,) = read_exceptions(tmp_path, [TINY])
    assert (rule.student, rule.assignment, rule.points, rule.reason) == (
        "al",
        TINY,
        -1.5,
        "Café, 2²",
    )
