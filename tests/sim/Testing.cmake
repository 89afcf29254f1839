# How tests that need a GPU are declared.
set(HALO_SIM_DIR "${PROJECT_BINARY_DIR}/tests/sim")

set(HALO_GPU_VENDORS "")
if(HALO_HAVE_CUDA)
  list(APPEND HALO_GPU_VENDORS cuda)
endif()
if(HALO_HAVE_HIP)
  list(APPEND HALO_GPU_VENDORS hip)
endif()

# All that the tests labelled gpu run, for scripts/gpu-check.
add_custom_target(gpu_tests)
add_dependencies(gpu_tests with_gpu)

# halo_sim_environment(<variable> <vendor> [AWARE])
# The environment in which a program finds the simulated driver. AWARE also makes its MPI GPU-aware.
function(halo_sim_environment variable vendor)
  set(path "${HALO_SIM_DIR}/${vendor}")
  if(NOT "$ENV{LD_LIBRARY_PATH}" STREQUAL "")
    string(APPEND path ":$ENV{LD_LIBRARY_PATH}")
  endif()
  # The rest hides the machine's own GPUs, and keeps MPI and hwloc from taking the stand-ins for whole drivers.
  set(environment TEST_GPU=${vendor} "LD_LIBRARY_PATH=${path}" CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1
                  OMPI_MCA_accelerator=null UCX_MODULES=^cuda,rocm HWLOC_COMPONENTS=-cuda,-opencl)
  if("AWARE" IN_LIST ARGN)
    list(APPEND environment "LD_PRELOAD=${HALO_SIM_DIR}/core/libhalo_sim_mpi.so")
  endif()
  set(${variable} "${environment}" PARENT_SCOPE)
endfunction()

# halo_add_gpu_test(<name> [AWARE] [SIM_ONLY | GPU_ONLY] [VENDORS <vendor>...] [LABELS <label>...] <as halo_add_test>)
# Adds <name>.sim_<vendor>, labelled gpusim, for each vendor that was built, and
# <name>.gpu, labelled gpu, which runs on the machine's own GPU and is skipped where there is none.
function(halo_add_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "AWARE;SIM_ONLY;GPU_ONLY" "TIMEOUT" "VENDORS;LABELS;COMMAND;RANKS;ENVIRONMENT")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  if(arg_AWARE)
    set(aware AWARE)
  endif()
  foreach(vendor IN LISTS HALO_GPU_VENDORS)
    if(NOT arg_GPU_ONLY AND (NOT arg_VENDORS OR vendor IN_LIST arg_VENDORS))
      halo_sim_environment(simulated ${vendor} ${aware})
      halo_add_test(${name}.sim_${vendor} LABELS gpusim ${arg_LABELS} COMMAND ${arg_COMMAND} RANKS ${arg_RANKS}
                    ENVIRONMENT ${simulated} ${arg_ENVIRONMENT} TIMEOUT ${arg_TIMEOUT})
    endif()
  endforeach()
  if(arg_SIM_ONLY OR NOT HALO_GPU_VENDORS)
    return()
  endif()

  # with_gpu comes before mpiexec, which takes seconds to pass on an exit code of 77.
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  string(REGEX MATCHALL "TARGET_FILE:[^>]+" targets "${program};${arg_COMMAND};${arg_ENVIRONMENT}")
  list(TRANSFORM targets REPLACE "TARGET_FILE:" "")
  if(targets AND NOT "stress" IN_LIST arg_LABELS)
    add_dependencies(gpu_tests ${targets})
  endif()
  set(common LABELS gpu ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT} TIMEOUT ${arg_TIMEOUT} COMMAND
             "${PROJECT_BINARY_DIR}/tests/bin/with_gpu")
  if(NOT arg_RANKS)
    halo_add_test(${name}.gpu ${common} ${program} ${arg_COMMAND})
  endif()
  foreach(ranks IN LISTS arg_RANKS)
    halo_add_test(${name}.gpu.np${ranks} ${common} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                  ${MPIEXEC_PREFLAGS} ${program} ${arg_COMMAND})
  endforeach()
endfunction()
