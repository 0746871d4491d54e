"""Plain data as bytes: MessagePack, with a type for arrays and a tagged list for each other.

Reading builds only the types named here, so a hostile message can do no more than be refused.
"""

import math
import re
import sys
from collections import deque
from collections.abc import Callable, KeysView, ValuesView
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import msgpack
import numpy as np

from fwdcourse.probing.plain import MOST_ENTRIES, Opaque, Supplied, TensorData
from fwdcourse.running.limits import MB, REPLY_BYTES

HEADER_BYTES = 8
ARRAY, TAG = 0, 1  # The codes of our types. An array is such as `<f8 2 3;`, and then its entries.


class NotPlain(TypeError):
    """A value that cannot be sent."""


class Malformed(Exception):
    """A message that is too large or malformed."""


@dataclass(frozen=True)
class Handle:
    """Stands for an object that stays in the student's process."""

    process: int
    number: int
    kind: str


class Tag(str):
    """The first item of a list that stands for another type."""


_DTYPE = re.compile(r"[<>|][biufcU]\d{1,3}")


def pack(value: object) -> bytes:
    try:
        data: bytes = msgpack.packb(
            value, default=_encode, strict_types=True, unicode_errors="replace"
        )
    except (ValueError, RecursionError) as error:
        raise NotPlain("a value that is nested too deeply") from error
    return data


def frame(value: object) -> bytes:
    data = pack(value)
    return len(data).to_bytes(HEADER_BYTES) + data


def read(source: Callable[[int], bytes]) -> Any:
    """Read one frame. `source(n)` returns n bytes, or fewer at the end."""
    header = source(HEADER_BYTES)
    if len(header) < HEADER_BYTES:
        raise EOFError
    if (size := int.from_bytes(header)) > REPLY_BYTES:
        raise Malformed(f"more than {REPLY_BYTES // MB} MB")
    return unpack(source(size))


def unpack(data: bytes) -> Any:
    try:
        return msgpack.unpackb(
            data,
            ext_hook=_decode_extension,
            list_hook=_decode,
            strict_map_key=False,
            timestamp=1,
            max_array_len=MOST_ENTRIES + 1,
            max_map_len=MOST_ENTRIES,
        )
    except Exception as error:
        raise Malformed("something that is not plain data") from error


def is_plain(leaf: object) -> bool:
    try:
        return leaf is None or isinstance(leaf, int | float | str) or _encode(leaf) is not None
    except NotPlain:
        return False


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """With `change` applied to all that its lists, tuples and dicts hold."""
    if isinstance(value, dict):
        return {key: map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [map_leaves(item, change) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    return change(value)


def _encode(value: Any) -> Any:
    """A subclass is sent as its base, which leaves behind any methods of its own."""
    match value:
        case np.ndarray() if heading := _heading(value.dtype, value.shape):
            return msgpack.ExtType(ARRAY, heading + value.tobytes())
        case tuple():
            return [_tag("tuple"), *value]
        case TensorData() | Supplied() | Opaque() | Handle():
            return [_tag(type(value).__name__), *vars(value).values()]
        case np.generic():
            return [_tag("scalar"), np.asarray(value)]
        case int():
            return [_tag("integer"), hex(value)]
        case complex():
            return [_tag("complex"), value.real, value.imag]
        case range() | deque() | KeysView() | ValuesView():
            return list(value)
        case set() | frozenset():
            return [_tag("set"), *value]
    bases: tuple[Any, ...] = list, dict, float, str, bytes
    for base in bases:
        if isinstance(value, base):
            return base(value)
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return [_tag("tensor"), value.numpy(force=True), value.requires_grad]
    raise NotPlain(f"an object of type {type(value).__name__}")


@cache
def _tag(name: str) -> Any:
    return msgpack.ExtType(TAG, name.encode())


@lru_cache(4096)
def _heading(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    """Empty for an array that is not plain."""
    text = " ".join([dtype.str, *map(str, shape)])
    return f"{text};".encode() if _DTYPE.fullmatch(dtype.str) else b""


@lru_cache(4096)
def _layout(heading: bytes) -> tuple[np.dtype[Any], tuple[int, ...]]:
    dtype, *sizes = heading.decode().split()
    shape = tuple(map(int, sizes))
    # A shape such as (10**12, 0) takes no bytes, until something loops over it.
    if not _DTYPE.fullmatch(dtype) or math.prod(max(size, 1) for size in shape) > REPLY_BYTES:
        raise ValueError("malformed")
    return np.dtype(dtype), shape


def _decode_extension(code: int, data: bytes) -> Any:
    if code == TAG:
        return Tag(data.decode())
    end = data.index(b";", 0, 256)
    dtype, shape = _layout(data[:end])
    return np.frombuffer(data, dtype, -1, end + 1).reshape(shape).copy()


def _decode(items: list[Any]) -> Any:
    if not items or type(items[0]) is not Tag:
        return items
    match items:
        case ["tuple", *entries]:
            return tuple(entries)
        case ["TensorData", np.ndarray() as array]:
            return TensorData(array)
        case ["Supplied", str(name)]:
            return Supplied(name)
        case ["Opaque", str(description)]:
            return Opaque(description[:200])
        case ["Handle", int(process), int(number), str(kind)]:
            return Handle(process, number, kind[:200])
        case ["scalar", np.ndarray() as array]:
            return array[()]
        case ["integer", str(digits)]:
            return int(digits, 16)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["set", *entries]:
            return set(entries)
        case ["tensor", np.ndarray() as array, bool(requires_grad)]:
            import torch

            return torch.from_numpy(array).requires_grad_(requires_grad)
    raise ValueError("malformed")
