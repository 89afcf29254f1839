# An empty library under the name of Cray's GPU transport layer.
file(CONFIGURE OUTPUT gtl.c CONTENT "typedef int nothing;\n")
add_library(mpi_gtl_cuda SHARED "${CMAKE_CURRENT_BINARY_DIR}/gtl.c")
set_target_properties(mpi_gtl_cuda PROPERTIES SOVERSION 0)

# The arena once more, with a call in each basic block. It takes the place of the library's own.
add_library(halo_test_counted_arena OBJECT "${PROJECT_SOURCE_DIR}/src/comm/arena.c"
                                           "${PROJECT_SOURCE_DIR}/src/comm/leases.c"
                                           "${PROJECT_SOURCE_DIR}/src/comm/mapping.c")
target_link_libraries(halo_test_counted_arena PRIVATE halo_internal)
halo_strict(halo_test_counted_arena)
target_compile_options(halo_test_counted_arena PRIVATE -O0 -fno-lto -fsanitize-coverage=trace-pc)

halo_add_suite(test_comm INTERNAL SOURCES arena_test.cpp awareness_test.cpp topology_test.cpp
               LIBRARIES halo_test_oracle halo_test_counted_arena)
target_compile_definitions(test_comm PRIVATE GTL_LIBRARY="$<TARGET_FILE:mpi_gtl_cuda>")
add_dependencies(test_comm mpi_gtl_cuda)
halo_add_test(comm LABELS unit COMMAND test_comm)
