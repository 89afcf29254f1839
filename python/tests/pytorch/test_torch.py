import doctest
import re
from pathlib import Path

import halo4py as halo
import halo4py.torch
import numpy as np
import pytest
import torch
from support import filled, numbered, padded, rank, size, world
from torch.nn import functional

torch.set_num_threads(1)


class Summed(torch.autograd.Function):
    """The sum over the ranks. Every rank then has the same gradient, which is that of its own term too."""

    forward = staticmethod(lambda _, x: torch.from_numpy(world.allreduce(x.detach().numpy().copy())))
    backward = staticmethod(lambda _, gradient: gradient)


class Copied(torch.autograd.Function):
    """One value of which each rank has a copy: the adjoint of Summed."""

    forward = staticmethod(lambda _, x: x.clone())
    backward = staticmethod(lambda _, gradient: torch.from_numpy(world.allreduce(gradient.numpy().copy())))


def gradcheck(function, shapes):
    """Of the function of all ranks' tensors together, so that every rank perturbs the same element at once."""
    sizes = [int(np.prod(shape)) for shape in shapes]
    total = world.allgather(sum(sizes))
    first = sum(total[:rank])

    def whole(x):
        parts = Copied.apply(x)[first : first + sum(sizes)].split(sizes)
        results = function([part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)])
        flat = torch.cat([each.flatten() for each in results])
        counts = world.allgather(len(flat))
        return Summed.apply(functional.pad(flat, (sum(counts[:rank]), sum(counts[rank + 1 :]))))

    x = torch.rand(sum(total), dtype=torch.float64, generator=torch.Generator().manual_seed(1), requires_grad=True)
    assert torch.autograd.gradcheck(whole, x, check_undefined_grad=False)


@pytest.mark.parametrize("wall", ["none", "constant", "reflect", "negated_symmetric", "dirichlet"])
@pytest.mark.parametrize("stencil", ["box", "star"])
def test_gradcheck_with_walls(wall, stencil):
    grid = halo.Grid((4, 3), (True, False))
    like = grid.pattern([(1, 2), 1], stencil=stencil, wall=wall, value=2)
    gradcheck(lambda x: [halo.torch.exchange(grid, *x, like=like)], [grid.zeros(like=like).shape])
    gradcheck(lambda x: [halo.torch.pad(grid, *x, like=like)], [(2, *grid.zeros().shape)])


@pytest.mark.parametrize("shared", ["keep", "owner", "sum"])
def test_gradcheck_on_a_fold_with_shared_points(shared):
    grid = halo.Grid((4, 3), (True, False))
    grid.add_fold(1, "high", along=0, pivot="center")
    like = grid.pattern(1, points=("both", "center"))
    like.set_shared(shared)
    like.set_component(0)
    gradcheck(lambda x: [halo.torch.exchange(grid, *x, like=like)], [grid.zeros(like=like).shape])


def test_gradcheck_with_components_by_direction():
    grid = halo.Grid(4, True)
    like = grid.pattern(1)
    like.add_direction([1], components=[1])
    gradcheck(lambda x: [halo.torch.exchange(grid, *x, like=like)], [(2, *grid.zeros(1).shape)])


def test_gradcheck_of_a_vector_on_the_cube():
    cube = halo.Grid.cube(2)
    like, count = [cube.pattern(1), cube.pattern(1)], len(cube.blocks)
    for axis in 0, 1:
        like[axis].set_component(axis)
    shapes = [block.shape for block in cube.zeros_per_block()] * 2
    gradcheck(lambda x: sum(halo.torch.pad(cube, x[:count], x[count:], like=like), []), shapes)


@pytest.mark.parametrize(
    "mode, wall", [("circular", "none"), ("zeros", "none"), ("reflect", "reflect"), ("replicate", "edge")]
)
def test_a_split_convolution_is_the_unsplit_one(mode, wall):
    torch.manual_seed(2)
    layer = torch.nn.Conv2d(3, 4, 5, padding=2, padding_mode=mode, dtype=torch.float64)
    x, weights = torch.rand(2, 3, 12, 10, dtype=torch.float64, requires_grad=True), torch.rand(2, 4, 12, 10)
    y = layer(x)
    by_x, by_weight = torch.autograd.grad((y * weights).sum(), (x, layer.weight))

    grid = halo.Grid((12, 10), mode == "circular")
    mine = (..., *grid.block)
    block = x.detach()[mine].requires_grad_()
    part = functional.conv2d(halo.torch.pad(grid, block, like=grid.pattern(2, wall=wall)), layer.weight, layer.bias)
    (part * weights[mine]).sum().backward()
    torch.testing.assert_close(part, y[mine])
    torch.testing.assert_close(block.grad, by_x[mine])
    torch.testing.assert_close(world.allreduce(layer.weight.grad), by_weight)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.complex64])
def test_other_types_have_gradients(dtype):
    grid = halo.Grid(4 * size, True)
    x = torch.ones(4, dtype=dtype, requires_grad=True)
    y = halo.torch.pad(grid, x, width=1)
    y.backward(torch.ones_like(y))
    assert y.tolist() == [1] * 6 and x.grad.tolist() == [2, 1, 1, 2]


def test_tensors_are_updated_in_place():
    grid, whole = halo.Grid((6, 4), True), numbered((6, 4))
    u = torch.tensor(filled(grid, whole, 1)).t().contiguous().t()
    grid.update(u, width=1)
    assert np.array_equal(u, padded(grid, whole, 1))
    with pytest.raises(halo.ArgumentError, match="detach"):
        grid.update(u.requires_grad_(), width=1)
    with pytest.raises(halo.ArgumentError, match="expected the shape"):
        halo.torch.pad(grid, u, width=1)


def test_a_wall_of_bfloat16():
    grid, plan = halo.Grid(4 * size), halo.Plan()
    u = torch.zeros(6, dtype=torch.bfloat16)
    plan.add(grid, u, width=1).set_wall("constant", 0.7)
    plan.commit()
    plan.exchange()
    assert rank > 0 or u[0] == torch.tensor(0.7, dtype=torch.bfloat16)


def test_the_examples():
    failed, tried = doctest.testmod(halo.torch, extraglobs={"halo": halo})
    assert tried and not failed
    page = (Path(__file__).parents[3] / "docs/python.md").read_text()
    (block,) = (block for block in re.findall(r"^```python\n(.*?)^```", page, re.S | re.M) if "torch" in block)
    exec(block, {})
