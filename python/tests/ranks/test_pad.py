"""Random grids, widths, types and layouts against numpy.pad."""

import halo4py as halo
import numpy as np
import pytest
from support import OnlyDLPack, own, rank, with_ghosts

NUMBERS = ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"]
RECORDS = [[("a", "f8"), ("Ok", "i1")], ">f4", "longdouble", "M8[s]", "U3"]


def scattered_like(random, shape, dtype):
    """An array of zeros with its axes in any order, and with steps of either sign."""
    order, steps = random.permutation(len(shape)), random.choice([1, 1, -1, 2, -3], len(shape))
    storage = np.zeros([shape[axis] * abs(steps[axis]) for axis in order], dtype)
    return storage.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]


def expected_whole(whole, widths, modes, value):
    # halo wraps first, and then applies the walls in the order of the axes.
    for axis, mode in enumerate(modes):
        on_axis = [widths[axis] if a == axis else (0, 0) for a in range(whole.ndim)]
        more = {"constant_values": np.array(value).astype(whole.dtype)} if mode == "constant" else {}
        indices = np.pad(np.arange(whole.shape[axis]), widths[axis], "edge" if more else mode)
        whole = np.pad(whole, on_axis, mode, **more) if more else whole.take(indices, axis)
    return whole


@pytest.mark.parametrize("mode", ["wrap", "reflect", "symmetric", "constant", "edge", "mixed"])
@pytest.mark.parametrize("seed", range(20))
def test_ghosts_are_those_of_numpy_pad(mode, seed):
    random, mine = np.random.default_rng([seed, len(mode)]), np.random.default_rng([seed, rank])
    ndim = random.integers(1, 4)
    shape, further = random.integers(2, 8, ndim), tuple(random.integers(1, 4, random.integers(0, 2)))
    widths = [tuple(pair) for pair in random.integers(0, 5, (ndim, 2))]
    modes = [
        str(random.choice(["wrap", "reflect", "symmetric", "constant"])) if mode == "mixed" else mode for _ in shape
    ]
    types = NUMBERS + ([] if "constant" in modes else RECORDS)
    dtype = np.dtype(types[random.integers(len(types))])
    whole = random.integers(0, 2 if dtype.kind == "b" else 100, (*shape, *further)).astype(dtype)
    expected = expected_whole(whole, widths, modes, 1)
    if len(set(modes)) == 1 and dtype.kind in "biufc":
        more = {"constant_values": 1} if modes[0] == "constant" else {}
        assert np.array_equal(expected, np.pad(whole, widths + [(0, 0)] * len(further), modes[0], **more))

    grid = halo.Grid(shape, [each == "wrap" for each in modes])
    expected = expected[with_ghosts(grid.block, widths)]
    like, plan = grid.pattern(widths), halo.Plan()
    arrays = [scattered_like(mine, expected.shape, dtype) for _ in range(3)]
    for array in arrays:
        own(array, widths)[...] = whole[grid.block]
    field = plan.add(grid, arrays[0], width=widths)
    for axis, wall in enumerate(modes):
        for settings in (like, field) if wall != "wrap" else ():
            settings.set_wall(wall, 1, axis=axis)
    plan.commit()
    plan.exchange()
    description = {"width": widths} if mode == "wrap" else {"like": like}
    grid.update(arrays[1], **description)
    is_plain = dtype in map(np.dtype, NUMBERS)
    with grid.updating(OnlyDLPack(arrays[2]) if is_plain else arrays[2], **description):
        pass
    for array in arrays if whole[grid.block].size else ():
        assert np.array_equal(array, expected)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("wall", ["wrap", "reflect", "symmetric"])
@pytest.mark.parametrize("op, ufunc", [("sum", np.add), ("min", np.minimum), ("max", np.maximum)])
def test_reverse_combines_each_ghost_into_its_origin(seed, wall, op, ufunc):
    random = np.random.default_rng(seed)
    shape, widths = random.integers(4, 9, 2), random.integers(0, 4, (2, 2))
    grid = halo.Grid(shape, wall == "wrap")
    origins = np.pad(np.arange(shape.prod()).reshape(shape), widths, wall)[with_ghosts(grid.block, widths)]
    dtype = ["i2", "u4", "f2", "f4", "f8"][seed % 5]
    array = np.random.default_rng([seed, rank]).integers(0, 20, origins.shape).astype(dtype)
    expected = np.full(shape.prod(), 99 if op == "min" else 0, dtype)
    for places, values in grid.context.comm.allgather((origins, array)):
        ufunc.at(expected, places, values)
    grid.update(array, like=grid.pattern(widths, wall="none" if wall == "wrap" else wall), reverse=op)
    assert np.array_equal(own(array, widths), expected.reshape(shape)[grid.block])
