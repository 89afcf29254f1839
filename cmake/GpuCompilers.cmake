# nvcc and hipcc, for the examples' own kernels; the library needs neither. CMake's CUDA and HIP languages are not
# used, because one source goes through both compilers and Debian's HIP has no CMake language support.
#
# HALO_GPU_COMPILERS lists the vendors, cuda and hip, whose compiler works.

halo_optional(NVCC "Build the examples' CUDA kernels with nvcc")
halo_optional(HIPCC "Build the examples' HIP kernels with hipcc")
set(HALO_NVCC_FLAGS "" CACHE STRING "Flags for nvcc, such as -arch=sm_90")
set(HALO_HIPCC_FLAGS "--offload-arch=gfx90a" CACHE STRING "Flags for hipcc, which name the GPUs to build for")

# Accepts HALO_COMPILE_<vendor> if it preprocesses an empty file, where nvcc refuses a host compiler that is too new.
macro(halo_probe_gpu_compiler vendor)
  if(NOT HALO_PROBED_${vendor} STREQUAL "${HALO_COMPILE_${vendor}}")
    file(TOUCH "${PROJECT_BINARY_DIR}/CMakeFiles/halo_probe.cu")
    execute_process(COMMAND ${HALO_COMPILE_${vendor}} -E "${PROJECT_BINARY_DIR}/CMakeFiles/halo_probe.cu"
                    RESULT_VARIABLE result OUTPUT_QUIET ERROR_QUIET)
    if(result EQUAL 0)
      set(HALO_PROBED_${vendor} "${HALO_COMPILE_${vendor}}" CACHE INTERNAL "")
    endif()
  endif()
  string(COMPARE EQUAL "${HALO_PROBED_${vendor}}" "${HALO_COMPILE_${vendor}}" ${vendor}_works)
  if(${vendor}_works)
    list(APPEND HALO_GPU_COMPILERS ${vendor})
  endif()
endmacro()

if(HALO_WITH_NVCC AND HALO_HAVE_CUDA)
  find_package(CUDAToolkit QUIET)
  if(TARGET CUDA::cudart_static AND CUDAToolkit_NVCC_EXECUTABLE)
    separate_arguments(flags UNIX_COMMAND "${HALO_NVCC_FLAGS}")
    set(HALO_COMPILE_cuda "${CUDAToolkit_NVCC_EXECUTABLE}" --fmad=false -Xcompiler=-fPIC ${flags})
    set(HALO_RUNTIME_cuda CUDA::cudart_static stdc++)
    halo_probe_gpu_compiler(cuda)
  endif()
endif()
halo_resolve(NVCC cuda_works "HALO_WITH_CUDA, and an nvcc that accepts the host compiler")

if(HALO_WITH_HIPCC AND HALO_HAVE_HIP)
  find_program(HALO_HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
  find_library(HALO_HIP_RUNTIME amdhip64 HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
  if(HALO_HIPCC AND HALO_HIP_RUNTIME)
    separate_arguments(flags UNIX_COMMAND "${HALO_HIPCC_FLAGS}")
    # Without HIP_PLATFORM, hipcc hands over to nvcc wherever it finds one.
    set(HALO_COMPILE_hip "${CMAKE_COMMAND}" -E env HIP_PLATFORM=amd "${HALO_HIPCC}" -ffp-contract=off -fPIC ${flags})
    set(HALO_RUNTIME_hip "${HALO_HIP_RUNTIME}" stdc++)
    halo_probe_gpu_compiler(hip)
  endif()
endif()
halo_resolve(HIPCC hip_works "HALO_WITH_HIP, hipcc and ROCm's device libraries")

# halo_gpu_source(<target> <vendor> <file.cu>): compiles the file with the target's include folders, and links it in.
function(halo_gpu_source target vendor source)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.${source}.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND ${HALO_COMPILE_${vendor}} -O2 "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>"
            -MD -MF "${object}.d" -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}"
    DEPENDS "${source}" DEPFILE "${object}.d" COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${object}")
  target_link_libraries(${target} PRIVATE ${HALO_RUNTIME_${vendor}})
endfunction()
