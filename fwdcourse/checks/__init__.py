"""How a question is checked.

*Cases* are plain data drawn from a seed. The *probe* runs an answer on them and reports plain
observations. The *judge* compares those with a reference or a rule and, on failure, finds the
smallest failing input and names the mistake. Only the probe runs beside a student's code.

The names below are what a module of questions is written with.
"""

from fwdcourse.checks.compare import (
    as_array,
    as_integer,
    as_items,
    as_layers,
    as_record,
    is_close,
    require_close,
)
from fwdcourse.checks.draw import Draw
from fwdcourse.checks.plain import Supplied
from fwdcourse.checks.question import ONCE, Kind, NoLoop, Part, Question
from fwdcourse.checks.trial import Mistake, Trial, Wrong

__all__ = [
    "ONCE",
    "Draw",
    "Kind",
    "Mistake",
    "NoLoop",
    "Part",
    "Question",
    "Supplied",
    "Trial",
    "Wrong",
    "as_array",
    "as_integer",
    "as_items",
    "as_layers",
    "as_record",
    "is_close",
    "require_close",
]
