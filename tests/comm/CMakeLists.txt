halo_add_suite(test_comm INTERNAL SOURCES arena_test.cpp topology_test.cpp)
halo_add_test(comm LABELS unit COMMAND test_comm)
