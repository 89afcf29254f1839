"""Contexts, their memory and their one-off messages, and facts about the library."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from mpi4py import MPI

from halo4py import _arguments as args
from halo4py import _core
from halo4py._errors import ArgumentError

__version__ = _core.library_version()


class Option(NamedTuple):
    """What `options` says about one."""

    default: str
    values: str
    meaning: str


def describe() -> str:
    """What this build holds, as text for people."""
    return _core.library_describe()


def options() -> dict[str, Option]:
    """The keywords of `Context` and `Plan.commit`.

    >>> halo.options()["check"].default
    'off'
    """
    return {key: Option(*rest) for key, *rest in _core.options_describe()}


class Request:
    """A message in flight, from `Context.isend` or `Context.irecv`. It keeps its array alive."""

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def test(self, status: MPI.Status | None = None) -> bool:
        """Makes progress, and says whether the message is complete. The first call that says so fills `status`."""
        return _core.request_test(self._handle, 0 if status is None else MPI._addressof(status))

    def wait(self, status: MPI.Status | None = None) -> None:
        """Returns once the message is complete."""
        while not self.test(status):
            os.sched_yield()

    def cancel(self) -> None:
        """Withdraws a receive, as `MPI.Request.Cancel` does. `wait` is still due."""
        _core.request_cancel(self._handle)


class Context:
    """The ranks of a communicator, with halo's options for them. *Collective.*

    Wherever halo takes `comm`, it takes a context too. Given a plain communicator, it makes one context for it, with
    the default options, and keeps that.

    >>> with halo.Context(MPI.COMM_WORLD, timeout=600, check=True) as context:
    ...     grid = halo.Grid((64, 64), comm=context)

    Attributes:
        comm: the communicator that it was made from.
        rank, size: this rank, and how many there are.
    """

    def __init__(self, comm: MPI.Intracomm = MPI.COMM_WORLD, **options: object) -> None:
        require_communicator(comm)
        refusal, text = None, b""
        try:
            text = args.option_text(options)
        except args.BAD_ARGUMENT as error:
            refusal = str(error)
        self._handle = _core.context_create(comm.handle, refusal, text)
        self.comm, self.rank, self.size = comm, comm.rank, comm.size

    def describe(self) -> str:
        """This rank's node, cores and GPU, and what its MPI can do, as text for people."""
        return _core.context_describe(self._handle)

    def zeros(
        self, shape: int | Sequence[int], dtype: npt.DTypeLike = float, order: args.Order = "C"
    ) -> npt.NDArray[Any]:
        """As `numpy.zeros`, in memory that peers on the node can read directly. It lives as long as any view of it."""
        extents, kind = tuple(args.longs("shape", args.listed(shape))), np.dtype(dtype)
        args.code("order", order, args.Order)
        if kind.hasobject or min(extents, default=0) < 0:
            raise ArgumentError(f"halo's memory cannot hold an array of the shape {extents} and type {kind}")
        size = args.integer("the size", math.prod(extents) * kind.itemsize, 64)
        memory = memoryview(_core.Memory(self._handle, size))
        np.frombuffer(memory, np.uint8).fill(0)
        return np.ndarray(extents, kind, memory, order=order)

    def isend(self, array: args.Buffer, dest: int, tag: int = 0, *, stream: args.Stream = None) -> Request:
        """As mpi4py's `Isend` on `comm`, for an array with any strides, also on a GPU and with any MPI.

        The elements travel in C order, so the other end may be a plain `Recv`.

        >>> context, a = halo.Context(), np.arange(6.0).reshape(2, 3)
        >>> sent = context.isend(a[:, 0], context.rank)
        >>> context.irecv(a[::-1, 2], context.rank).wait(), sent.wait(), a[:, 2].tolist()
        (None, None, [3.0, 0.0])
        """
        seen = args.view("the array", array, stream)
        return Request(_core.message_start(self._handle, seen, True, dest, tag, self.comm.handle))

    def irecv(
        self, array: args.Buffer, source: int = MPI.ANY_SOURCE, tag: int = MPI.ANY_TAG, *, stream: args.Stream = None
    ) -> Request:
        """As mpi4py's `Irecv`: see `isend`."""
        seen = args.view("the array", array, stream)
        if seen.read_only:
            raise ArgumentError("the array is read-only")
        return Request(_core.message_start(self._handle, seen, False, source, tag, self.comm.handle))

    def close(self) -> None:
        """Ends the context, and writes its statistics and its trace. *Collective.*

        Its arrays and committed plans stay valid. A context that is never closed ends with MPI.
        """
        _core.close(self._handle)

    def __enter__(self) -> Context:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:  # the exception may be this rank's alone
            self.close()


def require_communicator(comm: object) -> None:
    if not isinstance(comm, MPI.Intracomm) or not comm:
        raise ArgumentError(f"`comm` is {comm!r}, not an intracommunicator of mpi4py")


keyval: int | None = None


def context_of(comm: MPI.Intracomm | Context) -> Context:
    """*Collective* the first time for each communicator. MPI drops the attribute when the communicator is freed."""
    global keyval
    if isinstance(comm, Context):
        return comm
    require_communicator(comm)
    if not MPI.Is_initialized() or MPI.Is_finalized():
        return Context(comm)  # which says so
    if keyval is None:
        keyval = MPI.Comm.Create_keyval()
    context = comm.Get_attr(keyval)
    if not isinstance(context, Context) or context._handle.is_closed:
        comm.Set_attr(keyval, context := Context(comm))
    return context
