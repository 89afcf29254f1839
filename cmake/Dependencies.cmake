# What the library cannot do without. Each optional dependency is looked for in the folder that uses it.
find_package(MPI REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

find_path(HALO_HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HALO_HWLOC_LIBRARY hwloc REQUIRED)
