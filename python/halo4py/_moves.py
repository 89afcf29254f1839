"""Gather and scatter."""

from __future__ import annotations

from typing import Any

import numpy as np

from halo4py import _arguments as args
from halo4py import _core
from halo4py._errors import ArgumentError
from halo4py._geometry import BOTH, Geometry, sample_of
from halo4py._pattern import Pattern


class Moves(Geometry):
    """A part of `Grid`."""

    def _whole_shapes(self, layout: _core.Layout) -> list[tuple[int, ...]]:
        return [tuple(n + (p == BOTH) for n, p in zip(each, layout.points, strict=True)) for each in self.patch_shapes]

    def _new_whole(self, layout: _core.Layout, array: args.Buffer, blocks: list[_core.Array]) -> Any:
        sample = sample_of(array, blocks)
        further, dtype = sample.shape[self.ndim :], args.dtype_of(sample)
        wholes = [np.zeros(shape + further, dtype) for shape in self._whole_shapes(layout)]
        return wholes if len(wholes) > 1 else wholes[0]

    def _wholes(self, name: str, layout: _core.Layout, whole: args.Buffer, stream: args.Stream) -> list[_core.Array]:
        shapes = self._whole_shapes(layout)
        given = whole if isinstance(whole, list | tuple) or (len(shapes) > 1 and np.iterable(whole)) else [whole]
        wholes = [args.view(f"`{name}`", each, stream) for each in given]
        if [each.shape[: self.ndim] for each in wholes] != shapes:
            found, expected = (", ".join(map(str, each)) for each in ([w.shape for w in wholes], shapes))
            raise ArgumentError(f"`{name}` has the shape {found}; expected {expected}, then any further axes")
        return wholes

    def _move(self, gathers: bool, array: Any, whole: Any, width: Any, like: Any, root: int, stream: Any) -> Any:
        try:
            layout, root = self._layout(width, like), args.integer("root", root)
            blocks, wholes = layout.accept(array, "the array", stream), []
            stream = next((each.stream for each in blocks if each.stream is not None), stream)
            if root == self.context.rank:
                whole = self._new_whole(layout, array, blocks) if gathers and whole is None else whole
                wholes = self._wholes("out" if gathers else "whole", layout, whole, stream)
            for each in wholes if gathers else blocks:
                if each.read_only:
                    raise ArgumentError(
                        f"the array to fill is read-only; expected a writable one of the shape {each.shape}"
                    )
        except (*args.BAD_ARGUMENT, MemoryError) as error:
            _core.grid_move(self._handle, str(error), gathers, [], self._layout(0, None), [], 0, None)
            raise
        stream = next((each.stream for each in blocks + wholes if each.stream is not None), None)
        _core.grid_move(self._handle, None, gathers, blocks, layout, wholes, root, stream)
        return whole if wholes else None

    def gather(
        self,
        array: args.Buffer,
        *,
        width: args.Width | None = None,
        like: Pattern | None = None,
        root: int = 0,
        out: args.Buffer = None,
        stream: args.Stream = None,
    ) -> Any:
        """Returns the cells of all blocks as one NumPy array on `root`, and None elsewhere. *Collective.*

        With several patches it is a list of arrays. Cells of no block are 0. With `out`, the root fills that instead.

        >>> grid = halo.Grid((6, 4))
        >>> whole = grid.gather(grid.zeros(width=1), width=1)
        >>> assert whole is None or whole.shape == (6, 4)
        """
        return self._move(True, array, out, width, like, root, stream)

    def scatter(
        self,
        whole: args.Buffer,
        array: args.Buffer,
        *,
        width: args.Width | None = None,
        like: Pattern | None = None,
        root: int = 0,
        stream: args.Stream = None,
    ) -> None:
        """Fills each rank's `array`, with its ghosts, from the root's `whole`. The others pass None. *Collective.*"""
        self._move(False, array, whole, width, like, root, stream)
