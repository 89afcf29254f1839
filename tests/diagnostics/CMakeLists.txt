# The options that look at an exchange: check, stats, trace and tune.
halo_add_suite(test_diagnostics MPI LIBRARIES halo_test_contract SOURCES check_test.cpp order_test.cpp reports_test.cpp)
halo_add_test(diagnostics LABELS mpi COMMAND test_diagnostics RANKS 3
              ENVIRONMENT "TEST_FOLDER=${CMAKE_CURRENT_BINARY_DIR}" "TEST_READ_TRACE=${CMAKE_CURRENT_SOURCE_DIR}/read_trace.py")

# The state of the process that the program has set.
set(guest "TEST_FOLDER=${CMAKE_CURRENT_BINARY_DIR}" TEST_THREAD_MULTIPLE=1)
set(over_ucx HALO_TRANSPORT=ucx UCX_TLS=sm,self)
halo_add_suite(test_guest MPI LIBRARIES halo_test_contract SOURCES guest_test.cpp)
halo_add_test(guest LABELS mpi COMMAND test_guest [floats],[threads],[writes] RANKS 2 ENVIRONMENT ${guest})
halo_add_test(guest.finalize LABELS mpi COMMAND test_guest [finalize] RANKS 2 ENVIRONMENT ${guest})
if(HALO_HAVE_UCX)
  halo_add_test(guest.ucx LABELS mpi COMMAND test_guest [threads] RANKS 2 ENVIRONMENT ${guest} ${over_ucx})
endif()
halo_add_gpu_test(guest VENDORS cuda COMMAND test_guest [floats] RANKS 2
                  ENVIRONMENT ${guest} TEST_MEMORY=device HALO_GPU_SPECIALIZE=off)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  halo_add_suite(test_openmp MPI LIBRARIES halo_test_contract OpenMP::OpenMP_CXX SOURCES openmp_test.cpp)
  set(bound ${guest} OMP_PROC_BIND=true OMP_PLACES=threads)
  halo_add_test(guest.openmp LABELS mpi COMMAND test_openmp RANKS 2 ENVIRONMENT ${bound})
  if(HALO_HAVE_UCX)
    halo_add_test(guest.openmp.ucx LABELS mpi COMMAND test_openmp RANKS 2 ENVIRONMENT ${bound} ${over_ucx})
  endif()
endif()
