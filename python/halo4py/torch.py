"""Exchanges that PyTorch can differentiate. The backward pass is halo's reverse sum.

Both passes are *collective*, so every rank must differentiate through the same exchanges in the same order.

As in `torch.nn.functional`, the grid's axes are a tensor's last ones, after the batch and the channels.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from halo4py import _arguments as args
from halo4py._errors import ArgumentError
from halo4py._grid import Grid
from halo4py._pattern import Pattern

__all__ = ["exchange", "pad"]

# For each grid and kind of exchange, the elements of each block that it overwrites and does not read.
forgotten: WeakKeyDictionary[Grid, dict[Any, list[tuple[torch.Tensor, ...]]]] = WeakKeyDictionary()


def grid_first(tensor: torch.Tensor, ndim: int) -> torch.Tensor:
    """A view for halo. A tensor with too few axes stays as it is, and is refused there."""
    return tensor.movedim(tuple(range(-ndim, 0)), tuple(range(ndim))) if tensor.ndim >= ndim else tensor


class Step:
    """One exchange of some fields, whose tensors lie in one flat list, block after block."""

    def __init__(self, grid: Grid, counts: list[int], description: dict[str, Any]) -> None:
        self.grid, self.counts, self.description = grid, counts, description

    def by_field(self, flat: Sequence[Any]) -> list[list[Any]]:
        rest = iter(flat)
        return [[next(rest) for _ in range(count)] for count in self.counts]

    def run(self, tensors: Sequence[torch.Tensor], reverse: args.Op | None = None) -> None:
        views = [grid_first(tensor.detach(), self.grid.ndim) for tensor in tensors]
        self.grid.update(*self.by_field(views), reverse=reverse, **self.description)

    def forgotten(self, tensors: Sequence[torch.Tensor]) -> list[tuple[torch.Tensor, ...]]:
        """Where the gradient is 0. A reverse sum leaves ghosts as they are, so the caller must clear them.

        Walls, holes, folds and stencils decide which they are, and halo knows: exchange noise once each way. An
        element counts if it keeps its value forward, or gains something in reverse. *Collective* the first time.
        """
        like = self.description["like"]
        patterns = [] if like is None else args.listed(like)
        further = 1 if any(pattern._has_components for pattern in patterns) else 0
        ndim = self.grid.ndim
        shapes = [tuple(tensor.shape[-ndim:]) + tuple(tensor.shape[:-ndim][:further]) for tensor in tensors]
        key = (*(pattern._layout for pattern in patterns), self.description["stencil"], *shapes)
        key += (args.widths("width", self.description["width"] or 0, ndim),)
        known = forgotten.setdefault(self.grid, {})
        if key not in known:
            random = np.random.default_rng(self.grid.context.rank)
            noise = [1 + random.random(shape) for shape in shapes]
            forward, reverse = [each.copy() for each in noise], [each.copy() for each in noise]
            self.grid.update(*self.by_field(forward), **self.description)
            self.grid.update(*self.by_field(reverse), reverse="sum", **self.description)
            lost = [(f != n) & (r == n) for n, f, r in zip(noise, forward, reverse, strict=True)]
            known[key] = [tuple(map(torch.from_numpy, np.nonzero(each))) for each in lost]
        known[key] = [tuple(i.to(t.device) for i in where) for where, t in zip(known[key], tensors, strict=True)]
        return known[key]


class Exchange(torch.autograd.Function):  # type: ignore[misc,unused-ignore]
    @staticmethod
    def forward(ctx: Any, step: Step, in_place: bool, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        ctx.step = step
        if in_place:
            ctx.mark_dirty(*tensors)
        else:
            tensors = tuple(tensor.clone() for tensor in tensors)
        step.run(tensors)
        return tensors

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[misc,untyped-decorator,unused-ignore]
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        # halo does not add bfloat16.
        sums = [g.float() if g.dtype == torch.bfloat16 else g.clone() for g in gradients]
        ctx.step.run(sums, "sum")
        for each, where in zip(sums, ctx.step.forgotten(sums), strict=True):
            grid_first(each, ctx.step.grid.ndim)[where] = 0
        return None, None, *(each.to(g.dtype) for each, g in zip(sums, gradients, strict=True))


def apply(grid: Grid, fields: Sequence[Any], in_place: bool, **description: Any) -> Any:
    lists = [list(field) if isinstance(field, list | tuple) else [field] for field in fields]
    flat = [tensor for each in lists for tensor in each]
    if not flat or not all(isinstance(tensor, torch.Tensor) for tensor in flat):
        grid._refuse(ArgumentError("each field must be a tensor, or a list with a tensor for each block"))
    step = Step(grid, [len(each) for each in lists], description)
    done = step.by_field(Exchange.apply(step, in_place, *flat))  # type: ignore[no-untyped-call,unused-ignore]
    results = [new if isinstance(old, list | tuple) else new[0] for old, new in zip(fields, done, strict=True)]
    return results[0] if len(results) == 1 else tuple(results)


def exchange(
    grid: Grid,
    *tensors: torch.Tensor | Sequence[torch.Tensor],
    width: args.Width | None = None,
    stencil: args.Stencil = "box",
    like: Pattern | Sequence[Pattern] | None = None,
) -> Any:
    """As `Grid.update`, but returns copies whose ghosts are filled: one, or a tuple of several. *Collective.*

    >>> grid = halo.Grid((16, 16), periodic=True)
    >>> x = torch.ones(8, 3, *grid.zeros(width=1).shape, requires_grad=True)
    >>> halo.torch.exchange(grid, x, width=1).sum().backward()
    """
    return apply(grid, tensors, False, width=width, stencil=stencil, like=like)


def pad(
    grid: Grid,
    *tensors: torch.Tensor | Sequence[torch.Tensor],
    width: args.Width | None = None,
    stencil: args.Stencil = "box",
    like: Pattern | Sequence[Pattern] | None = None,
) -> Any:
    """As `exchange`, for blocks with no ghosts, to which it adds them. Those that nothing fills are 0. *Collective.*

    So a convolution with no padding of its own gives this rank's block of the unsplit one.

    >>> grid = halo.Grid((16, 16), periodic=True)
    >>> x = torch.ones(8, 3, *grid.zeros().shape)
    >>> y = torch.nn.Conv2d(3, 5, kernel_size=3)(halo.torch.pad(grid, x, width=1))
    """
    try:
        layouts = grid._patterns(len(tensors), width, stencil, like)
        widened: list[Any] = []
        for number, field in enumerate(tensors):
            widths = (layouts[number] if isinstance(layouts, list) else layouts).widths
            ends = [n for pair in reversed(widths) for n in pair]
            blocks = [
                torch.nn.functional.pad(each, ends) for each in (field if isinstance(field, Sequence) else [field])
            ]
            widened.append(blocks if isinstance(field, Sequence) else blocks[0])
    except (*args.BAD_ARGUMENT, RuntimeError) as error:
        grid._refuse(error)
    return apply(grid, widened, True, width=width, stencil=stencil, like=like)
