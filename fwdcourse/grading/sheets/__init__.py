"""Fills in this assignment's marks in a copy of Canvas's or Moodle's own sheet."""

from fwdcourse.grading.sheets.filling import fill

__all__ = ["fill"]
