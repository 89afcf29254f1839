"""A mistake on one rank raises an exception on all, and leaves the grid usable."""

import re

import halo4py as halo
import numpy as np
import pytest
from mpi4py import MPI
from support import OnlyDLPack, filled, numbered, padded, rank, size

culprit = rank == size - 1


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


SPOILERS = {
    "is read-only": read_only,
    "is read-only;": lambda u: OnlyDLPack(read_only(u)),
    "holds Python objects": lambda u: u.astype(object),
    "holds Python objects;": lambda u: np.zeros(u.shape, [("a", "f8"), ("b", "O")]),
    r"has the shape \(3, 6\)": lambda u: u[1:],
    r"has the shape \(6,\)": lambda u: u[0],
    "is of type NoneType": lambda u: None,
}


@pytest.fixture
def grid():
    return halo.Grid((2 * size, 4), True, ranks=(size, 1))


def assert_usable(grid):
    whole = numbered(grid.shape)
    u = filled(grid, whole, 1)
    grid.update(u, width=1)
    assert np.array_equal(u, padded(grid, whole, 1))


@pytest.mark.parametrize("message", SPOILERS)
@pytest.mark.parametrize("call", ["update", "plan", "scatter"])
def test_a_bad_array_is_refused_everywhere_with_the_expected_shape(grid, message, call):
    u = SPOILERS[message](grid.zeros(1)) if culprit else grid.zeros(1)
    with pytest.raises(halo.ArgumentError, match=rf"{message}.*expected.* shape \(4, 6\)"):
        getattr(grid, call)(*[np.zeros(grid.shape)] * (call == "scatter"), u, width=1)
    assert_usable(grid)


@pytest.mark.parametrize("message", SPOILERS)
def test_a_bad_array_in_a_known_update_fails_it_on_the_neighbours(grid, message):
    assert_usable(grid)
    u = SPOILERS[message](grid.zeros(1)) if culprit else grid.zeros(1)
    if rank in (0, size - 2, size - 1):
        with pytest.raises(halo.ArgumentError, match=message if culprit else f"failed on rank {size - 1}"):
            grid.update(u, width=1)
    else:
        grid.update(u, width=1)
    assert_usable(grid)


def either(good, bad):
    return bad if culprit else good


MISTAKES = {
    "`shape` has 2.5": lambda g: halo.Grid(either(4, [2.5])),
    "`periodic` is 'no'": lambda g: halo.Grid(4, either(True, "no")),
    "`ranks` is (1, 1)": lambda g: halo.Grid(4, ranks=either(None, (1, 1))),
    "no step": lambda g: halo.Grid.from_blocks(4, either([], [np.s_[::2]])),
    "`shapes` has None": lambda g: halo.Grid.cube(either(4, None)),
    "the patches [6]": lambda g: halo.Grid.cube(4, either([], [(6, np.s_[:, :])])),
    "each of 3 axes": lambda g: halo.Grid.pencils(either((4, 4, 4), (4, 4))),
    "timeout": lambda g: halo.Context(**either({}, {"timout": 1})),
    "without NUL": lambda g: halo.Context(**either({}, {"log": "\0"})),
    "`width` is -1": lambda g: g.update(g.zeros(1), width=either(1, -1)),
    "does not fit in 32 bits": lambda g: g.update(g.zeros(1), width=either(1, 2**32 + 1)),
    "needs `width`": lambda g: g.update(g.zeros(1), width=either(1, None)),
    "at least one array": lambda g: g.update(*either([g.zeros(1)], []), width=1),
    "not one of 'star', 'box'": lambda g: g.update(g.zeros(1), width=1, stencil=either("box", "cross")),
    "not one of 'sum'": lambda g: g.updating(g.zeros(1), width=1, reverse=either("sum", "+")),
    "`depth` is -1": lambda g: g.update(g.zeros(1), width=1, depth=either(1, -1)),
    "not a pattern of this grid": lambda g: g.update(g.zeros(1), like=either(g.pattern(1), halo.Grid(4).pattern(1))),
    "but has 2": lambda g: g.update(either(g.zeros(1), [g.zeros(1)] * 2), width=1),
    "booleans": lambda g: g.update(g.zeros(1, bool), width=1, reverse="sum"),
    "holds booleans": lambda g: g.plan(g.zeros(1, bool), width=1, reverse="sum"),
    "halo takes 8": lambda g: g.update(either(g.zeros(1), g.zeros(1, further=[1] * 7)), width=1),
    "`whole` has the shape (1, 1); expected": lambda g: g.scatter(np.zeros((1, 1)), g.zeros()),
    "`width` has 'x'": lambda g: g.checksum(g.zeros(), width=either(0, "x")),
    "sum of type bool": lambda g: g.sum(g.zeros(), dtype=either(float, bool)),
    "`depth` has 0.5": lambda g: g.check_ghosts(g.zeros(1), width=1, depth=either(None, 0.5)),
    "array 0 has the shape": lambda g: g.find_stale(g.zeros(either(1, 2)), width=1),
    "`root` has None": lambda g: g.gather(g.zeros(), root=either(0, None)),
    "not one of 'exchanges'": lambda g: g.plan().stat_summary(either("exchanges", "speed")),
    "`sweep` has 'x'": lambda g: g.plan(g.zeros(1), width=1, sweep=either(0, "x")),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_bad_argument_is_refused_everywhere(grid, message):
    with pytest.raises(halo.ArgumentError, match=re.escape(message)):
        MISTAKES[message](grid)
    assert_usable(grid)


def test_a_patterns_value_does_not_fill_the_bytes_of_a_record():
    grid = halo.Grid(8)
    with pytest.raises(halo.ArgumentError, match="values must be 0"):
        grid.update(grid.zeros(1, ">f4"), like=grid.pattern(1, wall="constant", value=1))


@pytest.mark.parametrize("dtype, value", [("i4", 0.5), ("u1", -1), ("?", 2), ("f2", 1e9), ("f8", 1j), ("f8", [1, 2])])
def test_a_failed_setting_fails_the_commit_everywhere(dtype, value):
    grid, plan = halo.Grid(8), halo.Plan()
    field = plan.add(grid, grid.zeros(1, dtype), width=1)
    if culprit:
        with pytest.raises(ValueError, match="cannot hold"):
            field.set_wall("constant", value)
    with pytest.raises(halo.ArgumentError, match="cannot hold"):
        plan.commit()


def test_statuses_become_their_exceptions(grid):
    if size > 1:
        with pytest.raises(halo.MismatchError, match="type"):
            grid.update(grid.zeros(1, either("f4", "f8")), width=1)
    with pytest.raises(halo.StateError):
        grid.plan().finish()
    with pytest.raises(halo.UnsupportedError):
        grid.plan(grid.zeros(1), width=1, sweep=0, reverse="sum")
    with pytest.raises(halo.OutOfMemoryError):
        grid.context.zeros(2**59)
    with pytest.raises(halo.ArgumentError, match="intracommunicator"):
        halo.Grid(4, comm=MPI.COMM_NULL)
