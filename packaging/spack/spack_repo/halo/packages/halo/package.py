from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import *


class Halo(CMakePackage):
    """Fills the ghost cells of distributed arrays, on CPUs and on NVIDIA and AMD GPUs."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("programs", default=True, description="Build halo-info, halo-bench and the examples")
    variant("cannon", default=False, when="+programs", description="Build halo-cannon")
    variant("xsmm", default=False, when="+cannon target=x86_64:", description="Multiply small blocks with LIBXSMM")
    variant("openmp", default=False, when="+programs", description="Let the programs use several threads")
    variant("fftw", default=False, when="+programs", description="Build halo-poisson")
    variant("png", default=True, when="+programs", description="Let the examples draw their pictures")
    variant("json", default=True, when="+programs", description="Let halo-bench and halo-cannon write JSON")
    variant("fortran", default=False, description="Build the halo_f08 module")
    variant("ucx", default=False, description="Build the ucx transport")
    variant("cuda", default=False, description="Exchange arrays on NVIDIA GPUs")
    variant("rocm", default=False, description="Exchange arrays on AMD GPUs")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.20:", type="build")
    depends_on("mpi")
    depends_on("hwloc@2.1:")
    # Not every provider of "blas" has cblas.h.
    depends_on("openblas", when="+cannon")
    depends_on("zlib-api", when="+cannon")
    depends_on("libxsmm@1.17", when="+xsmm")
    depends_on("fftw@3:", when="+fftw")
    depends_on("libpng@1.6:", when="+png")
    depends_on("jansson@2.8:", when="+json")
    depends_on("ucx@1.13:", when="+ucx")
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
            self.define("HALO_WITH_CBLAS", self.spec.satisfies("+cannon")),
            self.define("HALO_WITH_LAPACK", self.spec.satisfies("+cannon")),
            self.define("HALO_WITH_ZLIB", self.spec.satisfies("+cannon")),
            self.define("HALO_WITH_XSMM", self.spec.satisfies("+xsmm")),
            self.define("HALO_WITH_OPENMP", self.spec.satisfies("+openmp")),
            self.define("HALO_WITH_FFTW", self.spec.satisfies("+fftw")),
            self.define("HALO_WITH_PNG", self.spec.satisfies("+png")),
            self.define("HALO_WITH_JANSSON", self.spec.satisfies("+json")),
            self.define_from_variant("HALO_WITH_FORTRAN", "fortran"),
            self.define_from_variant("HALO_WITH_UCX", "ucx"),
            self.define_from_variant("HALO_WITH_CUDA", "cuda"),
            self.define_from_variant("HALO_WITH_HIP", "rocm"),
        ]
