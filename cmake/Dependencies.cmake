# What the library cannot do without. Each optional dependency is looked for in the folder that uses it.
find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(FATAL_ERROR "halo needs an MPI. Load its module, install it (libopenmpi-dev), or name its mpicc with "
                      "-DMPI_C_COMPILER=.")
endif()
find_package(Threads REQUIRED)

include(CheckSymbolExists)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
set(CMAKE_REQUIRED_QUIET ON)
check_symbol_exists(OPEN_MPI mpi.h HALO_BUILT_WITH_OPEN_MPI)
check_symbol_exists(MPICH_VERSION mpi.h HALO_BUILT_WITH_MPICH)
cmake_pop_check_state()

find_path(HALO_HWLOC_INCLUDE_DIR hwloc.h)
find_library(HALO_HWLOC_LIBRARY hwloc)
if(NOT HALO_HWLOC_INCLUDE_DIR OR NOT HALO_HWLOC_LIBRARY)
  message(FATAL_ERROR "halo needs hwloc 2, with its headers. Install it (libhwloc-dev, hwloc-devel), or name its "
                      "folder with -DCMAKE_PREFIX_PATH=.")
endif()
