"""Loads the extension module, unless it was built for another MPI than the one that mpi4py has loaded."""

import importlib
from pathlib import Path

from mpi4py import MPI

# Each family fixes the value of MPI_COMM_WORLD, whatever its vendors call their libraries. Open MPI's is an address.
FAMILY_OF_WORLD = {0x44000000: "MPICH", 0x101: "MPI's standard ABI"}


def mismatch(built_with: str) -> ImportError:
    library = MPI.Get_library_version().split("\n")[0].split(",")[0].rstrip("\0")
    return ImportError(
        f"halo4py was built with {built_with}, but mpi4py uses {' '.join(library.split())}. To mend that, put the "
        "mpicc of mpi4py's MPI first on PATH, and install halo4py again from its source, with `pip install "
        "--force-reinstall --no-deps --no-cache-dir SOURCE`. Or make mpi4py use halo4py's MPI: set MPI4PY_LIBMPI to "
        "the path of its libmpi.so, or run `MPICC=/path/to/mpicc pip install --force-reinstall --no-binary mpi4py "
        "mpi4py`."
    )


def load() -> None:
    family = Path(__file__).with_name("mpi_family.txt").read_text()
    world = MPI.COMM_WORLD.handle
    if family and family != FAMILY_OF_WORLD.get(world, "Open MPI"):
        raise mismatch(family)
    if importlib.import_module("halo4py._core").comm_world() != world:
        raise mismatch(f"another installation of {family or 'MPI'}")


load()
