"""What the tests on ranks share. The expected values come from NumPy alone."""

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
left, right = (rank - 1) % size, (rank + 1) % size


def with_ghosts(block, widths):
    """Where a block and its ghosts lie in the padded whole array."""
    return tuple(slice(cells.start, cells.stop + lo + hi) for cells, (lo, hi) in zip(block, widths, strict=True))


def own(array, widths):
    return array[tuple(slice(lo, n - hi) for n, (lo, hi) in zip(array.shape, widths, strict=False))]


def numbered(shape, dtype=float):
    return np.arange(1, 1 + np.prod(shape)).reshape(shape).astype(dtype)


def filled(grid, whole, width):
    """This rank's block of `whole`, with ghosts of 0."""
    array = grid.zeros(width, whole.dtype, further=whole.shape[grid.ndim :])
    own(array, [(width, width)] * grid.ndim)[...] = whole[grid.block]
    return array


def padded(grid, whole, width, mode="wrap"):
    widths = [(width, width)] * grid.ndim
    return np.pad(whole, widths + [(0, 0)] * (whole.ndim - grid.ndim), mode)[with_ghosts(grid.block, widths)]


class OnlyDLPack:
    """Hides an array's buffer."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__
