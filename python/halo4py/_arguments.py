"""From Python's arguments to C's: words, lists of numbers, widths and values."""

import operator
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import numpy.typing as npt

from halo4py import _core
from halo4py._errors import ArgumentError

Buffer: TypeAlias = Any  # anything with the buffer protocol or DLPack; for several blocks, a list of those
Stream: TypeAlias = Any  # a stream of CuPy or PyTorch, anything with __cuda_stream__, or the address of one
Box: TypeAlias = tuple[slice, ...]
Width: TypeAlias = int | Sequence[int | Sequence[int]]
Widths: TypeAlias = tuple[tuple[int, int], ...]
Numbers: TypeAlias = "array[int]"

# The words of each stand in the order of its enumeration in halo/types.h.
Order: TypeAlias = Literal["C", "F"]
Stencil: TypeAlias = Literal["star", "box"]
Op: TypeAlias = Literal["sum", "min", "max"]
Side: TypeAlias = Literal["low", "high"]
Wall: TypeAlias = Literal[
    "none", "constant", "edge", "symmetric", "negated_symmetric", "reflect", "negated_reflect", "dirichlet"
]
Point: TypeAlias = Literal["center", "both", "high", "low"]
Points: TypeAlias = Point | Sequence[Point]
Shared: TypeAlias = Literal["keep", "owner", "sum", "owner_below"]
Pivot: TypeAlias = Literal["center", "corner", "side", "pole"]
Stat: TypeAlias = Literal[
    "exchanges",
    "bytes_sent",
    "bytes_received",
    "messages_sent",
    "buffer_bytes",
    "commit_seconds",
    "pack_seconds",
    "wait_seconds",
    "unpack_seconds",
]
FROM_ZERO = (Wall, Point, Shared)

# What reading a bad argument raises. A collective call passes its text to C, so that every rank fails.
BAD_ARGUMENT = (ValueError, TypeError, OverflowError)


def code(name: str, word: object, words: object) -> int:
    choices = get_args(words)
    if not isinstance(word, str) or word not in choices:
        raise ArgumentError(f"`{name}` is {word!r}, not one of {', '.join(map(repr, choices))}")
    return choices.index(word) + (words not in FROM_ZERO)


def integer(name: str, value: Any, bits: int = 32) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentError(f"`{name}` has {value!r} where an integer belongs") from None
    if not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise ArgumentError(f"`{name}` has {number}, which does not fit in {bits} bits")
    return number


def ints(name: str, values: Iterable[Any]) -> Numbers:
    return array("i", [integer(name, value) for value in values])


def longs(name: str, values: Iterable[Any]) -> Numbers:
    return array("q", [integer(name, value, 64) for value in values])


def listed(given: Any) -> list[Any]:
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def exactly(name: str, given: Any, ndim: int) -> list[Any]:
    values = listed(given)
    if len(values) != ndim:
        raise ArgumentError(f"`{name}` is {given!r}, but needs one value for each of {ndim} axes")
    return values


def by_axis(name: str, given: Any, ndim: int) -> list[Any]:
    """One value stands for every axis."""
    return exactly(name, given, ndim) if np.iterable(given) and not isinstance(given, str) else [given] * ndim


def axis_of(name: str, given: Any, ndim: int) -> int:
    axis = integer(name, given)
    if not -ndim <= axis < ndim:
        raise ArgumentError(f"`{name}` is {axis}, but there are {ndim} axes")
    return axis % ndim


def widths(name: str, given: Width, ndim: int) -> Widths:
    pairs = []
    for each in by_axis(name, given, ndim):
        ends = ints(name, each if np.iterable(each) else (each, each))
        if len(ends) != 2 or min(ends) < 0:
            raise ArgumentError(f"`{name}` is {given!r}, but each axis needs a number or a pair of numbers, from 0")
        pairs.append((ends[0], ends[1]))
    return tuple(pairs)


def text(name: str, given: object) -> bytes:
    if not isinstance(given, str) or "\0" in given:
        raise ArgumentError(f"`{name}` is {given!r}, not a text without NUL")
    return given.encode()


def option_text(options: Mapping[str, object]) -> bytes:
    return text("options", ",".join(f"{key}={value}" for key, value in options.items()))


def view(name: str, source: Buffer, stream: Stream = None) -> _core.Array:
    try:
        return _core.Array(source, stream)
    except ArgumentError as fault:
        raise ArgumentError(f"{name} {fault}") from None


def indices(name: str, given: npt.ArrayLike) -> _core.Array:
    numbers = np.asarray(given)
    if numbers.ndim != 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        raise ArgumentError(
            f"`{name}` has the shape {numbers.shape} and type {numbers.dtype}, not one axis of integers"
        )
    return _core.Array(np.ascontiguousarray(numbers, np.int64))


def dtype_of(seen: _core.Array) -> np.dtype[Any]:
    """That of a NumPy array as it is, so that records keep their members."""
    plain = f"{seen.kind.replace('E', 'V')}{seen.itemsize}"
    dtype: np.dtype[Any] = seen.source.dtype if isinstance(seen.source, np.ndarray) else np.dtype(plain)
    return dtype


def element(value: Any, like: _core.Array) -> bytes:
    """`value` as one element of an array."""
    if like.kind == "E":  # bfloat16 is the upper half of a float, rounded to even
        bits = int(np.float32(value).view(np.uint32))
        return np.uint16((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).tobytes()
    dtype = dtype_of(like)
    if like.kind == "V" and isinstance(value, int) and value == 0:
        return bytes(dtype.itemsize)
    try:
        with np.errstate(all="raise", under="ignore"):
            held = np.array(value, dtype)
        if held.ndim == 0 and (dtype.kind not in "biu" or held == value):
            return held.tobytes()
    except (*BAD_ARGUMENT, FloatingPointError):
        pass
    raise ArgumentError(f"an element of type {dtype} cannot hold {value!r}")
