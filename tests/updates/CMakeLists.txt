# Patterns and updates. TEST_MEMORY (host, device or mixed) says where the arrays live, and HALO_* the options.
add_executable(test_updates main.c fixture.c random.c patterns.c cube.c disagreements.c recovery.c memory.c
               statistics.c)
halo_strict(test_updates)
set_target_properties(test_updates PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_compile_definitions(test_updates PRIVATE _GNU_SOURCE)
target_include_directories(test_updates PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_updates PRIVATE halo::halo halo_test_gpu ${CMAKE_DL_LIBS})

set(all random disagreements recovery memory)
halo_add_test(updates.shm LABELS mpi COMMAND test_updates ${all} patterns cube statistics RANKS 3)
halo_add_test(updates.mpi LABELS mpi COMMAND test_updates ${all} RANKS 3 ENVIRONMENT HALO_TRANSPORT=mpi)
halo_add_test(updates.random LABELS mpi COMMAND test_updates random RANKS 1 6 ENVIRONMENT HALO_CHUNK=512)
halo_add_test(updates.check LABELS mpi COMMAND test_updates random RANKS 2 ENVIRONMENT HALO_CHECK=on)
halo_add_test(updates.thread LABELS mpi COMMAND test_updates random RANKS 2 ENVIRONMENT HALO_PROGRESS=thread)
if(HALO_HAVE_UCX)
  halo_add_test(updates.ucx LABELS mpi COMMAND test_updates random disagreements recovery RANKS 3
                ENVIRONMENT HALO_TRANSPORT=ucx UCX_TLS=sm,self)
endif()

set(tables HALO_GPU_SPECIALIZE=off)
halo_add_gpu_test(updates.shm VENDORS cuda COMMAND test_updates ${all} statistics RANKS 3
                  ENVIRONMENT TEST_MEMORY=device ${tables})
halo_add_gpu_test(updates.aware AWARE VENDORS cuda COMMAND test_updates random disagreements RANKS 3
                  ENVIRONMENT TEST_MEMORY=device HALO_TRANSPORT=mpi ${tables})
halo_add_gpu_test(updates.mixed VENDORS hip COMMAND test_updates random RANKS 2
                  ENVIRONMENT TEST_MEMORY=mixed HALO_TRANSPORT=mpi ${tables})

if(HALO_BUILD_PROGRAMS)
  halo_add_test(updates.bench LABELS mpi RANKS 2 COMMAND halo-bench --mode updates --suite --count 3 --scale 0.2 --verify-only)
endif()

add_executable(test_updates_cxx interface.cpp)
halo_strict(test_updates_cxx)
set_target_properties(test_updates_cxx PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_compile_options(test_updates_cxx PRIVATE -O0)
target_include_directories(test_updates_cxx PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_updates_cxx PRIVATE halo::halo)
halo_add_test(cxx.updates LABELS cxx RANKS 2 COMMAND test_updates_cxx)

if(TARGET fortran_tests)
  halo_add_fortran_test_program(fortran_updates_plain halo_fortran_plain ../fortran/harness.F90 views.f90)
  halo_add_test(fortran.updates_without_descriptors LABELS fortran RANKS 2 COMMAND fortran_updates_plain)
  if(HALO_FORTRAN_DESCRIPTORS)
    halo_add_fortran_test_program(fortran_updates halo::fortran ../fortran/harness.F90 arrays.f90)
    halo_add_test(fortran.updates LABELS fortran RANKS 2 COMMAND fortran_updates)
  endif()
endif()
