"""Updates: exchanges of arrays that halo uses for one call."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn, TypeAlias

from halo4py import _arguments as args
from halo4py import _core, _devices
from halo4py._context import Context
from halo4py._errors import ArgumentError
from halo4py._geometry import Geometry
from halo4py._pattern import Pattern

Like: TypeAlias = Pattern | Sequence[Pattern] | None
ALL_LAYERS = -1
OPS = {word: args.code("reverse", word, args.Op) for word in ("sum", "min", "max")}


def layers_of(depth: int | None) -> int:
    if depth is not None and args.integer("depth", depth) < 0:
        raise ArgumentError(f"`depth` is {depth}, not 0 or more")
    return ALL_LAYERS if depth is None else depth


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
            layers = layers_of(depth)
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
