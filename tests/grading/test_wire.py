import pickle
from collections import OrderedDict, namedtuple
from io import BytesIO

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fwdcourse.probing.plain import Opaque, Supplied, TensorData, identical
from fwdcourse.running import wire


def sent(value):
    return wire.read(BytesIO(wire.frame(value)).read)


def received(data):
    return wire.read(BytesIO(len(data).to_bytes(wire.HEADER_BYTES) + data).read)


@pytest.mark.parametrize(
    "value",
    [
        [None, True, -(10**40), 0.1, "é", b"x", 1j, (), ((1,), [2])],
        {(1, 2): {3}, 4: "x"},
        np.arange(6, dtype=np.uint8).reshape(2, 3).T,
        np.zeros((0, 3), np.float32),
        np.array(np.nan),
        np.float32(0.5),
        (Supplied("relu"), Opaque("a thing"), TensorData(np.ones(2))),
    ],
    ids=lambda value: type(value).__name__,
)
def test_plain_data_arrives_unchanged(value):
    assert identical(sent(value), value)


def test_a_subclass_arrives_without_its_methods():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    point = namedtuple("Point", "x y")(Agreeable(1), OrderedDict(a=1))
    assert identical(sent(point), (1.0, {"a": 1}))


@pytest.mark.parametrize("value", [object(), len, np.array([None])])
def test_other_objects_cannot_be_sent(value):
    with pytest.raises(wire.NotPlain):
        wire.frame(value)


def array(data):
    return msgpack.packb(msgpack.ExtType(wire.ARRAY, data))


def test_an_array_is_a_heading_and_its_entries():
    assert identical(received(array(b"<f8 1 2;" + bytes(16))), np.zeros((1, 2)))


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps([1]),
        array(b"|O8 1;" + bytes(8)),
        array(b"<f8 1000000000000 0;"),
        array(b"<f8 2;" + bytes(8)),
        msgpack.packb(msgpack.ExtType(99, b"")),
        b"\x91" * 5000,
        b"\xdd\xff\xff\xff\xff",
    ],
    ids=["pickle", "objects", "vast", "short", "unknown", "deep", "long"],
)
def test_hostile_messages_are_refused(data):
    with pytest.raises(wire.Malformed):
        received(data)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, 40), st.binary(min_size=1, max_size=3))
def test_a_damaged_message_is_plain_data_or_refused(at, damage):
    data = bytearray(wire.frame([(np.ones(2), 1), {"a": Supplied("relu")}])[wire.HEADER_BYTES :])
    data[at : at + len(damage)] = damage
    try:
        value = received(bytes(data))
    except wire.Malformed:
        return
    assert wire.frame(value)
