"""Plans: describe an exchange, commit it, and run it many times."""

from __future__ import annotations

from typing import Any

import numpy.typing as npt
from mpi4py import MPI

from halo4py import _arguments as args
from halo4py import _core, _devices
from halo4py._context import Context, context_of
from halo4py._errors import ArgumentError
from halo4py._field import Entry, Field, building
from halo4py._geometry import Geometry
from halo4py._pattern import Pattern


class Exchanging:
    __slots__ = ("plan", "stream")

    def __init__(self, plan: Plan, stream: args.Stream) -> None:
        self.plan, self.stream = plan, stream

    def __enter__(self) -> None:
        self.plan.start(self.stream)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None or issubclass(kind, Exception):  # Ctrl-C and sys.exit wait for no peer
            self.plan.finish(self.stream)


class Plan:
    """An exchange that is described once. It keeps its arrays alive. `Grid.plan` makes the usual one in one call.

    >>> grid = halo.Grid((64, 64), periodic=(True, False))
    >>> u = grid.zeros(width=1)
    >>> plan = halo.Plan(grid.context)
    >>> plan.add(grid, u, width=1).set_wall("constant", 1.0)
    >>> plan.commit()
    >>> with plan.exchanging():
    ...     pass  # compute what needs no ghosts

    Args:
        comm: a communicator, or the `context` of the plan's grids. The first use of a communicator is *collective*.
        reverse: combines each ghost, by this operation, into the element that would have filled it.
        sweep: the axis along which the plan runs layer by layer: see `begin`.
        name: for error messages, statistics and traces.
    """

    def __init__(
        self,
        comm: MPI.Intracomm | Context = MPI.COMM_WORLD,
        *,
        reverse: args.Op | None = None,
        sweep: int | None = None,
        name: str | None = None,
    ) -> None:
        self.context = context_of(comm)
        self._handle, self._reverse = _core.plan_create(self.context._handle), reverse
        self._on_device: tuple[int, int] | None = None  # the field and block whose framework names the stream
        if reverse is not None:
            _core.plan_set_reverse(self._handle, args.code("reverse", reverse, args.Op))
        if sweep is not None:
            _core.plan_set_sweep(self._handle, args.integer("sweep", sweep))
        if name is not None:
            _core.plan_set_name(self._handle, args.text("name", name))

    @property
    def fields(self) -> list[Field]:
        """The fields, faces and lists, in the order in which they were added."""
        return [Field(self._handle, index) for index in range(len(self._handle.held))]

    def _next_name(self) -> str:
        return f"field {len(self._handle.held)}"

    def _keep(self, arrays: list[_core.Array], **facts: Any) -> Field:
        index, entry = len(self._handle.held), Entry(self._next_name(), self._reverse is not None, **facts)
        entry.bind(arrays)
        self._handle.held.append(entry)
        for block, array in enumerate(arrays):
            if array.stream is not None and self._on_device is None:
                self._on_device = index, block
            if array.kind == "b" and self._reverse == "sum":
                raise ArgumentError(f'{entry.name} holds booleans, which have no sum (but "max" is their "or")')
        return Field(self._handle, index)

    def add(
        self,
        grid: Geometry,
        array: args.Buffer,
        *,
        width: args.Width | None = None,
        stencil: args.Stencil = "box",
        points: args.Points = "center",
        like: Pattern | None = None,
        source: Field | None = None,
    ) -> Field:
        """Adds an array on a grid, as `Grid.pattern` would describe it, or `like` a pattern. The default width is 0.

        Every rank adds the same fields in the same order. For `source`, see `Field.set_source`.

        >>> x, y, _ = halo.Grid.pencils((8, 8, 8))
        >>> plan = halo.Plan()
        >>> _ = plan.add(y, y.zeros(), source=plan.add(x, x.zeros()))
        """
        with building(self._handle):
            if not isinstance(grid, Geometry):
                raise ArgumentError(f"`grid` is of type {type(grid).__name__}, not a grid")
            layout = grid._layout(width, like, stencil, points)
            arrays = layout.accept(array, self._next_name(), None)
            _core.plan_add_field(self._handle, grid._handle, arrays, layout)
            field = self._keep(arrays, grid=grid, layout=layout)
        if source is not None:
            field.set_source(source)
        return field

    def _add_face(self, face: args.Buffer, peer: int, tag: int, sends: bool) -> Field:
        with building(self._handle):
            seen = args.view(self._next_name(), face)
            _core.plan_add_face(self._handle, seen, peer, tag, sends)
            return self._keep([seen], gives=sends, is_filled=not sends)

    def add_send(self, face: args.Buffer, dest: int, tag: int = 0) -> Field:
        """Adds any array, such as `u[:, 1]`, to send. Its elements pair up with the receiver's in C order."""
        return self._add_face(face, dest, tag, True)

    def add_recv(self, face: args.Buffer, source: int, tag: int = 0) -> Field:
        """Adds an array to receive: see `add_send`."""
        return self._add_face(face, source, tag, False)

    def add_list(self, array: args.Buffer) -> Field:
        """Adds an array of which `Field.add_send` and `Field.add_recv` then name entries, by their index on axis 0."""
        with building(self._handle):
            seen = args.view(self._next_name(), array)
            _core.plan_add_list(self._handle, seen)
            return self._keep([seen], gives=False, is_filled=False)

    def add_numbered(
        self, array: args.Buffer, owned: npt.ArrayLike, ghosts: npt.ArrayLike = (), *, source: Field | None = None
    ) -> Field:
        """Adds an array that holds the entries with the global numbers `owned`, then `ghosts`. halo finds the owners.

        >>> rank, size = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
        >>> x = np.array([10.0 * rank, -1.0])
        >>> plan = halo.Plan()
        >>> _ = plan.add_numbered(x, owned=[rank], ghosts=[(rank + 1) % size])
        """
        with building(self._handle):
            seen = args.view(self._next_name(), array)
            _core.plan_add_numbered(self._handle, seen, args.indices("owned", owned), args.indices("ghosts", ghosts))
            field = self._keep([seen])
        if source is not None:
            field.set_source(source)
        return field

    def set_vector(self, *components: Field | None, pair: bool = False) -> None:
        """Declares fields to be a vector's components along axis 0, 1 and so on: see `Field.set_component`."""
        with building(self._handle):
            if not all(each is None or isinstance(each, Field) for each in components):
                raise ArgumentError("each component must be a field, as `add` returns it, or None")
            _core.plan_set_components(self._handle, [each._handle if each else None for each in components], pair)

    def commit(self, **options: object) -> None:
        """Matches the ranks' descriptions and prepares the exchange. *Collective.*

        `options` override the context's. If an earlier call on the plan has failed on any rank, this fails on all.
        """
        refusal, text = None, b""
        try:
            text = args.option_text(options)
            for entry in self._handle.held:
                entry.require_writable(entry.arrays)
        except args.BAD_ARGUMENT as error:
            refusal = str(error)
        _core.plan_commit(self._handle, refusal, text)

    def _stream(self, stream: args.Stream) -> int:
        if stream is not None:
            return _devices.stream_handle(stream)
        if self._on_device is None or self._handle.is_closed:
            return 0
        index, block = self._on_device
        return _devices.current_stream(self._handle.held[index].arrays[block].source)

    def exchange(self, stream: args.Stream = None) -> None:
        """Starts and finishes. Device arrays are ordered on `stream`, by default their framework's current one."""
        _core.plan_exchange(self._handle, 0 if self._on_device is None else self._stream(stream))

    def exchanging(self, stream: args.Stream = None) -> Exchanging:
        """For `with`: starts an exchange, runs the block, and finishes. The block follows the rules of `start`."""
        return Exchanging(self, stream)

    def start(self, stream: args.Stream = None) -> None:
        """Starts an exchange, and waits for no peer. Until `finish`, touch no ghost, and write no cell that is sent."""
        _core.plan_start(self._handle, 0 if self._on_device is None else self._stream(stream))

    def begin(self) -> None:
        """Starts a sweep: an exchange whose cells are not yet written. See `Field.ready` and `Field.wait`."""
        _core.plan_begin(self._handle)

    def test(self) -> bool:
        """Makes progress, and says whether `finish` would return without waiting for a peer."""
        return _core.plan_test(self._handle)

    def finish(self, stream: args.Stream = None) -> None:
        """Completes the exchange. After `TimeoutError` or Ctrl-C the plan is still started, and may finish again."""
        _core.plan_finish(self._handle, 0 if self._on_device is None else self._stream(stream))

    def rebind(self, *pairs: tuple[args.Buffer, args.Buffer]) -> None:
        """For each pair `(old, new)` of arrays that are alike, moves all fields and faces in `old` to `new`.

        The pairs move at once, so `plan.rebind((u, v), (v, u))` lets two arrays trade places.
        """
        olds = [args.view("an old array", old) for old, _ in pairs]
        news = [args.view("a new array", new) for _, new in pairs]
        moves = []
        for old, new in zip(olds, news, strict=True):
            if likeness(old) != likeness(new):
                raise ArgumentError(f"the new array has {likeness(new)}, but the old one {likeness(old)}")
            span = old.span
            for entry in self._handle.held:
                for block in (block for block, address in enumerate(entry.addresses) if address in span):
                    entry.require_writable([new])
                    moves.append((entry, block, new, entry.addresses[block] - old.address + new.address))
        _core.plan_rebind_arrays(self._handle, olds, news)
        for entry, block, new, address in moves:
            entry.arrays[block], entry.addresses[block] = new, address

    def describe(self) -> str:
        """A committed plan's peers, bytes and routes, as text for people."""
        return _core.plan_describe(self._handle)

    def stat(self, name: args.Stat) -> float:
        """One figure of a committed plan, on this rank. The times of exchanges need the option `stats`."""
        return _core.plan_stat(self._handle, args.code("name", name, args.Stat))

    def stat_summary(self, name: args.Stat) -> tuple[float, float, float]:
        """Its minimum, mean and maximum over the ranks. *Collective.*"""
        refusal, stat = None, 0
        try:
            stat = args.code("name", name, args.Stat)
        except ArgumentError as error:
            refusal = str(error)
        return _core.plan_stat_summary(self._handle, refusal, stat)

    def close(self) -> None:
        """Frees a plan that is not started, and lets go of its arrays, without waiting for the collector."""
        _core.close(self._handle)


def likeness(array: _core.Array) -> str:
    strides = tuple(stride if extent > 1 else 0 for stride, extent in zip(array.strides, array.shape, strict=True))
    place = "the host" if array.stream is None else "a GPU"
    return f"the shape {array.shape}, strides {strides} and type {array.kind}{array.itemsize} on {place}"
