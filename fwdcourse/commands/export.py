"""`fwdcourse export`: a copy of a platform's sheet, with the marks filled in."""

from pathlib import Path

from fwdcourse.errors import CourseError
from fwdcourse.grading.course import Course
from fwdcourse.grading.current import Cohort, finished, marks_of
from fwdcourse.grading.people import CANVAS, People, entries_in, learn
from fwdcourse.grading.publishing import bring_up_to_date
from fwdcourse.grading.sheets import fill
from fwdcourse.grading.sheets.layouts import read_sheet
from fwdcourse.output import print_lines


def export(
    name: str,
    sheet: Path,
    *,
    scale: bool = False,
    column: str | None = None,
    output: Path | None = None,
) -> int:
    output = output or Path("reports", name, f"{sheet.stem}-filled.csv")
    if output.exists() and sheet.exists() and output.samefile(sheet):
        raise CourseError(f"The copy would replace {sheet}. Give another name with --output.")
    course = Course.here()
    with course.locked(), course.gradebook() as gradebook:
        cohort = Cohort(course, name)
        marks, title = marks_of(gradebook, cohort), cohort.assignment.title
        layout = read_sheet(sheet, [name, title], column)[2]
        matching = cohort.match(layout, gradebook.db)
        learn(gradebook.db, entries_in(layout, name, matching), name)
        people = People(gradebook.db)
        results, standing = cohort.settled(marks, people)
        rows = people.rows[CANVAS if layout.platform == "Canvas" else name]
        excepted = standing.of.keys() & standing.rules.keys()
        personal = {k: standing.of[person] for k, (_, person) in rows.items() if person in excepted}
        filled = fill(
            sheet,
            finished(results),
            cohort.records,
            title=title,
            scale=scale,
            column=column,
            personal=personal,
        )
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_bytes(filled.data)
        except OSError as error:
            raise CourseError(f"{output} cannot be written: {error.strerror}.") from None
        gradebook.db.commit()
        bring_up_to_date(cohort, marks, results)
    print_lines([*filled.summary, *people.doubts, *standing.notices, f"Wrote {output}"])
    return 0
