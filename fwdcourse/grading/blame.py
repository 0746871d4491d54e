"""Tells a failure that is the grader's from one that is the student's.

The student ran their notebook with other packages, perhaps a newer Python, and no sandbox. Where a
failure comes from that, no mark is given, and the instructor is told how to mend it.
"""

import builtins
import difflib
import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module

import numpy as np

from fwdcourse.notebooks import Repaired
from fwdcourse.notebooks.statements import Statement, compiles
from fwdcourse.running.shell import Mishap

_LACKING = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
_NO_SUCH_NAME = re.compile(
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"
    r"|cannot import name '(?P<imported>\w+)' from '(?P<source>[\w.]+)'"
    r"|No module named '(?P<package>[\w.]+)\.(?P<part>\w+)'"
)
_NO_FILE = re.compile(r"^FileNotFoundError: ", re.M)
_NEW_IN_PYTHON = re.compile(r"attribute 'is_integer'|(replace|map|reduce)\(\) takes no keyword")
_OTHER_VERSION = re.compile(r"AttributeError|ImportError|ModuleNotFoundError|TypeError: .*keyword")
_FORBIDDEN = re.compile(r"\[Errno (1|13|24)\]|AccessDenied")
_PEERS_INSIDE = {"gettrace", "settrace", "f_back", "f_globals", "f_locals", "__globals__"}
_PEERS_INSIDE |= {"__closure__", "get_objects", "get_referrers", "get_referents", "__subclasses__"}
_CHECKER_S_MODULE = re.compile(r"fwdcourse\.(checks|probing|running|grading|questions\.)[\w.]*")
_CHECKER_S_NAMES = {"Kernel", "Probe", "Watched", "Guard", "Shell", "_guard", "_shell", "_send"}
_PYTHON = sys.version_info[:2]


def grader_s_fault(work: Repaired, test: str, errors: Iterable[str], mishaps: list[Mishap]) -> str:
    """Why this test's failure may not be the student's, or nothing.

    `errors` are what the answer raised. Of the errors in cells, only those that it needs count.
    """
    errors = list(errors)
    needed = work.program.needed_by(test)
    undefined = needed - work.program.bound - set(dir(builtins))
    if any("NameError" in error for error in errors) or undefined:
        needed |= {"*"}  # It may have been meant to come from `from package import *`.
    causes = [_cause(work, test, error) for error in errors]
    if cause := _newer_syntax(work, needed, undefined, mishaps):
        return cause
    mishaps = [mishap for mishap in mishaps if needed.intersection(mishap.names)]
    nested = all(work.program.is_inside_a_block(m.cell, m.line) for m in mishaps)
    if nested and not errors and not any(work.program.names_of(test) & {*m.names} for m in mishaps):
        return ""  # Only imports are noted in blocks, and the answer has run without them.
    causes += [_cause(work, test, mishap.error) for mishap in mishaps]
    if test in work.seen_passing:  # It ran for the student, so something here may be different.
        odd = [error for error in errors if _OTHER_VERSION.match(_last_line(error))]
        odd += [
            m.error for m in mishaps if not re.search("(Name|Syntax|Implemented)Error", m.error)
        ]
        causes += [_ran_for_the_student(work, error) for error in odd]
    return next(filter(None, causes), "")


def peers_inside(work: Repaired, test: str) -> str:
    """A way into the checker that the work uses, of those which leave no trace as it runs."""
    if not _is_worth_a_look("\n".join(cell.source for cell in work.cells)):
        return ""
    needed, statements = work.program.needed_by(test), work.program.statements
    words = {word for statement in statements for word in statement.mentions}
    if module := min(filter(_CHECKER_S_MODULE.fullmatch, words), default=""):
        return f"names {module}"
    if not words & _CHECKER_S_NAMES:  # A scratch cell may have its own reasons to look around.
        words = {word for s in statements if s.binds & needed for word in s.mentions}
    return next((f"uses {word}" for word in sorted(words & _PEERS_INSIDE)), "")


@lru_cache(maxsize=1)  # Each test asks about the same code.
def _is_worth_a_look(code: str) -> bool:
    return any(word in code for word in (*_PEERS_INSIDE, "'fwdcourse.", '"fwdcourse.'))


def _cause(work: Repaired, test: str, error: str) -> str:
    newer, worked = work.python > _PYTHON, test in work.seen_passing
    may_be_newer = newer or not work.python
    if found := _LACKING.search(error):
        return (
            f"It needs {found[1]}, which the grader lacks. If that is a package, run "
            f"`python -m pip install {found[1]}` and grade again; otherwise mark it by hand."
        )
    if _FORBIDDEN.search(error):
        return (
            f"It does something that the sandbox forbids ({_last_line(error)}). "
            "Read it, and mark it by hand."
        )
    if _NO_FILE.search(error):
        return f"It needs a file that the grader lacks ({_last_line(error)}). Mark it by hand."
    if may_be_newer and _NEW_IN_PYTHON.search(error):
        return _needs_newer_python(work, error)
    module, name = _lacking_name(error)
    if module.split(".")[0] in sys.stdlib_module_names and (
        newer or worked or (may_be_newer and not _is_slip(module, name))
    ):
        return _needs_newer_python(work, error)
    return ""


def _lacking_name(error: str) -> tuple[str, str]:
    """The module and the name that was not found in it, if that is the error."""
    if not (found := _NO_SUCH_NAME.search(error)):
        return "", ""
    module = found["module"] or found["source"] or found["package"]
    return module, found["name"] or found["imported"] or found["part"]


def _ran_for_the_student(work: Repaired, error: str) -> str:
    likeliest = "numpy torch" if "torch" in work.program.bound else "numpy"
    package = _lacking_name(error)[0].split(".")[0] or likeliest
    python = f" on Python {'.'.join(map(str, work.python))}" * (work.python > _PYTHON)
    return (
        f"Its check was saved as passing{python}, but here it raises {_last_line(error)}. If a "
        f"version is the cause, run `python -m pip install --upgrade {package}` and grade "
        f"again{python}. Otherwise mark it by hand."
    )


def _needs_newer_python(work: Repaired, error: str) -> str:
    version = ".".join(map(str, work.python)) if work.python > _PYTHON else "3.14"
    return (
        f"It seems to need a newer Python than the grader's {_PYTHON[0]}.{_PYTHON[1]} "
        f"({_last_line(error)}). Install the course in an environment made with "
        f"`python{version} -m venv`, and grade again."
    )


def _newer_syntax(work: Repaired, needed: set[str], lost: set[str], mishaps: list[Mishap]) -> str:
    """Repair cuts up what it cannot parse, even within a long string, so read whole cells too."""
    broken = [mishap for mishap in mishaps if "SyntaxError" in mishap.error]
    if not broken or () < work.python <= _PYTHON:
        return ""
    own = [mishap for mishap in broken if needed.intersection(mishap.names)]
    lost = lost.union(*(needed.intersection(mishap.names) for mishap in own))
    sources = [work.cells[mishap.cell].source for mishap in own]
    for cell in work.as_written.cells:
        if Statement(cell.source, None).binds & lost and not compiles(cell.source):
            sources.append(cell.source)
    newer = any(map(_fits_the_newest_grammar, sources))
    return _needs_newer_python(work, (own or broken)[0].error) if newer else ""


def _fits_the_newest_grammar(source: str) -> bool:
    """LibCST reads the newest Python's grammar, whichever Python it runs on."""
    import libcst  # Slow to import, and seldom needed.

    try:
        libcst.parse_module(source)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, SyntaxError, RecursionError):
        return False
    return True


def _is_slip(module: str, name: str) -> bool:
    """Whether the name is misspelt, or is NumPy's. Importing just any module would not be safe."""
    known = dir(import_module(module)) if module in ("math", "itertools", "functools") else []
    return hasattr(np, name) or bool(difflib.get_close_matches(name, known, cutoff=0.8))


def _last_line(error: str) -> str:
    return error.rpartition("\n")[2][:200]
