set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(all_ranks 1 2 3 4 6 7 9)

halo_add_suite(test_cannon MPI SOURCES fixture.cpp gpu_test.cpp market_test.cpp multiply_test.cpp sparse_test.cpp
               LIBRARIES halo_cannon_parts halo_test_oracle)
halo_add_test(cannon.market LABELS cannon COMMAND test_cannon [market])
halo_add_test(cannon.host LABELS cannon COMMAND test_cannon [exact],[shapes],[host] RANKS ${all_ranks})
halo_add_test(cannon.host_mpi LABELS cannon COMMAND test_cannon [exact],[host] RANKS 4 ENVIRONMENT HALO_TRANSPORT=mpi)
halo_add_test(cannon.threads LABELS cannon COMMAND test_cannon [threads] RANKS 1 2 ENVIRONMENT OMP_WAIT_POLICY=passive)

add_executable(cannon_usage usage_test.c)
set_target_properties(cannon_usage PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
halo_strict(cannon_usage)
target_link_libraries(cannon_usage PRIVATE halo_cannon)
halo_add_test(cannon.usage LABELS cannon COMMAND cannon_usage RANKS 2)

list(JOIN MPIEXEC_PREFLAGS " " preflags)
set(script COMMAND "${Python3_EXECUTABLE}" -B "${here}/program_test.py")
set(launch ENVIRONMENT "TEST_MPIEXEC=${MPIEXEC_EXECUTABLE} ${preflags} ${MPIEXEC_NUMPROC_FLAG}"
           "TEST_BIN=$<TARGET_FILE_DIR:halo-cannon>" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs")
if(HALO_HAVE_JANSSON)
  halo_add_test(cannon.program LABELS cannon ${script} Results Failures ${launch} TEST_SCALAPACK=${HALO_HAVE_SCALAPACK})
  halo_add_test(cannon.sparse LABELS cannon ${script} Sparse ${launch} OMP_WAIT_POLICY=passive
                TEST_XSMM=${HALO_HAVE_XSMM} TEST_OPENMP=${HALO_HAVE_OPENMP})
endif()
if(HALO_HAVE_ZLIB)
  halo_add_test(cannon.archives LABELS cannon ${script} Archives ${launch})
endif()
if(HALO_HAVE_LAPACK)
  halo_add_test(cannon.sign LABELS cannon ${script} Sign ${launch})
endif()
# A sanitizer needs more address space than any limit leaves.
if(NOT HALO_SANITIZE)
  halo_add_test(cannon.limits LABELS cannon ${script} Limits ${launch})
endif()

halo_optional(FUZZER "Fuzz the Matrix Market reader in the tests")
if(HALO_WITH_FUZZER)
  find_program(HALO_FUZZ_COMPILER clang)
  set(fuzz_build "${HALO_FUZZ_COMPILER}" -std=c11 -D_GNU_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined
                 -fno-sanitize-recover=all "-I${here}/../program" "${here}/market_fuzz.c" "${here}/../program/market.c")
  if(HALO_FUZZ_COMPILER)
    execute_process(COMMAND "${HALO_FUZZ_COMPILER}" -print-runtime-dir OUTPUT_VARIABLE runtime
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    file(GLOB fuzzer_found "${runtime}/libclang_rt.fuzzer*")
  endif()
endif()
halo_resolve(FUZZER fuzzer_found "clang with libFuzzer (clang, libclang-rt-dev)")
if(HALO_HAVE_FUZZER)
  set(fuzzer "${PROJECT_BINARY_DIR}/tests/bin/fuzz_market")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin" "${CMAKE_CURRENT_BINARY_DIR}/corpus")
  add_custom_command(OUTPUT "${fuzzer}" COMMAND ${fuzz_build} -o "${fuzzer}"
                     DEPENDS market_fuzz.c ../program/market.c ../program/market.h)
  add_custom_target(halo_fuzz_market ALL DEPENDS "${fuzzer}")
  halo_add_test(cannon.fuzz LABELS cannon COMMAND "${fuzzer}" -max_total_time=2 corpus "${here}/samples")
  halo_add_test(cannon.fuzz_long LABELS stress COMMAND "${fuzzer}" -max_total_time=60 corpus "${here}/samples")
endif()

if(NOT HALO_GPU_VENDORS)
  return()
endif()

# The vendor's BLAS joins the simulated driver's libraries, under the name that is looked for first.
function(cannon_add_stand_in vendor name version)
  add_library(halo_sim_${name} SHARED sim_blas.c)
  set_target_properties(halo_sim_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                        LIBRARY_OUTPUT_DIRECTORY "${HALO_SIM_DIR}/${vendor}")
  target_include_directories(halo_sim_${name} PRIVATE ../lib)
  target_link_libraries(halo_sim_${name} PRIVATE halo::halo halo_test_gpu)
  add_dependencies(test_cannon halo_sim_${name})
endfunction()

if(HALO_HAVE_CUDA)
  cannon_add_stand_in(cuda cublas 13)
  target_include_directories(halo_sim_cublas SYSTEM PRIVATE "${HALO_CUDA_INCLUDE_DIR}")
  halo_add_test(cannon.rtc.cuda LABELS cannon rtc COMMAND test_cannon [rtc] ENVIRONMENT TEST_RTC=cuda)
  if(HALO_DYNAMIC_LINKER)
    halo_add_test(cannon.rtc.off_path LABELS cannon rtc ENVIRONMENT TEST_RTC=cuda
                  COMMAND ${HALO_DYNAMIC_LINKER} --inhibit-cache $<TARGET_FILE:test_cannon> [rtc])
  endif()
endif()
if(HALO_HAVE_HIP)
  cannon_add_stand_in(hip hipblas 3)
  target_compile_definitions(halo_sim_hipblas PRIVATE SIM_HIPBLAS)
  halo_add_test(cannon.rtc.hip LABELS cannon rtc COMMAND test_cannon [rtc] ENVIRONMENT TEST_RTC=hip)
endif()

list(GET HALO_GPU_VENDORS 0 first_vendor)
set(on_gpu LABELS cannon ENVIRONMENT TEST_CANNON_GPU=1)
halo_add_gpu_test(cannon.device COMMAND test_cannon [exact],[shapes],[kernels] RANKS 1 2 4 ${on_gpu})
halo_add_gpu_test(cannon.direct SIM_ONLY AWARE VENDORS ${first_vendor} COMMAND test_cannon [exact],[direct]
                  RANKS ${all_ranks} ${on_gpu} HALO_TRANSPORT=mpi)
halo_add_gpu_test(cannon.staged SIM_ONLY COMMAND test_cannon [exact],[staged] RANKS 6 ${on_gpu} HALO_TRANSPORT=mpi)
halo_add_gpu_test(cannon.faults SIM_ONLY VENDORS ${first_vendor} COMMAND test_cannon [faults] RANKS 2 ${on_gpu})
halo_add_gpu_test(cannon.program LABELS cannon ${script} Device ${launch} TEST_JANSSON=${HALO_HAVE_JANSSON})
