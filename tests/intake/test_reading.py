import json

import pytest

from fwdcourse.notebooks import Unreadable, read_notebook, reading
from tests.intake.assignment import DOUBLE, TEMPLATE, finished

DATA = finished().data


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_unicode_encoding_reads_the_same(encoding):
    assert read_notebook(DATA.decode().encode(encoding)) == read_notebook(DATA)


def test_a_byte_of_another_encoding_spares_the_answers():
    data = DATA.replace(b"That is all", "Voilà".encode("cp1252"))
    assert TEMPLATE.repair(read_notebook(data)).answers["double"] == DOUBLE


def test_nbformat_3_is_read():
    old = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [DOUBLE]}]}]}
    assert TEMPLATE.repair(read_notebook(json.dumps(old).encode())).answers == {"double": DOUBLE}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\0" * 4096, "is empty"),
        (b"%PDF-1.7", "a PDF"),
        (b"\n<!DOCTYPE html>", "a web page"),
        (DOUBLE.encode(), "not a notebook"),
        (b"[1, 2]", "JSON but not a notebook"),
        (b'{"cells": 3}', "JSON but not a notebook"),
        (DATA.replace(b'"cells": [', b'"cells": [\n<<<<<<< HEAD'), "breaks at line 6"),
        (b'{"cells": ' + b"[" * 100_000 + b"}", "cannot be read"),
        (json.dumps({"cells": [{}] * 5001}).encode(), "limit of 5,000"),
        (json.dumps({"cells": [{"source": "x" * 1_000_001}]}).encode(), "characters"),
        (json.dumps({"cells": [{"source": "x\n" * 20_001}]}).encode(), "lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_notebook(data)


def test_a_cut_anywhere_is_called_a_cut():
    for end in range(1, len(DATA), 7):
        with pytest.raises(Unreadable, match="cut short"):
            read_notebook(DATA[:end])


def test_the_size_limit_is_stated_and_leaves_room_for_a_long_output():
    reading.check_size(41_000_000)
    with pytest.raises(Unreadable, match="64 MB"):
        reading.check_size(reading.MAX_FILE_BYTES + 1)


@pytest.mark.parametrize("junk", [None, 3, "text", [None], {"nbgrader": [], "tags": 1}])
def test_junk_in_a_field_spares_the_other_cells(junk):
    student = finished()
    student.cells.extend([junk, dict.fromkeys(["cell_type", "source", "metadata", "id"], junk)])
    student.append("'\ud800\0'")
    assert TEMPLATE.repair(read_notebook(student.data)).answers["double"] == DOUBLE
