"""Fills in this assignment's marks in a copy of Canvas's or Moodle's own sheet."""

from fwdcourse.grading.sheets.filling import export

__all__ = ["export"]
