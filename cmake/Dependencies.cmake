# What the library cannot do without. Each optional dependency is looked for in the folder that uses it.
find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(FATAL_ERROR "halo needs an MPI. Load its module, install it (libopenmpi-dev), or name its mpicc with "
                      "-DMPI_C_COMPILER=.")
endif()
# Open MPI takes the folder above its launcher's as its prefix, and refuses "/". Where /bin comes first on PATH and is a
# link to /usr/bin, the launcher must go by its name there.
if(HALO_IS_TOP_LEVEL AND MPIEXEC_EXECUTABLE MATCHES "^/bin/([^/]+)$")
  file(REAL_PATH /bin real_bin)
  set(MPIEXEC_EXECUTABLE "${real_bin}/${CMAKE_MATCH_1}" CACHE FILEPATH "Executable for running MPI programs." FORCE)
endif()
find_package(Threads REQUIRED)

include(CheckSymbolExists)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
set(CMAKE_REQUIRED_QUIET ON)
# The standard ABI is one family, whoever makes the library.
check_symbol_exists(MPI_ABI_VERSION mpi.h HALO_BUILT_WITH_MPI_ABI)
if(NOT HALO_BUILT_WITH_MPI_ABI)
  check_symbol_exists(OPEN_MPI mpi.h HALO_BUILT_WITH_OPEN_MPI)
  check_symbol_exists(MPICH_VERSION mpi.h HALO_BUILT_WITH_MPICH)
endif()
cmake_pop_check_state()

find_path(HALO_HWLOC_INCLUDE_DIR hwloc.h)
find_library(HALO_HWLOC_LIBRARY hwloc)
set(hwloc_version 0)
if(HALO_HWLOC_INCLUDE_DIR AND HALO_HWLOC_LIBRARY)
  file(STRINGS "${HALO_HWLOC_INCLUDE_DIR}/hwloc.h" hwloc_version REGEX "^#define HWLOC_API_VERSION +0x")
  string(REGEX MATCH "0x[0-9a-fA-F]+" hwloc_version "${hwloc_version}")
  math(EXPR hwloc_version "${hwloc_version} + 0")
endif()
math(EXPR hwloc_needed 0x00020100)
if(hwloc_version LESS hwloc_needed)
  message(FATAL_ERROR "halo needs hwloc 2.1 or later, with its headers. Install it (libhwloc-dev, hwloc-devel), or "
                      "name its folder with -DCMAKE_PREFIX_PATH=.")
endif()
