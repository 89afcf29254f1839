import math

import halo4py as halo
import numpy as np
import pytest
from support import filled, numbered, rank, size


def test_checksums_and_sums_do_not_depend_on_the_split():
    whole = np.random.default_rng(3).normal(size=(9, 7)) * 10.0 ** (numbered((9, 7)) % 20)
    split, unsplit = halo.Grid((9, 7), True), halo.Grid.from_blocks((9, 7), [np.s_[:, :]] if rank == 0 else [])
    u, one, like = filled(split, whole, 1), unsplit.zeros_per_block(), split.pattern(1)
    unsplit.scatter(whole, one)
    split.update(u, width=1)
    checksum = unsplit.checksum(one)
    assert checksum == split.checksum(u, width=1) == split.checksum(u, like=like) != split.checksum(-u, width=1)
    assert math.fsum(whole.flat) == unsplit.sum(one) == split.sum(u, width=1) == split.sum(u, like=like)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "f2", "f4", "c8"])
def test_a_sum_has_numpys_type(dtype):
    grid = halo.Grid(300)
    ones = np.ones_like(grid.zeros(dtype=dtype))
    assert repr(grid.sum(ones)) == repr(np.ones(300, dtype).sum())
    assert repr(grid.sum(ones, dtype=complex)) == repr(np.complex128(300))


def test_stale_ghosts_are_named():
    grid = halo.Grid((2 * size, 4), True, ranks=(size, 1))
    u, v = (filled(grid, numbered((2 * size, 4, 3)), 1) for _ in range(2))
    like = grid.pattern(1)
    grid.update(u, v, width=1)
    u.flags.writeable = False
    grid.check_ghosts(u, v, width=1)
    assert grid.find_stale(u, v, like=like) is None
    v[0, 0, 2] += rank == 0
    assert grid.find_stale(u, v, width=1) == halo.Stale(1, 1, 0, 0, 0, (-1, -1, 2), size - 1, 0, (2 * size - 1, 3, 2))
    assert grid.find_stale(v, width=1, stencil="star") is None and grid.find_stale(v, like=like, depth=0) is None
    with pytest.raises(halo.StateError, match="stale"):
        grid.check_ghosts(u, v, like=like)
