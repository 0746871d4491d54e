"""Generates a class of submissions, for `make course`, the tests and the benchmarks.

No real student is involved. Answers come from the course's own `solutions/` at run time, which
is why this package stays out of the wheel.
"""

from sample_class.damage import DAMAGE, Damage
from sample_class.generating import generate
from sample_class.packing import (
    scratch_course,
    write_canvas_sheet,
    write_canvas_zip,
    write_submitted,
)
from sample_class.student import Student

__all__ = [
    "DAMAGE",
    "Damage",
    "Student",
    "generate",
    "scratch_course",
    "write_canvas_sheet",
    "write_canvas_zip",
    "write_submitted",
]
