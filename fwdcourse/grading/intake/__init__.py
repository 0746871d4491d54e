"""Takes in a learning platform's download, and finds each student's notebook by its content."""

from fwdcourse.grading.intake.collecting import Intake, collect
from fwdcourse.grading.intake.records import Submission, Unused

__all__ = ["Intake", "Submission", "Unused", "collect"]
