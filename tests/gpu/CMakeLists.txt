if(NOT HALO_GPU_VENDORS)
  return()
endif()

halo_add_suite(test_gpu_adapter INTERNAL SOURCES adapter.cpp LIBRARIES halo_test_gpu)
halo_add_gpu_test(gpu.adapter COMMAND test_gpu_adapter)
halo_add_gpu_test(gpu.adapter.several SIM_ONLY COMMAND test_gpu_adapter [several] ENVIRONMENT SIM_DEVICES=3)
halo_add_gpu_test(gpu.adapter.none SIM_ONLY COMMAND test_gpu_adapter [none] ENVIRONMENT SIM_DEVICES=0)
halo_add_gpu_test(gpu.adapter.newer_than_compiler SIM_ONLY VENDORS cuda COMMAND test_gpu_adapter "copies*"
                  ENVIRONMENT SIM_CAPABILITY=100)

find_file(HALO_CUDA_STUB libcuda.so PATHS "${HALO_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64/stubs lib/stubs NO_DEFAULT_PATH)
mark_as_advanced(HALO_CUDA_STUB)
if(HALO_HAVE_CUDA AND HALO_CUDA_STUB)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/stub")
  file(CREATE_LINK "${HALO_CUDA_STUB}" "${CMAKE_CURRENT_BINARY_DIR}/stub/libcuda.so.1" SYMBOLIC)
  halo_add_test(gpu.adapter.cuda_stub LABELS unit COMMAND test_gpu_adapter [installed]
                ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/stub:$ENV{LD_LIBRARY_PATH}" "TEST_REASON=CUDA: cuInit failed")
endif()
if(HALO_HAVE_HIP AND HALO_HIP_LIBRARY_DIR_FILE)
  halo_add_test(gpu.adapter.hip_library LABELS unit COMMAND test_gpu_adapter [installed]
                ENVIRONMENT "TEST_REASON=HIP: hipGetDeviceCount failed")
endif()

# Optimised, unlike the suites, because it fills and checks every element.
add_library(halo_test_array STATIC array.cpp)
target_link_libraries(halo_test_array PUBLIC halo_test_gpu halo::halo)
target_compile_definitions(halo_test_array PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

add_library(halo_test_profiler SHARED profiler.c)
halo_strict(halo_test_profiler)
set_target_properties(halo_test_profiler PROPERTIES OUTPUT_NAME roctx64 SOVERSION 4)
if(HALO_HAVE_CUDA AND EXISTS "${HALO_CUDA_INCLUDE_DIR}/nvtx3/nvToolsExt.h")
  target_include_directories(halo_test_profiler SYSTEM PRIVATE "${HALO_CUDA_INCLUDE_DIR}")
  target_compile_definitions(halo_test_profiler PRIVATE TEST_NVTX)
endif()

halo_add_suite(test_gpu MPI SOURCES calls.cpp documents.cpp failures.cpp graph.cpp lifetimes.cpp machine.cpp order.cpp
                                    routes.cpp scene.cpp signals.cpp
               LIBRARIES halo_test_array halo_test_oracle)
target_compile_definitions(test_gpu PRIVATE TEST_PROFILER="$<TARGET_FILE:halo_test_profiler>")
add_dependencies(test_gpu halo_test_profiler)

# A test of test_gpu, in which MPI has threads and, on the simulator, is GPU-aware.
function(halo_add_exchange_test name tags)
  halo_add_gpu_test(gpu.${name} AWARE COMMAND test_gpu ${tags} ENVIRONMENT TEST_THREAD_MULTIPLE=1 ${ARGN})
endfunction()

halo_add_exchange_test(order [order] RANKS 1 2)
halo_add_exchange_test(order [order] GPU_ONLY RANKS 4)
halo_add_exchange_test(routes [routes],[streams],[lifetimes] SIM_ONLY RANKS 2)
halo_add_exchange_test(single_queue [order],[routes] SIM_SINGLE_QUEUE=1 SIM_SEED=2 SIM_ONLY RANKS 3)
halo_add_exchange_test(blocks [blocks] HOME=/proc RANKS 8)
halo_add_exchange_test(failures [failures] SIM_ONLY RANKS 1 2)
halo_add_exchange_test(several [several] SIM_DEVICES=3 SIM_ONLY RANKS 2)
halo_add_exchange_test(graph [graph] RANKS 2 TIMEOUT 60)
halo_add_exchange_test(graph [graph] GPU_ONLY RANKS 1 4)
halo_add_exchange_test(documents [documents],[calls] SIM_DEVICES=2 SIM_ONLY RANKS 2 TIMEOUT 60)
halo_add_exchange_test(calls [calls] SIM_ONLY RANKS 1 TIMEOUT 60)
halo_add_exchange_test(pageable [pageable] SIM_PAGEABLE=1 SIM_ONLY RANKS 1 TIMEOUT 60)
# On the simulator two of these ranks share a GPU, and the third has its own. MPI has no threads.
halo_add_gpu_test(gpu.signals RANKS 3 COMMAND test_gpu [signals],[graph] ENVIRONMENT SIM_DEVICES=2 TIMEOUT 60)
halo_add_gpu_test(gpu.signals.dead SIM_ONLY RANKS 2 COMMAND test_gpu [dead] TIMEOUT 60)
halo_add_exchange_test(flagless [flagless] SIM_FLAGS=0 SIM_ONLY RANKS 2)
foreach(case queued timed_out)
  halo_add_exchange_test(after_finalize.${case} [${case}] SIM_ONLY RANKS 2 TIMEOUT 60)
endforeach()
halo_add_gpu_test(gpu.plain_init SIM_ONLY RANKS 2 COMMAND test_gpu [ranges],[single_thread])

# The long ones take one route here, and all of them under the label stress and on a real GPU.
halo_add_exchange_test(long [large],[cycles] TEST_ROUTE=gpu_ipc=on SIM_ONLY VENDORS hip RANKS 2)
halo_add_exchange_test(long [large],[cycles] TEST_ROUTE=gpu_ipc=off,gpu_aware=off,transport=mpi SIM_ONLY VENDORS cuda
                       RANKS 2)
halo_add_exchange_test(large [large] GPU_ONLY RANKS 2)
halo_add_exchange_test(stress [order],[routes],[large],[cycles] SIM_SEED=3 SIM_ONLY LABELS stress RANKS 4 TIMEOUT 900)
