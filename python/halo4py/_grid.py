"""Grids: how they are made, and what is made from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy.typing as npt
from mpi4py import MPI

from halo4py import _arguments as args
from halo4py import _core
from halo4py._audit import Audits
from halo4py._context import Context, context_of
from halo4py._errors import ArgumentError
from halo4py._geometry import Blocks
from halo4py._moves import Moves
from halo4py._pattern import Pattern
from halo4py._plan import Plan
from halo4py._update import Like


@contextmanager
def reading_arguments(context: Context) -> Iterator[None]:
    """A bad argument of a call that creates a grid fails it on every rank."""
    try:
        yield
    except args.BAD_ARGUMENT as error:
        _core.grid_create(context._handle, str(error), 0, None, None, None, 0)
        raise


def flags(periodic: bool | Sequence[bool], ndim: int) -> args.Numbers:
    each = args.by_axis("periodic", periodic, ndim)
    if any(flag not in (False, True) for flag in each):
        raise ArgumentError(f"`periodic` is {periodic!r}, but needs True or False for each axis")
    return args.ints("periodic", map(bool, each))


def corners(blocks: Sequence[args.Box], shapes: Sequence[Sequence[int]]) -> tuple[args.Numbers, args.Numbers]:
    """The first cell and the size of each block, which has its own entry in `shapes`."""
    first, count = [], []
    for block, shape in zip(blocks, shapes, strict=True):
        for cells, extent in zip(args.exactly("a block", block, len(shape)), shape, strict=True):
            if not isinstance(cells, slice) or cells.step not in (None, 1):
                raise ArgumentError(f"a block is {block!r}, not a slice with no step for each axis")
            first.append(cells.start or 0)
            count.append((extent if cells.stop is None else cells.stop) - first[-1])
    return args.longs("blocks", first), args.longs("blocks", count)


class Grid(Audits, Moves):
    """A box of cells that halo splits into one block for each rank. *Collective.*

    >>> grid = halo.Grid((512, 256), periodic=True, comm=MPI.COMM_WORLD)
    >>> u = grid.zeros(width=2, dtype="f8")
    >>> u[2:-2, 2:-2] = np.ones(grid.shape)[grid.block]
    >>> grid.update(u, width=2)

    Args:
        shape: the cells on each axis.
        periodic: for all axes, or for each.
        comm: a communicator of mpi4py, or a `Context`.
        ranks: the blocks on each axis. halo chooses where there is 0.
        order: the memory order of the arrays. Where splits tie, halo does not cut the fastest axis.

    Attributes:
        shape, ndim, periodic: as they were given. With patches, `shape` is that of the first.
        blocks: this rank's blocks, each as slices of the whole array, or of its patch.
        patch_shapes, block_patches: the shape of each patch, and the patch of each of `blocks`.
        context: what the grid's plans take as `comm`.
    """

    def __init__(
        self,
        shape: int | Sequence[int],
        periodic: bool | Sequence[bool] = False,
        *,
        comm: MPI.Intracomm | Context = MPI.COMM_WORLD,
        ranks: Sequence[int] | None = None,
        order: args.Order = "C",
    ) -> None:
        context = context_of(comm)
        with reading_arguments(context):
            cells = args.longs("shape", args.listed(shape))
            split = None if ranks is None else args.ints("ranks", args.exactly("ranks", ranks, len(cells)))
            wraps, fastest = flags(periodic, len(cells)), args.code("order", order, args.Order)
        super().__init__(context, _core.grid_create(context._handle, None, len(cells), cells, wraps, split, fastest))

    @classmethod
    def _around(cls, context: Context, handle: _core.Handle) -> Grid:
        grid = cls.__new__(cls)
        Audits.__init__(grid, context, handle)
        return grid

    @classmethod
    def from_blocks(
        cls,
        shape: int | Sequence[int],
        blocks: Sequence[args.Box],
        periodic: bool | Sequence[bool] = False,
        *,
        comm: MPI.Intracomm | Context = MPI.COMM_WORLD,
    ) -> Grid:
        """A grid that the program has split. *Collective.* Each rank names its own blocks, which may leave holes.

        >>> rank, size = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
        >>> grid = halo.Grid.from_blocks((4 * size, 6), [np.s_[4 * rank : 4 * rank + 4, :]])
        """
        context = context_of(comm)
        with reading_arguments(context):
            cells = args.longs("shape", args.listed(shape))
            wraps, boxes = flags(periodic, len(cells)), corners(blocks, [cells] * len(blocks))
        return cls._around(
            context, _core.grid_create_blocks(context._handle, len(cells), cells, wraps, len(blocks), *boxes)
        )

    @classmethod
    def from_patches(
        cls,
        shapes: Sequence[Sequence[int]],
        blocks: Sequence[tuple[int, args.Box]] | None = None,
        *,
        comm: MPI.Intracomm | Context = MPI.COMM_WORLD,
    ) -> Grid:
        """Boxes with axes of their own, which `add_join` then joins. *Collective.*

        halo splits them, unless each rank names its `blocks`, as pairs of a patch and slices. A rank may have any
        number of blocks.
        """
        context = context_of(comm)
        with reading_arguments(context):
            ndim = len(shapes[0]) if len(shapes) else 0
            cells = args.longs("shapes", [n for shape in shapes for n in args.exactly("a shape", shape, ndim)])
            patches = first = count = None
            if blocks is not None:
                patches = args.ints("blocks", [patch for patch, _ in blocks])
                if not all(0 <= patch < len(shapes) for patch in patches):
                    raise ArgumentError(f"`blocks` lie in the patches {list(patches)}, but there are {len(shapes)}")
                first, count = corners([box for _, box in blocks], [shapes[patch] for patch in patches])
        handle = _core.grid_create_patches(context._handle, ndim, len(shapes), cells, patches, first, count)
        return cls._around(context, handle)

    @classmethod
    def cube(
        cls,
        n: int,
        blocks: Sequence[tuple[int, args.Box]] | None = None,
        *,
        comm: MPI.Intracomm | Context = MPI.COMM_WORLD,
    ) -> Grid:
        """FV3's cubed sphere: six joined patches of `n` by `n` cells. *Collective.* See `from_patches`.

        >>> cube = halo.Grid.cube(24)
        >>> cube.update(cube.zeros_per_block(width=3), width=3)
        """
        grid = cls.from_patches([(n, n)] * 6, blocks, comm=comm)
        _core.grid_join_cube(grid._handle)
        return grid

    @classmethod
    def pencils(
        cls,
        shape: Sequence[int],
        periodic: bool | Sequence[bool] = False,
        *,
        comm: MPI.Intracomm | Context = MPI.COMM_WORLD,
        ranks: Sequence[int] = (0, 0),
    ) -> tuple[Grid, Grid, Grid]:
        """Three grids of one shape, whose blocks span axis 0, 1 and 2, on rows and columns of `ranks`. *Collective.*"""
        context = context_of(comm)
        try:
            cells, wraps = args.longs("shape", args.exactly("shape", shape, 3)), flags(periodic, 3)
            split = args.ints("ranks", args.exactly("ranks", ranks, 2))
        except args.BAD_ARGUMENT as error:
            _core.grid_create_pencils(context._handle, str(error), None, None, None)
            raise
        x, y, z = (
            cls._around(context, each) for each in _core.grid_create_pencils(context._handle, None, cells, wraps, split)
        )
        return x, y, z

    def add_fold(self, axis: int, side: args.Side, *, along: int, pivot: args.Pivot) -> None:
        """Folds one end of `axis` onto itself, as tripolar grids do; `along` is periodic. Every rank makes the call."""
        axis, along = args.axis_of("axis", axis, self.ndim), args.axis_of("along", along, self.ndim)
        _core.grid_add_fold(
            self._handle, axis, args.code("side", side, args.Side), along, args.code("pivot", pivot, args.Pivot)
        )
        self._folds.add((axis, side))

    def add_join(
        self,
        patch: int,
        nodes: Sequence[Sequence[int]],
        donor: int,
        donor_nodes: Sequence[Sequence[int]],
        transform: Sequence[int],
    ) -> None:
        """Joins two faces of patches both ways, as CGNS's one-to-one interface does. Every rank makes the call.

        `nodes` are two opposite corners of the piece of a face, and `donor_nodes` where they lie in the donor.
        `transform[k]` is `m + 1` if axis k runs along the donor's axis m, and `-(m + 1)` if against it.

        >>> grid = halo.Grid.from_patches([(4, 6), (6, 5)])
        >>> grid.add_join(0, [(4, 0), (4, 6)], 1, [(6, 0), (0, 0)], transform=(2, -1))
        """
        if len(nodes) != 2 or len(donor_nodes) != 2:
            raise ArgumentError(f"a join needs two nodes in each patch, not {nodes!r} and {donor_nodes!r}")
        ours, theirs = (
            args.longs("a node", [n for node in pair for n in args.exactly("a node", node, self.ndim)])
            for pair in (nodes, donor_nodes)
        )
        turn = args.ints("transform", args.exactly("transform", transform, self.ndim))
        _core.grid_add_join(self._handle, patch, ours, donor, theirs, turn)

    def owner(self, cell: int | Sequence[int], patch: int = 0) -> int:
        """The rank that owns a cell, or `MPI.PROC_NULL` in a hole or beyond an end. Periodic axes wrap."""
        return _core.grid_owner(self._handle, patch, args.longs("cell", args.exactly("cell", cell, self.ndim)))

    def pattern(
        self,
        width: args.Width,
        *,
        stencil: args.Stencil = "box",
        points: args.Points = "center",
        wall: args.Wall = "none",
        value: float = 0,
    ) -> Pattern:
        """Describes arrays for `like`. Every rank makes the same patterns in the same order.

        `points` says for each axis where the values lie in their cells: at the "center", on the "high" or the "low"
        side, or on "both", which gives a block one more point than cells. For the walls, see `Pattern.set_wall`.
        """
        pattern = Pattern(self, self._new_layout(width, stencil, points))
        if wall != "none":
            pattern.set_wall(wall, value)
        return pattern

    def zeros(
        self,
        width: args.Width | None = None,
        dtype: npt.DTypeLike = float,
        *,
        like: Pattern | None = None,
        further: int | Sequence[int] = (),
        order: args.Order = "C",
    ) -> npt.NDArray[Any]:
        """This rank's block, with ghosts and then `further` axes, in halo's memory: see `Context.zeros`."""
        _ = self.block
        return self.zeros_per_block(width, dtype, like=like, further=further, order=order)[0]

    def zeros_per_block(
        self,
        width: args.Width | None = None,
        dtype: npt.DTypeLike = float,
        *,
        like: Pattern | None = None,
        further: int | Sequence[int] = (),
        order: args.Order = "C",
    ) -> list[npt.NDArray[Any]]:
        """As `zeros`, for each of `blocks`. The list goes wherever an array does."""
        more = tuple(args.listed(further))
        arrays = Blocks(self.context.zeros(shape + more, dtype, order) for shape in self._layout(width, like).shapes)
        if not arrays:
            arrays.empty = self.context.zeros((0,) * self.ndim + more, dtype, order)
        return arrays

    def plan(
        self,
        *arrays: args.Buffer,
        width: args.Width | None = None,
        stencil: args.Stencil = "box",
        like: Like = None,
        reverse: args.Op | None = None,
        sweep: int | None = None,
        name: str | None = None,
        **options: object,
    ) -> Plan:
        """A committed plan for arrays, which are described as in `update`. *Collective.* See `Plan` for the rest.

        Components that a join turns into one another need `Plan.set_vector`, and so a plan that is built by hand.

        >>> grid = halo.Grid((64, 64), periodic=True)
        >>> plan = grid.plan(grid.zeros(width=1), width=1)
        >>> plan.exchange()
        """
        try:
            plan = Plan(self.context, reverse=reverse, sweep=sweep, name=name)
            patterns = list(like) if isinstance(like, Sequence) else [like] * len(arrays)
            if len(patterns) != len(arrays) or (width is None and None in patterns):
                raise ArgumentError(f"each of the {len(arrays)} arrays needs `width`, or a pattern in `like`")
            for array, pattern in zip(arrays, patterns, strict=True):
                plan.add(self, array, width=width, stencil=stencil, like=pattern)
        except args.BAD_ARGUMENT as error:
            _core.plan_commit(Plan(self.context)._handle, str(error), b"")
            raise
        plan.commit(**options)
        return plan

    def close(self) -> None:
        """Frees a grid with no update in flight, and its patterns, without waiting for the collector. Plans stay."""
        _core.close(self._handle)

    def __repr__(self) -> str:
        shape = self.shape if len(self.patch_shapes) == 1 else list(self.patch_shapes)
        return f"<halo4py.Grid {shape}, periodic={self.periodic}, on {self.context.size} ranks>"
