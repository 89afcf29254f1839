add_library(halo_test_lists STATIC lists.cpp)
target_include_directories(halo_test_lists PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(halo_test_lists PUBLIC halo_internal)
target_compile_definitions(halo_test_lists PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_options(halo_test_lists PRIVATE -O1)

halo_add_suite(test_kernels INTERNAL SOURCES host_test.cpp layout_test.cpp plain_test.cpp LIBRARIES halo_test_lists)
halo_add_test(kernels LABELS unit COMMAND test_kernels)
halo_add_suite(test_kernels_turn INTERNAL SOURCES host_turn_test.cpp LIBRARIES halo_test_lists)
halo_add_test(kernels.turn LABELS unit COMMAND test_kernels_turn)

set(architectures "")
if(HALO_HAVE_CUDA)
  list(APPEND architectures sm_80 sm_90)
endif()
if(HALO_HAVE_HIP)
  list(APPEND architectures gfx90a)
endif()
if(NOT architectures)
  return()
endif()

halo_add_suite(test_kernels_rtc INTERNAL SOURCES code.cpp rtc_test.cpp schedules.cpp LIBRARIES halo_test_lists)
foreach(architecture IN LISTS architectures)
  halo_add_test(kernels.rtc.${architecture} LABELS rtc COMMAND test_kernels_rtc "~[stress]"
                ENVIRONMENT TEST_ARCHITECTURE=${architecture})
  halo_add_test(kernels.rtc_stress.${architecture} LABELS stress COMMAND test_kernels_rtc "[stress]"
                ENVIRONMENT TEST_ARCHITECTURE=${architecture} TIMEOUT 1800)
endforeach()

if(HALO_HAVE_CUDA AND HALO_DYNAMIC_LINKER)
  halo_add_test(kernels.rtc.off_path LABELS rtc ENVIRONMENT TEST_ARCHITECTURE=sm_90
                COMMAND ${HALO_DYNAMIC_LINKER} --inhibit-cache $<TARGET_FILE:test_kernels_rtc> "local memory*")
endif()

halo_add_suite(test_kernels_gpu INTERNAL SOURCES gpu_test.cpp LIBRARIES halo_test_lists halo_test_gpu halo_test_oracle)
halo_add_gpu_test(kernels.run COMMAND test_kernels_gpu "~[stress]")
halo_add_gpu_test(kernels.run_stress LABELS stress COMMAND test_kernels_gpu "[stress]" TIMEOUT 1800)

halo_add_suite(test_kernels_sharing MPI SOURCES gpu_sharing_test.cpp LIBRARIES halo_test_gpu halo_test_oracle)
halo_add_gpu_test(kernels.sharing SIM_ONLY RANKS 3 COMMAND test_kernels_sharing)
halo_add_gpu_test(kernels.unlike SIM_ONLY VENDORS cuda RANKS 3 COMMAND test_kernels_sharing [unlike])
