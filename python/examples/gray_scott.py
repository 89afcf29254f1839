"""Usage: mpiexec -n 4 python gray_scott.py [STEPS [PICTURE]]

Gray and Scott's reaction and diffusion on a periodic square: v feeds on u, and grows into a maze. Needs matplotlib.
"""

import sys

import halo4py as halo
import numpy as np
from numpy.typing import NDArray

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 8000
picture = sys.argv[2] if len(sys.argv) > 2 else "gray_scott.png"
FEED, KILL = 0.037, 0.06

grid = halo.Grid((256, 256), periodic=True)
u_all, v_all = grid.zeros(width=1), grid.zeros(width=1)  # with ghosts
u, v = u_all[1:-1, 1:-1], v_all[1:-1, 1:-1]  # this rank's cells

seeds = np.kron(np.random.default_rng(1).random((32, 32)) < 0.03, np.ones((8, 8)))[grid.block]
u[:], v[:] = 1 - 0.5 * seeds, 0.25 * seeds


def laplacian(a: NDArray[np.float64]) -> NDArray[np.float64]:
    return a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] - 4 * a[1:-1, 1:-1]


plan = grid.plan(u_all, v_all, width=1, stencil="star")
for _ in range(steps):
    with plan.exchanging():  # the reaction needs no ghosts
        reaction = u * v * v
    u += 0.2 * laplacian(u_all) - reaction + FEED * (1 - u)
    v += 0.1 * laplacian(v_all) + reaction - (FEED + KILL) * v

whole = grid.gather(v)
if whole is not None:
    from matplotlib.image import imsave

    imsave(picture, whole, cmap="magma")
    print(f"Wrote {picture}")
