"""The arrays of a plan."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy.typing as npt

from halo4py import _arguments as args
from halo4py import _core
from halo4py._errors import ArgumentError, StateError
from halo4py._geometry import Geometry
from halo4py._pattern import Settings


@dataclass
class Entry:
    """What the plan's handle holds for a field. It must not refer to the plan, since handles are in no cycle."""

    name: str
    reverse: bool
    grid: Geometry | None = None
    layout: _core.Layout | None = None
    # In a forward plan. A field on a grid is filled, and gives, until it becomes a source or gets one.
    gives: bool = True
    is_filled: bool = True
    # For each block, the array that is kept alive, and where in it the field's first element is.
    arrays: list[_core.Array] = field(default_factory=list)
    addresses: list[int] = field(default_factory=list)

    def bind(self, arrays: list[_core.Array]) -> None:
        self.arrays, self.addresses = arrays, [array.address for array in arrays]

    def require_writable(self, arrays: list[_core.Array]) -> None:
        for array in arrays:
            if array.read_only and (self.gives if self.reverse else self.is_filled):
                raise ArgumentError(f"{self.name} is read-only; expected a writable array of the shape {array.shape}")


@contextmanager
def building(plan: _core.Handle) -> Iterator[None]:
    """A plan that is building remembers a failure here, so that its commit fails on every rank."""
    try:
        yield
    except args.BAD_ARGUMENT as error:
        _core.plan_fail(plan, str(error))
        raise


class Field(Settings):
    """An array, a face or a list in a plan. Its `set` and `add` calls come before the plan's commit."""

    def __init__(self, plan: _core.Handle, index: int) -> None:
        self._plan, self._index, self._handle = plan, index, _core.plan_field(plan, index)

    @property
    def _entry(self) -> Entry:
        if self._plan.is_closed:
            raise StateError("the field's plan has been closed")
        entry: Entry = self._plan.held[self._index]
        return entry

    def _geometry(self) -> Geometry:
        if self._entry.grid is None:
            raise ArgumentError(f"{self._entry.name} is not on a grid")
        return self._entry.grid

    def _element(self, value: Any) -> tuple[bytes, bool]:
        like = next((array for array in self._entry.arrays if 0 not in array.shape), None)
        # A rank with no cells knows no type, and fills nothing.
        return (bytes(16), False) if like is None else (args.element(value, like), like.kind in "VE")

    def _changing(self) -> AbstractContextManager[None]:
        return building(self._plan)

    def set_source(self, source: Field) -> None:
        """Fills all of this field from the cells of another, which is split in another way: a transpose.

        Both lie on grids of one shape, or both are numbered. Every rank makes the same call.
        """
        with self._changing():
            if not isinstance(source, Field):
                raise ArgumentError(f"`source` is {source!r}, not a field")
            _core.field_set_source(self._handle, source._handle)
            self._entry.gives = source._entry.is_filled = False

    def add_send(self, indices: npt.ArrayLike, dest: int, tag: int = 0) -> None:
        """Sends these entries of a field from `Plan.add_list`. They match a list or a face of the peer's."""
        with self._changing():
            _core.field_add_entries(self._handle, args.indices("indices", indices), dest, tag, True)
            self._entry.gives = True

    def add_recv(self, indices: npt.ArrayLike, source: int, tag: int = 0) -> None:
        """Receives these entries of a field from `Plan.add_list`."""
        with self._changing():
            _core.field_add_entries(self._handle, args.indices("indices", indices), source, tag, False)
            self._entry.is_filled = True

    @property
    def count(self) -> int:
        """The elements that a face sends, or that it received in the last exchange.

        Setting it before the commit makes a contiguous face variable; it may then be set between exchanges.
        """
        return _core.field_count(self._handle)

    @count.setter
    def count(self, count: int) -> None:
        with self._changing():
            _core.field_set_count(self._handle, count)

    def interior(self, block: int = 0) -> args.Box:
        """The part of the array that reads no ghost, and so may be computed during an exchange."""
        return _core.field_interior(self._handle, block, self._geometry().ndim)

    def rim(self, block: int = 0) -> list[args.Box]:
        """The rest of the block's cells, as disjoint parts of the array."""
        return _core.field_rim(self._handle, block, self._geometry().ndim)

    def rebind(self, array: args.Buffer) -> None:
        """Points the field of an idle plan at another array, with the same type, shape, strides and device."""
        entry = self._entry
        arrays = entry.layout.accept(array, entry.name, None) if entry.layout else [args.view(entry.name, array)]
        entry.require_writable(arrays)
        _core.field_rebind(self._handle, arrays)
        entry.bind(arrays)

    def ready(self, first: int, count: int = 1, *, block: int = 0) -> None:
        """In a sweep, says that these layers have been written, and packs them. Layers count the ghosts too."""
        _core.field_ready(self._handle, block, first, count)

    def wait(self, first: int, count: int = 1, *, block: int = 0) -> None:
        """In a sweep, fills the ghosts of these layers. Every layer of the plan must be ready."""
        _core.field_await(self._handle, block, first, count)
