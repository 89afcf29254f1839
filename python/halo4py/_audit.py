"""Checksums and sums that are the same on every split, and the check for stale ghosts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from halo4py import _arguments as args
from halo4py import _core
from halo4py._errors import ArgumentError
from halo4py._geometry import sample_of
from halo4py._pattern import Pattern
from halo4py._update import Like, Updates, layers_of


@dataclass(frozen=True)
class Stale:
    """What `Grid.find_stale` has found. Indices are global, and go on beyond the ends of the patch."""

    count: int  # of stale elements, over all arrays and ranks; the rest is about the first
    array: int  # which of the call's
    rank: int
    block: int
    patch: int
    index: tuple[int, ...]
    owner: int  # the rank that it should have its value from, or MPI.PROC_NULL for a constant
    owner_patch: int
    owner_index: tuple[int, ...]


class Audits(Updates):
    """A part of `Grid`."""

    def _reduce(self, sums: bool, array: args.Buffer, width: Any, like: Any, dtype: Any, stream: args.Stream) -> Any:
        try:
            layout = self._layout(width, like)
            blocks = layout.accept(array, "the array", stream)
            if dtype is None:
                sample = sample_of(array, blocks)
                dtype = {"b": np.int64, "i": np.int64, "u": np.uint64}.get(sample.kind) or args.dtype_of(sample)
            result = np.zeros((), dtype)
            seen = args.view("the result", result)
            if seen.kind in "bV":
                raise ArgumentError(f"halo cannot make a sum of type {result.dtype}")
        except args.BAD_ARGUMENT as error:
            _core.grid_reduce(
                self._handle, str(error), [], self._layout(0, None), _core.Array(np.zeros(())), sums, None
            )
            raise
        stream = next((each.stream for each in blocks if each.stream is not None), None)
        _core.grid_reduce(self._handle, None, blocks, layout, seen, sums, stream)
        return result[()]

    def checksum(
        self,
        array: args.Buffer,
        *,
        width: args.Width | None = None,
        like: Pattern | None = None,
        stream: args.Stream = None,
    ) -> int:
        """64 bits that depend on the cells' bits and places, but not on the split or on any ghost. *Collective.*"""
        return int(self._reduce(False, array, width, like, np.uint64, stream))

    def sum(
        self,
        array: args.Buffer,
        *,
        width: args.Width | None = None,
        like: Pattern | None = None,
        dtype: npt.DTypeLike | None = None,
        stream: args.Stream = None,
    ) -> Any:
        """The exact sum of all cells, rounded once, and so the same on every split. *Collective.*

        Its type is `dtype`, or else the one that `numpy.sum` would give.

        >>> grid = halo.Grid(10)
        >>> float(grid.sum(grid.zeros() + 0.1))
        1.0
        """
        return self._reduce(True, array, width, like, dtype, stream)

    def _check(
        self, raises: bool, arrays: tuple[Any, ...], width: Any, stencil: Any, like: Like, depth: Any, stream: Any
    ) -> Stale | None:
        try:
            is_plain = like is None and depth is None and len(arrays) > 0
            layouts = (
                self._plain_layout(width, stencil) if is_plain else self._patterns(len(arrays), width, stencil, like)
            )
            layers = layers_of(depth)
        except args.BAD_ARGUMENT as error:
            _core.grid_check_ghosts(self._handle, str(error), (), self._layout(0, None), 0, raises, None)
            raise
        found = _core.grid_check_ghosts(self._handle, None, arrays, layouts, layers, raises, stream)
        return None if found is None else Stale(*found)

    def check_ghosts(
        self,
        *arrays: args.Buffer,
        width: args.Width | None = None,
        stencil: args.Stencil = "box",
        like: Like = None,
        depth: int | None = None,
        stream: args.Stream = None,
    ) -> None:
        """Raises `StateError`, which names the first stale ghost, if this `update` would change any. *Collective.*"""
        self._check(True, arrays, width, stencil, like, depth, stream)

    def find_stale(
        self,
        *arrays: args.Buffer,
        width: args.Width | None = None,
        stencil: args.Stencil = "box",
        like: Like = None,
        depth: int | None = None,
        stream: args.Stream = None,
    ) -> Stale | None:
        """As `check_ghosts`, but returns what is stale, or None. *Collective.*

        >>> grid = halo.Grid(8, periodic=True)
        >>> u = grid.zeros(width=1)
        >>> u[1:-1] = 1
        >>> grid.find_stale(u, width=1).index
        (-1,)
        """
        return self._check(False, arrays, width, stencil, like, depth, stream)
