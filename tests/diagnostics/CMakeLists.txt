# The options that look at an exchange: check, stats, trace and tune.
halo_add_suite(test_diagnostics MPI LIBRARIES halo_test_contract SOURCES check_test.cpp order_test.cpp reports_test.cpp)
halo_add_test(diagnostics LABELS mpi COMMAND test_diagnostics RANKS 3
              ENVIRONMENT "TEST_FOLDER=${CMAKE_CURRENT_BINARY_DIR}" "TEST_READ_TRACE=${CMAKE_CURRENT_SOURCE_DIR}/read_trace.py")
