# An empty library under the name of Cray's GPU transport layer.
file(CONFIGURE OUTPUT gtl.c CONTENT "typedef int nothing;\n")
add_library(mpi_gtl_cuda SHARED "${CMAKE_CURRENT_BINARY_DIR}/gtl.c")
set_target_properties(mpi_gtl_cuda PROPERTIES SOVERSION 0)

halo_add_suite(test_comm INTERNAL SOURCES arena_test.cpp awareness_test.cpp topology_test.cpp LIBRARIES halo_test_oracle)
target_compile_definitions(test_comm PRIVATE GTL_LIBRARY="$<TARGET_FILE:mpi_gtl_cuda>")
add_dependencies(test_comm mpi_gtl_cuda)
halo_add_test(comm LABELS unit COMMAND test_comm)
