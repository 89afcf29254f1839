# What tests need of a GPU, and the simulated driver that can stand in for one. None of it is installed.
set(hip_library libamdhip64.so)
if(HALO_HAVE_HIP)
  string(APPEND hip_library .${HALO_HIP_VERSION})
endif()

add_library(halo_test_gpu STATIC gpu.c)
halo_strict(halo_test_gpu)
set_target_properties(halo_test_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(halo_test_gpu PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(halo_test_gpu PRIVATE TEST_HIP_LIBRARY="${hip_library}")
target_link_libraries(halo_test_gpu PUBLIC ${CMAKE_DL_LIBS})

add_executable(with_gpu with_gpu.c)
halo_strict(with_gpu)
set_target_properties(with_gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
target_link_libraries(with_gpu PRIVATE halo_test_gpu)

if(NOT HALO_GPU_VENDORS)
  return()
endif()

# A part of the simulator, in `folder`. Whatever links halo_test_gpu has it built.
function(halo_add_sim_library target folder)
  list(TRANSFORM ARGN PREPEND driver/)
  add_library(${target} SHARED ${ARGN})
  halo_strict(${target})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${HALO_SIM_DIR}/${folder}")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  if(NOT target STREQUAL halo_sim)
    target_link_libraries(${target} PRIVATE halo_sim)
  endif()
  add_dependencies(halo_test_gpu ${target})
endfunction()

halo_add_sim_library(halo_sim core calls.cpp compiler.cpp copies.cpp kernels.cpp memory.cpp queue.cpp streams.cpp)
target_link_libraries(halo_sim PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(halo_sim PRIVATE SIM_COMPILER="${CMAKE_CXX_COMPILER}" SIM_CACHE="${HALO_SIM_DIR}/cache"
                                            SIM_PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/driver/prelude.hpp")

halo_add_sim_library(halo_sim_mpi core mpi.cpp)
target_link_libraries(halo_sim_mpi PRIVATE MPI::MPI_C)
target_compile_definitions(halo_sim_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# A stand-in for one of a vendor's libraries. It only forwards calls, so optimising it would gain nothing.
function(halo_add_stand_in name version vendor source)
  string(TOUPPER ${vendor} upper)
  halo_add_sim_library(halo_sim_${name} ${vendor} ${source})
  set_target_properties(halo_sim_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version})
  target_include_directories(halo_sim_${name} SYSTEM PRIVATE "${HALO_${upper}_INCLUDE_DIR}")
  target_compile_definitions(halo_sim_${name} PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(halo_sim_${name} PRIVATE -O0)
endfunction()

if(HALO_HAVE_CUDA)
  halo_add_stand_in(cuda 1 cuda cuda.cpp)
  halo_add_stand_in(nvrtc ${HALO_NVRTC_VERSION} cuda nvrtc.cpp)
endif()
if(HALO_HAVE_HIP)
  halo_add_stand_in(amdhip64 ${HALO_HIP_VERSION} hip hip.cpp)
  file(MAKE_DIRECTORY "${HALO_SIM_DIR}/hip")
  file(CREATE_LINK ${hip_library} "${HALO_SIM_DIR}/hip/libhiprtc.so.${HALO_HIP_VERSION}" SYMBOLIC)
endif()

# For scripts, and for running a program by hand.
foreach(vendor IN LISTS HALO_GPU_VENDORS)
  halo_sim_environment(environment ${vendor})
  list(JOIN environment "\n" lines)
  file(WRITE "${HALO_SIM_DIR}/${vendor}.env" "${lines}\n")
endforeach()

halo_add_suite(test_sim INTERNAL SOURCES selftest.cpp LIBRARIES halo_test_gpu)
halo_add_gpu_test(sim.faults SIM_ONLY COMMAND test_sim)
halo_add_gpu_test(sim.single_queue SIM_ONLY COMMAND test_sim "a stream overtakes*" ENVIRONMENT SIM_SINGLE_QUEUE=1)
