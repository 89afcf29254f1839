# Moving whole arrays. TEST_SEED, TEST_CASES and TEST_MEMORY are as in tests/runtime.
add_library(halo_test_spread STATIC spread.cpp)
target_link_libraries(halo_test_spread PUBLIC halo_test_oracle)
target_compile_options(halo_test_spread PRIVATE -O1)
halo_add_suite(test_moves MPI LIBRARIES halo_test_spread SOURCES gather_test.cpp random_test.cpp rules_test.cpp)

halo_add_test(moves.random LABELS mpi COMMAND test_moves [random] RANKS 1 2 3 7 ENVIRONMENT TEST_CASES=12)
halo_add_test(moves.random.mpi LABELS mpi COMMAND test_moves [random] RANKS 5
              ENVIRONMENT TEST_SEED=1000 TEST_CASES=12 HALO_TRANSPORT=mpi)
halo_add_test(moves.random.check LABELS mpi COMMAND test_moves [random] RANKS 4
              ENVIRONMENT TEST_SEED=2000 TEST_CASES=6 HALO_CHECK=on)
if(HALO_HAVE_UCX)
  halo_add_test(moves.random.ucx LABELS mpi COMMAND test_moves [random] RANKS 3
                ENVIRONMENT TEST_SEED=3000 TEST_CASES=6 HALO_TRANSPORT=ucx UCX_TLS=sm,self)
endif()
halo_add_test(moves.random.stress LABELS stress COMMAND test_moves [random] RANKS 2 4 6
              ENVIRONMENT TEST_SEED=4000 TEST_CASES=500)
halo_add_gpu_test(moves.random COMMAND test_moves [random],[any_memory] RANKS 3
                  ENVIRONMENT TEST_SEED=5000 TEST_CASES=4 TEST_MEMORY=mixed HALO_GPU_SPECIALIZE=off)
halo_add_gpu_test(moves.random.device AWARE VENDORS cuda COMMAND test_moves [random] RANKS 2
                  ENVIRONMENT TEST_SEED=6000 TEST_CASES=3 TEST_MEMORY=device HALO_GPU_SPECIALIZE=off HALO_TRANSPORT=mpi)
halo_add_gpu_test(moves.random.ipc VENDORS hip COMMAND test_moves [random] RANKS 3
                  ENVIRONMENT TEST_SEED=7000 TEST_CASES=4 TEST_MEMORY=device HALO_GPU_SPECIALIZE=off)
halo_add_gpu_test(moves.buffers VENDORS cuda COMMAND test_moves [device] RANKS 2 ENVIRONMENT TEST_MEMORY=device)
halo_add_test(moves.rules LABELS mpi COMMAND test_moves [rules],[gather] RANKS 3)
halo_add_test(moves.pencils LABELS mpi COMMAND test_moves [pencils] RANKS 6)

add_executable(test_moves_cxx interface.cpp)
halo_strict(test_moves_cxx)
set_target_properties(test_moves_cxx PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_compile_options(test_moves_cxx PRIVATE -O0)
target_include_directories(test_moves_cxx PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_moves_cxx PRIVATE halo::halo)
halo_add_test(cxx.moves LABELS cxx RANKS 2 COMMAND test_moves_cxx)

if(TARGET fortran_tests)
  halo_add_fortran_test_program(fortran_moves_plain halo_fortran_plain ../fortran/harness.F90 views.f90)
  halo_add_test(fortran.moves_without_descriptors LABELS fortran RANKS 2 COMMAND fortran_moves_plain)
  if(HALO_FORTRAN_DESCRIPTORS)
    halo_add_fortran_test_program(fortran_moves halo::fortran ../fortran/harness.F90 arrays.f90)
    halo_add_test(fortran.moves LABELS fortran RANKS 2 COMMAND fortran_moves)
  endif()
endif()
