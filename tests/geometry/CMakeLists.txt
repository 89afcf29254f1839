# The geometry of ocean and atmosphere models, and patches. The environment is as for tests/runtime.
halo_add_suite(test_geometry MPI LIBRARIES halo_test_contract SOURCES models_test.cpp patches_test.cpp mistakes_test.cpp)
halo_add_test(geometry.oracle LABELS mpi COMMAND test_geometry [oracle],[folds] RANKS 1 2 3 4 5 6 ENVIRONMENT TEST_CASES=10)
halo_add_test(geometry.cube LABELS mpi COMMAND test_geometry [cube] RANKS 7 24 ENVIRONMENT TEST_CASES=2)
halo_add_test(geometry.cases LABELS mpi COMMAND test_geometry [cases],[mistakes] RANKS 3)
halo_add_test(geometry.check LABELS mpi COMMAND test_geometry [oracle] RANKS 2
              ENVIRONMENT TEST_SEED=100 TEST_CASES=5 HALO_CHECK=on HALO_TRANSPORT=mpi)
halo_add_test(geometry.stress LABELS stress COMMAND test_geometry [oracle] RANKS 1 3 ENVIRONMENT TEST_SEED=1000 TEST_CASES=2000
              TIMEOUT 3600)
halo_add_gpu_test(geometry.oracle COMMAND test_geometry [oracle] RANKS 2 VENDORS cuda
                  ENVIRONMENT TEST_SEED=200 TEST_CASES=5 TEST_MEMORY=device HALO_GPU_SPECIALIZE=off)
halo_add_gpu_test(geometry.specialised COMMAND test_geometry [specialised] RANKS 2 VENDORS hip
                  ENVIRONMENT TEST_SEED=300 TEST_CASES=1 TEST_MEMORY=device)

halo_add_cxx_test(patches patches.cpp)

if(TARGET fortran_tests)
  halo_add_fortran_test_program(fortran_patches halo::fortran ../fortran/harness.F90 patches.f90)
  halo_add_test(fortran.patches LABELS fortran RANKS 2 COMMAND fortran_patches)
endif()
