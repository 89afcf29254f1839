"""Patterns, and the settings that they share with the fields of a plan."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, get_args

from halo4py import _arguments as args
from halo4py import _core
from halo4py._errors import ArgumentError
from halo4py._geometry import Geometry


class Settings:
    """What says how the ghosts of an array on a grid are filled."""

    _handle: _core.Handle

    def _geometry(self) -> Geometry:
        raise NotImplementedError

    def _element(self, value: Any) -> tuple[bytes, bool]:
        """The value as C takes it, and whether it is a record."""
        raise NotImplementedError

    def _changing(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _axis(self, axis: int) -> int:
        return args.axis_of("axis", axis, self._geometry().ndim)

    def _ends(self, axis: int | None, side: args.Side | None) -> list[tuple[int, int]]:
        grid = self._geometry()
        axes = [a for a in range(grid.ndim) if not grid.periodic[a]] if axis is None else [self._axis(axis)]
        sides = get_args(args.Side) if side is None else [side]
        is_named = axis is not None and side is not None
        return [
            (a, args.code("side", s, args.Side)) for a in axes for s in sides if is_named or (a, s) not in grid._folds
        ]

    def set_name(self, name: str) -> None:
        """Names it in error messages."""
        with self._changing():
            _core.field_set_name(self._handle, args.text("name", name))

    def set_wall(
        self,
        wall: args.Wall,
        value: Any = 0,
        *,
        axis: int | None = None,
        side: args.Side | None = None,
        patch: int | None = None,
    ) -> None:
        """Says what the ghosts beyond an end of the grid receive: by default at every end that is open.

        "constant", "edge", "symmetric" and "reflect" are the modes of `numpy.pad`. "negated_symmetric" and
        "negated_reflect" also change the sign. "dirichlet" gives `2 * value` less the symmetric image, so that the
        field has `value` on the wall. "none" leaves the ghosts alone.

        >>> like = halo.Grid((8, 8)).pattern(1, wall="symmetric")
        >>> like.set_wall("dirichlet", 300.0, axis=0, side="low")
        """
        with self._changing():
            kind = args.code("wall", wall, args.Wall)
            held, is_record = self._element(value if wall in ("constant", "dirichlet") else 0)
            is_record = is_record and any(held)
            if is_record and (wall != "constant" or patch is not None):
                raise ArgumentError(
                    'a type that is no number to halo takes a value only for "constant", on all patches'
                )
            for end in self._ends(axis, side):
                if is_record:
                    _core.field_set_wall_record(self._handle, *end, held)
                else:
                    _core.field_set_wall(self._handle, patch, *end, kind, held)

    def set_hole(self, value: Any) -> None:
        """Gives this value to the ghosts that lie over cells of no block."""
        with self._changing():
            _core.field_set_hole(self._handle, *self._element(value))

    def set_depth(self, depth: args.Width) -> None:
        """Fills only so many layers, those nearest the block. It is written as a width is."""
        with self._changing():
            lo, hi = zip(*args.widths("depth", depth, self._geometry().ndim), strict=True)
            _core.field_set_depth(self._handle, args.ints("depth", lo), args.ints("depth", hi))

    def add_direction(self, direction: Sequence[int], components: Sequence[int] | None = None) -> None:
        """Fills the ghosts in one direction, which has -1, 0 or 1 for each axis. The first call replaces the stencil.

        `components` are indices on the first further axis, such as the populations that cross this face.
        """
        with self._changing():
            steps = args.ints("direction", args.exactly("direction", direction, self._geometry().ndim))
            chosen = None if components is None else args.ints("components", components)
            _core.field_add_direction(self._handle, steps, chosen)

    def set_shared(self, shared: args.Shared) -> None:
        """Says what becomes of points that several blocks hold, on every rank alike. The default is "keep"."""
        with self._changing():
            _core.field_set_shared(self._handle, args.code("shared", shared, args.Shared))

    def set_component(self, axis: int, *, pair: bool = False) -> None:
        """Declares it the component of a vector along `axis`, which changes sign where a fold or a join reverses that.

        In an update, components that follow one another along ascending axes trade places where a join turns them.
        Those of a `pair`, such as the widths of cells, only trade places.
        """
        with self._changing():
            _core.field_set_component(self._handle, self._axis(axis), pair)

    def set_antiperiodic(self, axis: int) -> None:
        """Makes it change sign each time that it wraps round a periodic axis, on every rank alike."""
        with self._changing():
            _core.field_set_antiperiodic(self._handle, self._axis(axis))

    def set_zero_pivots(self) -> None:
        """Sets to zero the points that folds or joins turn onto themselves, on every rank alike."""
        with self._changing():
            _core.field_set_zero_pivots(self._handle)


class Pattern(Settings):
    """A description of arrays on a grid, from `Grid.pattern`. It can be changed until it is first used.

    It has no type, so its values are real numbers.
    """

    def __init__(self, grid: Geometry, layout: _core.Layout) -> None:
        self._grid, self._layout = grid, layout
        self._handle = layout.pattern = _core.grid_add_pattern(grid._handle, layout)
        self._has_components = False

    @property
    def width(self) -> args.Widths:
        """The ghost layers below and above a block, for each axis: what `numpy.pad` takes."""
        return self._layout.widths

    def add_direction(self, direction: Sequence[int], components: Sequence[int] | None = None) -> None:
        super().add_direction(direction, components)
        self._has_components |= components is not None

    def _geometry(self) -> Geometry:
        return self._grid

    def _element(self, value: Any) -> tuple[bytes, bool]:
        try:
            number = float(value)
        except args.BAD_ARGUMENT:
            number = None
        if number is None or (number != value and number == number):
            raise ArgumentError(f"a pattern's value is a float, which cannot hold {value!r}; a plan's field has a type")
        self._layout.has_values |= number != 0
        return struct.pack("d", number), False
