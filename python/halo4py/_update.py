"""The calls of a grid that take arrays: updates, gather and scatter."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn, TypeAlias

import numpy as np

from halo4py import _arguments as args
from halo4py import _core, _devices
from halo4py._context import Context
from halo4py._errors import ArgumentError
from halo4py._geometry import BOTH, Geometry
from halo4py._pattern import Pattern

Like: TypeAlias = Pattern | Sequence[Pattern] | None
ALL_LAYERS = -1
OPS = {word: args.code("reverse", word, args.Op) for word in ("sum", "min", "max")}


class Update:
    """An update in flight, from `Grid.updating`. It keeps its arrays alive. `with` finishes it after a block."""

    def __init__(self, handle: _core.Handle, stream: args.Stream) -> None:
        self._handle, self._stream = handle, stream

    def test(self) -> bool:
        """Makes progress, and says whether `finish` would return without waiting for a peer."""
        return _core.update_test(self._handle)

    def finish(self) -> None:
        """Completes the update. After `TimeoutError` or Ctrl-C it is still in flight, and may finish again."""
        stream = None
        for array in self._handle.held:
            if array.stream is not None:
                stream = _devices.current_stream(array.source) if self._stream is None else array.stream
                break
        _core.update_end(self._handle, stream)

    def __enter__(self) -> Update:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if (kind is None or issubclass(kind, Exception)) and not self._handle.is_closed:
            self.finish()


class Updates(Geometry):
    """A part of `Grid`."""

    def __init__(self, context: Context, handle: _core.Handle) -> None:
        super().__init__(context, handle)
        self._plain: dict[tuple[Any, str], _core.Layout] = {}
        # C takes only patterns where an update has a depth, a name, an operation or two halves.
        self._implied: dict[tuple[args.Widths, str], _core.Layout] = {}

    def _refuse(self, error: Exception) -> NoReturn:
        _core.grid_refuse_update(self._handle, str(error))
        raise AssertionError("a refused update has succeeded")

    def _plain_layout(self, width: args.Width | None, stencil: args.Stencil) -> _core.Layout:
        if width is None:
            raise ArgumentError("an update needs `width`, or the patterns `like`")
        try:
            return self._plain[width, stencil]
        except (KeyError, TypeError):
            args.code("stencil", stencil, args.Stencil)
        key = args.widths("width", width, self.ndim), stencil
        if key not in self._plain:
            self._plain[key] = self._new_layout(*key, "center")
        with suppress(TypeError):  # a list is no key
            self._plain[width, stencil] = self._plain[key]
        return self._plain[key]

    def _patterns(
        self, count: int, width: args.Width | None, stencil: args.Stencil, like: Like
    ) -> _core.Layout | list[_core.Layout]:
        if count == 0:
            raise ArgumentError("an update needs at least one array")
        if isinstance(like, list | tuple):
            if len(like) != count or None in like:
                raise ArgumentError(f"`like` is {like!r}, but needs one pattern for each of {count} arrays")
            return [self._layout(width, each, stencil) for each in like]
        if like is not None:
            return self._layout(width, like, stencil)
        key = self._plain_layout(width, stencil).widths, stencil
        if key not in self._implied:
            self._implied[key] = Pattern(self, self._new_layout(*key, "center"))._layout
        return self._implied[key]

    def _run(
        self,
        only_begin: bool,
        arrays: tuple[args.Buffer, ...],
        width: args.Width | None,
        stencil: args.Stencil,
        like: Like,
        depth: int | None,
        reverse: args.Op | None,
        name: str | None,
        stream: args.Stream,
    ) -> _core.Handle:
        try:
            layouts = self._patterns(len(arrays), width, stencil, like)
            layers = ALL_LAYERS if depth is None else args.integer("depth", depth)
            if depth is not None and layers < 0:
                raise ArgumentError(f"`depth` is {depth}, not 0 or more")
            op = 0 if reverse is None else OPS.get(reverse) or args.code("reverse", reverse, args.Op)
            label = None if name is None else args.text("name", name)
        except args.BAD_ARGUMENT as error:
            self._refuse(error)
        return _core.grid_update_like(self._handle, arrays, layouts, layers, op, label, stream, only_begin)

    def update(
        self,
        *arrays: args.Buffer,
        width: args.Width | None = None,
        stencil: args.Stencil = "box",
        like: Like = None,
        depth: int | None = None,
        reverse: args.Op | None = None,
        name: str | None = None,
        stream: args.Stream = None,
    ) -> None:
        """Fills the ghosts of arrays in place, with one message to each peer. *Collective.*

        >>> grid = halo.Grid((32, 32), periodic=(True, False))
        >>> u, v = grid.zeros(width=2), grid.zeros(width=2, dtype="c8", further=3)
        >>> grid.update(u, v, width=2)
        >>> grid.update(u, like=grid.pattern(2, wall="reflect"), depth=1)

        Args:
            arrays: each has the grid's axes first, then any further ones. For several blocks, each is a list.
            width: the ghost layers: one number, or for each axis a number or a pair `(below, above)`.
            stencil: "box" fills edges and corners too, and "star" does not.
            like: in place of those two, a pattern for all arrays, or a list with one for each.
            depth: fills no more layers than this.
            reverse: combines each ghost, by this operation, into the element that would have filled it.
            name: of this call, for error messages, statistics and traces.
            stream: orders device arrays. The default is their framework's current one.
        """
        if like is not None or depth is not None or reverse is not None or name is not None or not arrays:
            self._run(False, arrays, width, stencil, like, depth, reverse, name, stream)
            return
        try:
            layout = self._plain_layout(width, stencil)
        except args.BAD_ARGUMENT as error:
            self._refuse(error)
        _core.grid_update(self._handle, arrays, layout, stream)

    def updating(
        self,
        *arrays: args.Buffer,
        width: args.Width | None = None,
        stencil: args.Stencil = "box",
        like: Like = None,
        depth: int | None = None,
        reverse: args.Op | None = None,
        name: str | None = None,
        stream: args.Stream = None,
    ) -> Update:
        """Begins an `update`. *Collective.* Until it is finished, touch no ghost, and write no cell that is sent.

        >>> grid = halo.Grid((32, 32), periodic=True)
        >>> with grid.updating(grid.zeros(width=1), width=1):
        ...     pass  # compute what needs no ghosts
        """
        return Update(self._run(True, arrays, width, stencil, like, depth, reverse, name, stream), stream)

    def _whole_shapes(self, layout: _core.Layout) -> list[tuple[int, ...]]:
        return [tuple(n + (p == BOTH) for n, p in zip(each, layout.points, strict=True)) for each in self.patch_shapes]

    def _new_whole(self, layout: _core.Layout, array: args.Buffer, blocks: list[_core.Array]) -> Any:
        if not blocks and not hasattr(array, "empty"):
            raise ArgumentError("the root has no blocks, so it needs `out`, or an empty array to tell the type")
        sample = blocks[0] if blocks else _core.Array(array.empty)
        further, dtype = sample.shape[self.ndim :], args.dtype_of(sample)
        wholes = [np.zeros(shape + further, dtype) for shape in self._whole_shapes(layout)]
        return wholes if len(wholes) > 1 else wholes[0]

    def _wholes(self, name: str, layout: _core.Layout, whole: args.Buffer, stream: args.Stream) -> list[_core.Array]:
        shapes = self._whole_shapes(layout)
        given = whole if isinstance(whole, list | tuple) or len(shapes) > 1 and np.iterable(whole) else [whole]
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
