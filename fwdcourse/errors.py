"""The one kind of error that the command line shows without a traceback."""


class CourseError(Exception):
    """A problem that the user can fix; the message says how."""
