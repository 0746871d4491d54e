"""Reading and running a student's notebook, in the same way for `check` and for grading.

The names below find the student's answers, whatever happened to the cells around them. `shell`
runs those, and `restarts` gets past a statement that hangs or crashes.
"""

from fwdcourse.notebooks.reading import Unreadable, read_file, read_notebook
from fwdcourse.notebooks.template import Template
from fwdcourse.notebooks.work import CodeCell, Repaired

__all__ = ["CodeCell", "Repaired", "Template", "Unreadable", "read_file", "read_notebook"]
