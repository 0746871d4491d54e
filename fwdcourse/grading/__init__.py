"""Grading a class. Nothing is imported here, because the sandbox imports this package too."""
