"""Exchanges written with mpi4py. Both go axis by axis, so that corners travel with the faces.

All that can be is prepared once: slices, buffers, datatypes and persistent requests. An axis that is not cut is copied
in place, with no MPI.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from mpi4py import MPI

Array = np.ndarray[Any, Any]
Box = tuple[slice, ...]
Copies = list[tuple[Array, Array]]
Stage = tuple[Copies, list[MPI.Prequest], Copies]  # what is copied before an axis's messages, and after them
world = MPI.COMM_WORLD


@dataclass
class Case:
    """Each rank has `cells`, and the ranks lie along the axis `cut`. The last axis is fastest."""

    cells: tuple[int, ...]
    cut: int
    widths: tuple[int, ...]
    periodic: tuple[bool, ...]
    fields: int = 1

    def moves(self, axis: int) -> list[tuple[Box, Box]]:
        """The ghosts and the cells that fill them: going up, then going down."""
        n, w = self.cells[axis], self.widths[axis]

        def layers(first: int) -> Box:
            return tuple(
                slice(first, first + w) if a == axis else slice(0, c + 2 * g) if done else slice(g, c + g)
                for a, (c, g) in enumerate(zip(self.cells, self.widths, strict=True))
                for done in [a < axis and self.periodic[a]]
            )

        return [(layers(0), layers(n)), (layers(n + w), layers(w))] if w and self.periodic[axis] else []


def by_slices(arrays: list[Array], ghosts: Box, cells: Box, step: int, stage: Stage) -> None:
    """One message for all fields. A single face that is contiguous goes in place."""
    before, requests, after = stage
    out, into = arrays[0][cells], arrays[0][ghosts]
    if len(arrays) > 1 or not out.flags.c_contiguous:
        out, into = np.empty((2, len(arrays), *out.shape))
        before += [(part, array[cells]) for part, array in zip(out, arrays, strict=True)]
        after += [(array[ghosts], part) for part, array in zip(into, arrays, strict=True)]
    requests.insert(0, world.Recv_init(into, (world.rank - step) % world.size, step + 1))
    requests.append(world.Send_init(out, (world.rank + step) % world.size, step + 1))


def by_datatypes(arrays: list[Array], ghosts: Box, cells: Box, step: int, stage: Stage) -> None:
    """One message for all fields: a structure of subarrays."""

    def message(box: Box) -> list[Any]:
        part = MPI.DOUBLE.Create_subarray(arrays[0].shape, arrays[0][box].shape, [s.start for s in box])
        places = [MPI.Get_address(array) for array in arrays]
        return [MPI.BOTTOM, 1, MPI.Datatype.Create_struct([1] * len(arrays), places, [part] * len(arrays)).Commit()]

    stage[1].insert(0, world.Recv_init(message(ghosts), (world.rank - step) % world.size, step + 1))
    stage[1].append(world.Send_init(message(cells), (world.rank + step) % world.size, step + 1))


def exchange(case: Case, arrays: list[Array], add: Callable[..., None]) -> Callable[[], None]:
    stages: list[Stage] = []
    for axis in range(len(case.cells)):
        stage: Stage = [], [], []
        for step, (ghosts, cells) in zip((1, -1), case.moves(axis), strict=False):
            if axis == case.cut:
                add(arrays, ghosts, cells, step, stage)
            else:
                stage[0].extend((array[ghosts], array[cells]) for array in arrays)
        stages += [stage] * any(stage)

    def run() -> None:
        for before, requests, after in stages:
            for to, source in before:
                to[...] = source
            if requests:
                MPI.Prequest.Startall(requests)
                MPI.Request.Waitall(requests)
            for to, source in after:
                to[...] = source

    return run
