from pathlib import Path

from spack.package import *


class Halo(CMakePackage):
    """Fills the ghost cells of distributed arrays, on CPUs and on NVIDIA and AMD GPUs."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[4].as_uri()

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("programs", default=True, description="Build halo-info, halo-bench and the examples")
    variant("fortran", default=False, description="Build the halo_f08 module")
    variant("ucx", default=False, description="Build the ucx transport")
    variant("cuda", default=False, description="Exchange arrays on NVIDIA GPUs")
    variant("rocm", default=False, description="Exchange arrays on AMD GPUs")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+programs")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.20:", type="build")
    depends_on("mpi")
    depends_on("hwloc@2:")
    depends_on("blas", when="+programs")
    depends_on("ucx", when="+ucx")
    # Kernels are compiled at run time, so no GPU architecture is named here.
    depends_on("cuda@11.2:", when="+cuda")
    depends_on("hip@5.2:", when="+rocm")

    def cmake_args(self) -> list:
        return [
            self.define("HALO_BUILD_TESTS", False),
            self.define("HALO_OPTIONAL", False),
            self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("HALO_BUILD_PROGRAMS", "programs"),
            self.define_from_variant("HALO_WITH_CBLAS", "programs"),
            self.define_from_variant("HALO_WITH_FORTRAN", "fortran"),
            self.define_from_variant("HALO_WITH_UCX", "ucx"),
            self.define_from_variant("HALO_WITH_CUDA", "cuda"),
            self.define_from_variant("HALO_WITH_HIP", "rocm"),
        ]
