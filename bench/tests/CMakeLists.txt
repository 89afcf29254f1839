add_executable(bench_faulty faulty.c)
set_target_properties(bench_faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
halo_strict(bench_faulty)
target_link_libraries(bench_faulty PRIVATE halo_bench_parts)

function(halo_bench_fault fault expected)
  halo_add_test(bench.verifier.${fault} LABELS mpi RANKS 2 COMMAND bench_faulty ${fault})
  set_tests_properties(bench.verifier.${fault}.np2 PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

halo_bench_fault(none "accepted")
foreach(fault missed shifted interior wall)
  halo_bench_fault(${fault} "faulty failed verification in case small: 1 elements were wrong")
endforeach()
halo_bench_fault(late "faulty failed verification in case small: 1 received words")

set(format csv)
set(groups "")
if(HALO_HAVE_JANSSON)
  set(format json)
  set(groups Shapes Formats Flags)
endif()

foreach(group IN LISTS groups)
  string(TOLOWER ${group} name)
  halo_add_test(bench.${name} LABELS mpi
    COMMAND ${Python3_EXECUTABLE} "${CMAKE_CURRENT_SOURCE_DIR}/check.py" ${group} $<TARGET_FILE:halo-bench>
            ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})
endforeach()

# The first runs through the timing too, but what it measures on the simulator means nothing.
halo_add_gpu_test(bench.device RANKS 1 2
  COMMAND halo-bench --device --cells 5x4x3 --fields 2 --seconds 0 --rounds 1 --thread-multiple --format ${format})
halo_add_gpu_test(bench.device_aware AWARE SIM_ONLY VENDORS cuda RANKS 2
  COMMAND halo-bench --device --gpu-aware --grid 7x4 --width 2,1 --fields 2 --type i16 --thread-multiple --verify-only)

# On the simulator nothing may be skipped, but for the datatypes where MPI is not GPU-aware.
get_property(tests DIRECTORY PROPERTY TESTS)
foreach(test IN LISTS tests)
  if(test MATCHES "device_aware")
    set_tests_properties(${test} PROPERTIES FAIL_REGULAR_EXPRESSION "skipped")
  elseif(test MATCHES "sim_")
    set_tests_properties(${test} PROPERTIES FAIL_REGULAR_EXPRESSION
                         "\"role\": \"halo\", \"skipped\": \";,halo,[0-9][^\n]*[^,\n]\n")
  endif()
endforeach()
