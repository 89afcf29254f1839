halo_add_suite(test_sweep MPI LIBRARIES halo_test_contract Threads::Threads
  SOURCES edges_test.cpp random_test.cpp rules_test.cpp)
halo_add_suite(test_sweep_costs MPI INTERNAL LIBRARIES halo_test_contract halo_test_oracle SOURCES costs_test.cpp)
foreach(call malloc calloc realloc aligned_alloc posix_memalign mmap)
  target_link_options(test_sweep_costs PRIVATE LINKER:--wrap=${call})
endforeach()

# halo_add_sweep_oracle(<name> <seed> <ranks> <key=value>...)
function(halo_add_sweep_oracle name seed ranks)
  halo_add_test(sweep.oracle.${name} LABELS mpi COMMAND test_sweep [oracle] RANKS ${ranks}
                ENVIRONMENT TEST_SEED=${seed} TEST_CASES=10 ${ARGN})
endfunction()

halo_add_sweep_oracle(auto 100 "1;2;3;4;5;6")
halo_add_sweep_oracle(mpi 200 3 HALO_TRANSPORT=mpi)
halo_add_sweep_oracle(mpi_multiple 300 2 HALO_TRANSPORT=mpi TEST_THREAD_MULTIPLE=1)
halo_add_sweep_oracle(progress_thread 400 2 HALO_PROGRESS=thread TEST_THREAD_MULTIPLE=1)
halo_add_sweep_oracle(check 500 3 HALO_CHECK=on HALO_STATS=on)
if(HALO_HAVE_UCX)
  halo_add_sweep_oracle(ucx 600 2 HALO_TRANSPORT=ucx UCX_TLS=sm,self)
endif()
halo_add_test(sweep.rules LABELS mpi COMMAND test_sweep [rules] RANKS 2)
halo_add_test(sweep.edges LABELS mpi COMMAND test_sweep [edges] RANKS 2)
foreach(transport shm mpi)
  halo_add_test(sweep.allocations.${transport} LABELS mpi COMMAND test_sweep_costs [allocations] RANKS 2
                ENVIRONMENT HALO_TRANSPORT=${transport} TEST_CASES=6)
  halo_add_test(sweep.buffers.${transport} LABELS mpi COMMAND test_sweep_costs [buffers] RANKS 2
                ENVIRONMENT HALO_TRANSPORT=${transport} HALO_SINGLE_COPY=off TEST_CASES=6)
endforeach()
halo_add_test(stress.sweep LABELS stress COMMAND test_sweep [oracle] RANKS 3 TIMEOUT 1800 ENVIRONMENT TEST_CASES=300)

if(TARGET fortran_tests)
  halo_add_fortran_test_program(fortran_sweep halo::fortran ../fortran/harness.F90 sweep.f90)
  halo_add_test(fortran.sweep LABELS fortran RANKS 2 COMMAND fortran_sweep)
endif()
