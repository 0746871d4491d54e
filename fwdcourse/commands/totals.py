"""`fwdcourse totals`: one row for each person, and a page about the term so far."""

import contextlib
import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fwdcourse import book
from fwdcourse.errors import CourseError
from fwdcourse.grading.course import Course
from fwdcourse.grading.current import MOST_LISTED, Cohort
from fwdcourse.grading.gradebook import Marks
from fwdcourse.grading.pages.rendering import render
from fwdcourse.grading.people import People, entries_in, learn
from fwdcourse.grading.publishing import bring_up_to_date
from fwdcourse.grading.sheets.layouts import MarkSheet, read_sheet
from fwdcourse.grading.sheets.matching import Matching, name_in
from fwdcourse.grading.term import Graded, Term, check_weights
from fwdcourse.output import as_csv, print_lines, write_file


def totals(sheets: Sequence[Path] = ()) -> int:
    course = Course.here()
    settings, folder = course.settings(), course.root / "reports"
    with course.locked(), course.gradebook() as gradebook:
        begun = [a for a in gradebook.assignments if a.num_submissions]
        dated = all(assignment.duedate for assignment in begun)
        begun.sort(key=lambda assignment: assignment.duedate if dated else assignment.name)
        names = [assignment.name for assignment in begun]
        if not names:
            raise CourseError("Nothing has been graded yet. Run `fwdcourse grade NAME` first.")
        check_weights(settings.weights, names, [*course.assignments(), *names])
        ours = [k for k in names if settings.weights.get(k, 1) or course.source(k).is_file()]
        cohorts = [Cohort(course, name) for name in ours]
        _learn_from(sheets, cohorts, gradebook.db)
        people, graded = People(gradebook.db), []
        marks = [Marks(gradebook, cohort.name) for cohort in cohorts]
        for cohort, stored in zip(cohorts, marks, strict=True):
            gc.freeze()  # Or each collection would go through all the marks read so far.
            graded.append(Graded(*cohort.settled(stored, people), stored.due))
        term = Term(graded, settings.weights, settings.drop_lowest)
        write_file(folder / "totals.csv", as_csv(term.table()))
        write_file(folder / "totals.html", render("totals.html", term=term, link=book.link))
        gradebook.db.commit()
        for cohort, stored, one in zip(cohorts, marks, graded, strict=True):
            bring_up_to_date(cohort, stored, one.results)
    print_lines(_summary(term))
    return 0


def _learn_from(paths: Sequence[Path], cohorts: list[Cohort], db: Any) -> None:
    """A sheet must fit some graded work, or list someone who is known to be in the class."""
    strangers = []
    for path in paths:
        sheet = read_sheet(path)[2]
        fits = _fits(path, sheet, cohorts, db)
        for name, (own, matching) in fits.items():
            learn(db, entries_in(own, name, matching), name if own.has_marks else "")
        if not fits:
            # Its numbers are of no use, but must be kept apart from other worksheets'.
            scope = "".join(f"/{row[sheet.ids[0]]}" for row in sheet.people[:1])
            strangers.append((path, entries_in(sheet, scope, Matching())))
    for path, entries in strangers:
        known = People(db).by_key
        if not any(key in known for entry in entries for key in entry.identities()):
            raise CourseError(
                f"Nobody in {path} can be matched with work that was graded here, so nothing was "
                "changed. Is it this class's sheet, with its ids and names as they were?"
            )
        learn(db, entries, "")


def _fits(
    path: Path, sheet: MarkSheet, cohorts: list[Cohort], db: Any
) -> dict[str, tuple[MarkSheet, Matching]]:
    fits = {}
    for cohort in cohorts:
        own = sheet
        with contextlib.suppress(CourseError):  # Only Canvas's has a column for each assignment.
            own = sheet.with_column_for([cohort.name, cohort.assignment.title])
        with contextlib.suppress(CourseError):
            fits[cohort.name] = own, cohort.match(own, db)
    if sheet.platform == "Moodle" and len(fits) > 1:
        fewest = min(len(matching.doubts) for _, matching in fits.values())
        fits = {name: fit for name, fit in fits.items() if len(fit[1].doubts) == fewest}
        namesakes = len({name_in(sheet, row) for row in sheet.people}) < len(sheet.people)
        if len(fits) > 1 and (namesakes or any(fit[1].by_group for fit in fits.values())):
            raise CourseError(
                f"{path} could be the worksheet of {' or '.join(fits)}. Give it to "
                "`fwdcourse export` with the assignment's name, and leave it out here."
            )
    return fits


def _summary(term: Term) -> list[str]:
    rows, doubts = term.rows, term.doubts
    lines = [
        f"People: {len(rows)}. Assignments: {len(term.weights)}.",
        f"Without a total yet: {sum(row.total is None for row in rows)}.",
        f"Falling behind: {sum(row.behind for row in rows)}.",
    ]
    if doubts:
        lines += ["Not matched:", *(f"  {doubt}" for doubt in doubts[:MOST_LISTED])]
        if len(doubts) > MOST_LISTED:
            lines.append(f"  and {len(doubts) - MOST_LISTED} more, which the page lists.")
        lines.append("To say who is who, give this command each assignment's sheet.")
    return [*lines, "Page:   reports/totals.html", "Totals: reports/totals.csv"]
