"""The course's questions. The module `a02_recurrence` holds those of `02-recurrence`, and so on.

Each module has a list `QUESTIONS`, and imports without PyTorch.
"""

import pkgutil
import re
import sys
from functools import cache, partial
from importlib import import_module

from fwdcourse.checks import Question
from fwdcourse.checks.judge import CheckFailed, judge
from fwdcourse.checks.probe import observe


def check(name: str, part: str | None = None, *, seed: int = 0) -> None:
    """Check one part of the function `name`, as the calling notebook defines it now.

    Raises:
        CheckFailed: If it does not pass. The message says why.
    """
    question = find(name)
    answer = sys._getframe(1).f_globals.get(name)
    verdict = judge(question, part, seed, partial(observe, question, answer))
    if not verdict.passed:
        raise CheckFailed(verdict) from None
    print(verdict)


def assignments() -> list[str]:
    """The names of the assignments, in order."""
    modules = [module.name for module in pkgutil.iter_modules(__path__)]
    return sorted(name[1:].replace("_", "-") for name in modules if re.match(r"a\d\d_", name))


def questions_of(assignment: str) -> list[Question]:
    return list(import_module(f"{__name__}.a{assignment.replace('-', '_')}").QUESTIONS)


@cache
def find(name: str) -> Question:
    for assignment in assignments():
        for question in questions_of(assignment):
            if question.name == name:
                return question
    raise KeyError(
        f"The course has no question called {name!r}. If you have not edited this check, "
        "the notebook and the installed course are different versions."
    )
