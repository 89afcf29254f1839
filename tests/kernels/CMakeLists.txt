add_library(halo_test_lists STATIC lists.cpp)
target_include_directories(halo_test_lists PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(halo_test_lists PUBLIC halo_internal)
target_compile_definitions(halo_test_lists PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_options(halo_test_lists PRIVATE -O1)

halo_add_suite(test_kernels INTERNAL SOURCES host_test.cpp layout_test.cpp plain_test.cpp LIBRARIES halo_test_lists)
halo_add_test(kernels LABELS unit COMMAND test_kernels)
