"""What a grid looks like from this rank, and how arrays lie on it."""

from __future__ import annotations

from typing import Any

import numpy.typing as npt

from halo4py import _arguments as args
from halo4py import _core
from halo4py._context import Context
from halo4py._errors import ArgumentError, StateError

BOTH = args.code("points", "both", args.Point)


class Blocks(list[npt.NDArray[Any]]):
    """One array for each block. On a rank with no blocks, `empty` tells an update their type and further axes."""

    empty: npt.NDArray[Any]


def sample_of(given: args.Buffer, blocks: list[_core.Array]) -> _core.Array:
    """An array with the type and the further axes of a field, of which `blocks` is what a layout has accepted."""
    if not blocks and not isinstance(given, Blocks):
        raise ArgumentError("this rank has no blocks, so it must pass an empty array, to tell the type")
    return blocks[0] if blocks else _core.Array(given.empty)


class Geometry:
    """The part of `Grid` that patterns and plans need."""

    def __init__(self, context: Context, handle: _core.Handle) -> None:
        self.context, self._handle = context, handle
        self.periodic, self.patch_shapes, self.block_patches, self.blocks = _core.grid_describe(handle)
        self.shape, self.ndim = self.patch_shapes[0], len(self.periodic)
        self._folds: set[tuple[int, args.Side]] = set()

    @property
    def block(self) -> args.Box:
        """This rank's cells, as slices of the whole array. A rank with several blocks, or none, has only `blocks`."""
        if len(self.blocks) != 1:
            raise StateError(f"this rank has {len(self.blocks)} blocks: use `blocks` and `zeros_per_block`")
        return self.blocks[0]

    def _new_layout(self, width: args.Width, stencil: args.Stencil, points: args.Points) -> _core.Layout:
        widths = args.widths("width", width, self.ndim)
        words = args.by_axis("points", points, self.ndim)
        codes = args.ints("points", [args.code("points", word, args.Point) for word in words])
        more = [lo + hi + (code == BOTH) for (lo, hi), code in zip(widths, codes, strict=True)]
        counts = [[cells.stop - cells.start for cells in block] for block in self.blocks]
        shapes = tuple(tuple(map(sum, zip(count, more, strict=True))) for count in counts)
        return _core.Layout(
            widths, codes, args.code("stencil", stencil, args.Stencil), shapes, [0 in c for c in counts]
        )

    def _layout(
        self, width: args.Width | None, like: Any, stencil: args.Stencil = "box", points: args.Points = "center"
    ) -> _core.Layout:
        if like is None:
            return self._new_layout(0 if width is None else width, stencil, points)
        if width is not None or stencil != "box" or points != "center":
            raise ArgumentError("the pattern `like` says what the width, the stencil and the points are")
        if getattr(like, "_grid", None) is not self or not hasattr(like, "_layout"):
            raise ArgumentError(f"`like` is {like!r}, not a pattern of this grid")
        layout: _core.Layout = like._layout
        return layout
