"""Finds a student's answers, whatever happened to the notebook around them."""

from fwdcourse.grading.repair.reading import MAX_FILE_BYTES, Unreadable, read_notebook
from fwdcourse.grading.repair.template import Template
from fwdcourse.grading.repair.work import CodeCell, Repaired

__all__ = ["MAX_FILE_BYTES", "CodeCell", "Repaired", "Template", "Unreadable", "read_notebook"]
