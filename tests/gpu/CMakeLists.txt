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
