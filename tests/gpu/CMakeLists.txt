if(NOT HALO_GPU_VENDORS)
  return()
endif()

halo_add_suite(test_gpu_adapter INTERNAL SOURCES adapter.cpp LIBRARIES halo_test_gpu)
halo_add_gpu_test(gpu.adapter COMMAND test_gpu_adapter)
halo_add_gpu_test(gpu.adapter.several SIM_ONLY COMMAND test_gpu_adapter [several] ENVIRONMENT SIM_DEVICES=3)
halo_add_gpu_test(gpu.adapter.none SIM_ONLY COMMAND test_gpu_adapter [none] ENVIRONMENT SIM_DEVICES=0)
halo_add_gpu_test(gpu.adapter.newer_than_compiler SIM_ONLY VENDORS cuda COMMAND test_gpu_adapter "copies*"
                  ENVIRONMENT SIM_CAPABILITY=100)
