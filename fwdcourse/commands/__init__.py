"""The commands that are not part of grading. `fwdcourse.cli` chooses among them."""
