"""halo fills the ghost cells of distributed NumPy, CuPy and PyTorch arrays.

>>> import halo4py as halo
>>> grid = halo.Grid((512, 256), periodic=True)
>>> u = grid.zeros(width=2)
>>> u[2:-2, 2:-2] = 1
>>> grid.update(u, width=2)
>>> float(u.min())
1.0

Every rank makes the calls that are marked *collective*, in the same order.
"""

from halo4py import _mpi  # noqa: F401  (first, since it decides whether the rest may be loaded)
from halo4py._audit import Stale
from halo4py._context import Context, Option, Request, __version__, describe, options
from halo4py._errors import (
    ArgumentError,
    DeviceError,
    Error,
    MismatchError,
    OutOfMemoryError,
    StateError,
    TimeoutError,
    TransportError,
    UnsupportedError,
)
from halo4py._field import Field
from halo4py._grid import Grid
from halo4py._pattern import Pattern
from halo4py._plan import Plan
from halo4py._update import Update

__all__ = [
    "ArgumentError",
    "Context",
    "DeviceError",
    "Error",
    "Field",
    "Grid",
    "MismatchError",
    "Option",
    "OutOfMemoryError",
    "Pattern",
    "Plan",
    "Request",
    "Stale",
    "StateError",
    "TimeoutError",
    "TransportError",
    "UnsupportedError",
    "Update",
    "__version__",
    "describe",
    "options",
]

# Tracebacks and help() then show the names that stay.
for _name in __all__:
    if _name != "__version__":
        globals()[_name].__module__ = __name__
