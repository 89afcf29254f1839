"""Each kind of grid and of setting reaches C with its meaning. The C tests cover their combinations."""

import array

import halo4py as halo
import numpy as np
import pytest
from mpi4py import MPI
from support import filled, numbered, own, padded, rank, size, with_ghosts

ONE = [(1, 1), (1, 1)]


def test_the_first_example():
    whole = numbered((512, 256))
    grid = halo.Grid((512, 256), periodic=True, comm=MPI.COMM_WORLD)
    u = grid.zeros(width=2, dtype="f8")
    u[2:-2, 2:-2] = whole[grid.block]
    grid.update(u, width=2)
    everything = grid.gather(u, width=2)
    assert np.array_equal(u, padded(grid, whole, 2))
    assert np.array_equal(everything, whole) if rank == 0 else everything is None


def test_a_grid_says_how_it_is_split():
    grid = halo.Grid((3 * size, 5), (True, False), ranks=(size, 1))
    assert (grid.shape, grid.ndim, grid.periodic) == ((3 * size, 5), 2, (True, False))
    assert grid.block == np.s_[3 * rank : 3 * rank + 3, 0:5]
    assert (grid.owner((-1, 0)), grid.owner((0, 5))) == (size - 1, MPI.PROC_NULL)
    assert grid.zeros(1, further=2, order="F").flags.f_contiguous


def test_other_buffers_and_communicators():
    half = MPI.COMM_WORLD.Split(rank % 2)
    grid = halo.Grid(2 * half.size, True, comm=half)
    cells = array.array("h", [0, half.rank, half.rank, 0])
    grid.update(cells, width=1)
    assert (cells[0], cells[3]) == ((half.rank - 1) % half.size, (half.rank + 1) % half.size)
    assert halo.Grid(4, comm=half).context is grid.context
    half.Free()


def test_stencil_depth_and_directions():
    grid, whole = halo.Grid((8, 8), True), numbered((8, 8, 2))
    full = padded(grid, whole, 2)
    star, shallow, one_way = (filled(grid, whole, 2) for _ in range(3))
    like = grid.pattern(2)
    like.add_direction((-1, 0), components=[1])
    grid.update(star, width=2, stencil="star")
    grid.update(shallow, width=2, depth=1, name="shallow")
    grid.update(one_way, like=like)
    assert np.array_equal(star[2:-2], full[2:-2]) and not star[:2, :2].any()
    assert np.array_equal(shallow[1:-1, 1:-1], full[1:-1, 1:-1]) and not shallow[0].any()
    assert np.array_equal(one_way[:2, 2:-2, 1], full[:2, 2:-2, 1]) and not one_way[:2, :, 0].any()
    assert not one_way[-2:].any()


@pytest.mark.parametrize(
    "wall, ghost", [("negated_symmetric", -1), ("negated_reflect", -2), ("dirichlet", 2 * 10 - 1), ("none", 0)]
)
def test_walls_that_numpy_lacks(wall, ghost):
    grid = halo.Grid(8)
    u, like = filled(grid, numbered(8), 1), grid.pattern(1)
    like.set_wall(wall, 10, side="low")
    grid.update(u, like=like)
    assert (rank > 0 or u[0] == ghost) and (rank < size - 1 or u[-1] == 0)


def test_antiperiodic_and_a_depth_by_side():
    grid = halo.Grid(8, True)
    u, like = filled(grid, numbered(8), 1), grid.pattern(1)
    like.set_antiperiodic(0)
    like.set_depth([(1, 0)])
    grid.update(u, like=like)
    assert u[0] == (-8 if rank == 0 else u[1] - 1) and u[-1] == 0


@pytest.mark.parametrize("shared, expected", [("sum", 3), ("owner", 1), ("owner_below", 2), ("keep", 1)])
def test_shared_points(shared, expected):
    grid = halo.Grid(2 * size, True)
    like = grid.pattern(0, points="both")
    like.set_shared(shared)
    u = np.array([1.0, 5.0, 2.0])
    grid.update(u, like=like)
    assert list(u) == [expected, 5, 2 if shared == "keep" else expected]


def test_a_fold_turns_scalars_and_components():
    grid, whole = halo.Grid((8, 6), (True, False)), numbered((8, 6))
    grid.add_fold(1, "high", along=0, pivot="corner")
    scalar, component = grid.pattern(1, wall="edge"), grid.pattern(1, wall="edge")
    component.set_component(0)
    t, u = filled(grid, whole, 1), filled(grid, whole, 1)
    grid.update(t, u, like=[scalar, component])
    for found, sign in (t, 1), (u, -1):
        expected = np.pad(np.hstack([whole[:, :1], whole, sign * whole[::-1, -1:]]), [(1, 1), (0, 0)], "wrap")
        assert np.array_equal(found, expected[with_ghosts(grid.block, ONE)])


def test_pivots_can_be_zero():
    grid = halo.Grid((8, 6), (True, False))
    grid.add_fold(1, "high", along=0, pivot="center")
    like = grid.pattern(0)
    like.set_zero_pivots()
    u = grid.zeros() + 1
    grid.update(u, like=like)
    whole = grid.gather(u)
    assert rank > 0 or np.argwhere(whole == 0).tolist() == [[0, 5], [4, 5]]


def test_several_blocks_none_and_a_hole():
    blocks = [np.s_[0:2, :], np.s_[2:4, :]] if rank == size - 1 else []
    grid, whole = halo.Grid.from_blocks((6, 3), blocks, True), numbered((6, 3), "i4")
    like = grid.pattern(1)
    like.set_hole(-7)
    u = grid.zeros_per_block(like=like, dtype="i4")
    grid.scatter(whole, u, like=like)
    grid.update(u, like=like)
    gathered = grid.gather(u, like=like)
    whole[4:] = -7
    assert len(u) == len(blocks)
    for found, block in zip(u, grid.blocks, strict=True):
        assert np.array_equal(found, np.pad(whole, 1, "wrap")[with_ghosts(block, ONE)])
    assert rank > 0 or np.array_equal(gathered, whole.clip(0))
    with pytest.raises(halo.StateError, match="zeros_per_block"):
        grid.zeros()


def turned_patches(blocks=None):
    """A box of 9 by 6 cells, cut after 4, whose second part is stored turned."""
    grid = halo.Grid.from_patches([(4, 6), (6, 5)], blocks)
    grid.add_join(0, [(4, 0), (4, 6)], 1, [(6, 0), (0, 0)], transform=(2, -1))
    return grid


@pytest.mark.parametrize("by_hand", [False, True])
def test_turned_patches_act_as_the_uncut_box(by_hand):
    mine = [(patch, np.s_[:, :]) for patch in (0, 1) if patch % size == rank]
    grid, box = turned_patches(mine if by_hand else None), numbered((9, 6))
    like = grid.pattern(1, wall="constant", value=-1)
    like.set_wall("constant", -2, axis=0, side="low", patch=0)
    u = grid.zeros_per_block(1)
    grid.scatter([box[:4], np.rot90(box[4:])], u, width=1)
    grid.update(u, like=like)
    wide = np.pad(box, 1, constant_values=-1)
    wide[0, 1:-1] = -2
    for found, patch, block in zip(u, grid.block_patches, grid.blocks, strict=True):
        assert np.array_equal(found, [wide[:6], np.rot90(wide[4:])][patch][with_ghosts(block, ONE)])
    assert not by_hand or grid.owner((0, 0), patch=1) == 1 % size
    wholes = grid.gather(u, width=1, root=size - 1)
    assert rank < size - 1 or np.array_equal(np.vstack([wholes[0], np.rot90(wholes[1], -1)]), box)


@pytest.mark.parametrize("pair", [False, True])
@pytest.mark.parametrize("by_plan", [False, True])
def test_components_trade_places_at_a_join(pair, by_plan):
    grid = turned_patches([(0, np.s_[:, :]), (1, np.s_[:, :])] if rank == 0 else [])
    u, v = grid.zeros_per_block(1), grid.zeros_per_block(1)
    for each, value in (u, 1), (v, 2):
        for block in each:
            own(block, ONE)[...] = value
    if by_plan:
        plan = halo.Plan()
        plan.set_vector(plan.add(grid, u, width=1), plan.add(grid, v, width=1), pair=pair)
        plan.commit()
        plan.exchange()
    else:
        like = [grid.pattern(1), grid.pattern(1)]
        for axis in 0, 1:
            like[axis].set_component(axis, pair=pair)
        grid.update(u, v, like=like)
    assert rank > 0 or (u[0][-1, 1], v[0][-1, 1]) == (2, 1 if pair else -1)


def test_a_cube_fills_all_but_the_corners_of_its_panels():
    cube = halo.Grid.cube(4)
    u = cube.zeros_per_block(1)
    for block in u:
        own(block, ONE)[...] = 1
    cube.update(u, width=1)
    assert cube.context.comm.allreduce(sum(int((block == 0).sum()) for block in u)) == 6 * 4


def test_gather_and_scatter_take_records_points_and_any_root():
    grid = halo.Grid((6, 4))
    like, whole = grid.pattern(1, points=("both", "center")), numbered((7, 4, 2), [("a", "f4"), ("b", "u1")])
    whole.flags.writeable = False
    u, out = grid.zeros(like=like, dtype=whole.dtype, further=2), np.zeros_like(whole, order="F")
    grid.scatter(whole if rank == size - 1 else None, u, like=like, root=size - 1)
    u.flags.writeable = False
    made, given = grid.gather(u, like=like), grid.gather(u, like=like, out=out)
    assert (given is out and np.array_equal(out, whole) and np.array_equal(made, whole)) if rank == 0 else given is None
