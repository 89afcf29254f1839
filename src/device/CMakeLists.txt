# The adapters need only the vendors' headers: their libraries are loaded when a program runs.
target_sources(halo_objects PRIVATE adapter.c device.c loader.c range.c)

# Sets `variable` to the number that `header` defines as `macro`, or to 0.
function(halo_read_macro variable header macro)
  set(line "")
  if(EXISTS "${header}")
    file(STRINGS "${header}" line REGEX "^#define ${macro} +[0-9]+" LIMIT_COUNT 1)
  endif()
  string(REGEX MATCH "[0-9]+$" number "${line}")
  math(EXPR number "0${number}")
  set(${variable} ${number} PARENT_SCOPE)
endfunction()

# Sets `variable` to the folder of `library`, which is tried when the system's search does not find it.
function(halo_library_folder variable library include)
  find_library(${variable}_FILE ${library} HINTS "${include}/../lib64" "${include}/../lib")
  mark_as_advanced(${variable}_FILE)
  set(folder "${include}/../lib")
  if(${variable}_FILE)
    get_filename_component(folder "${${variable}_FILE}" DIRECTORY)
  endif()
  set(${variable} "${folder}" PARENT_SCOPE)
endfunction()

halo_optional(CUDA "Exchange arrays on NVIDIA GPUs")
if(HALO_WITH_CUDA)
  find_program(HALO_NVCC nvcc)
  get_filename_component(nvcc_folder "${HALO_NVCC}" DIRECTORY)
  find_path(HALO_CUDA_INCLUDE_DIR nvrtc.h
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH "${nvcc_folder}/.."
    PATHS /usr/local/cuda /opt/cuda
    PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
  halo_read_macro(cuda_version "${HALO_CUDA_INCLUDE_DIR}/cuda.h" CUDA_VERSION)
  if(cuda_version GREATER_EQUAL 11020)
    set(cuda_found ON)
  endif()
endif()
halo_resolve(CUDA cuda_found "cuda.h and nvrtc.h of CUDA 11.2 or later (set CUDAToolkit_ROOT)")

if(HALO_HAVE_CUDA)
  math(EXPR nvrtc_version "${cuda_version} / 1000")
  math(EXPR cuda_minor "${cuda_version} % 1000 / 10")
  set(builtins libnvrtc-builtins.so.${nvrtc_version}.${cuda_minor})
  if(nvrtc_version EQUAL 11)
    set(nvrtc_version 11.2)
  endif()
  set(HALO_NVRTC_VERSION ${nvrtc_version} CACHE INTERNAL "")
  halo_library_folder(HALO_CUDA_LIBRARY_DIR nvrtc "${HALO_CUDA_INCLUDE_DIR}")
  target_sources(halo_objects PRIVATE cuda.c nvrtc.c)
  target_include_directories(halo_objects SYSTEM PRIVATE "${HALO_CUDA_INCLUDE_DIR}")
  target_compile_definitions(halo_objects PRIVATE HALO_HAVE_CUDA HALO_NVRTC_SONAME="libnvrtc.so.${nvrtc_version}"
                                                  HALO_NVRTC_BUILTINS="${builtins}"
                                                  HALO_CUDA_LIBRARY_DIR="${HALO_CUDA_LIBRARY_DIR}")
  if(EXISTS "${HALO_CUDA_INCLUDE_DIR}/nvtx3/nvToolsExt.h")
    target_compile_definitions(halo_objects PRIVATE HALO_HAVE_NVTX)
  endif()
endif()

halo_optional(HIP "Exchange arrays on AMD GPUs")
if(HALO_WITH_HIP)
  find_path(HALO_HIP_INCLUDE_DIR hip/hiprtc.h HINTS ${ROCM_PATH} ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm
            PATH_SUFFIXES include)
  halo_read_macro(hip_major "${HALO_HIP_INCLUDE_DIR}/hip/hip_version.h" HIP_VERSION_MAJOR)
  halo_read_macro(hip_minor "${HALO_HIP_INCLUDE_DIR}/hip/hip_version.h" HIP_VERSION_MINOR)
  if("${hip_major}.${hip_minor}" VERSION_GREATER_EQUAL 5.2)
    set(hip_found ON)
  endif()
endif()
halo_resolve(HIP hip_found "the HIP headers of ROCm 5.2 or later (libamdhip64-dev, or set ROCM_PATH)")

if(HALO_HAVE_HIP)
  set(HALO_HIP_VERSION ${hip_major} CACHE INTERNAL "")
  halo_library_folder(HALO_HIP_LIBRARY_DIR amdhip64 "${HALO_HIP_INCLUDE_DIR}")
  target_sources(halo_objects PRIVATE hip.c hiprtc.c)
  target_include_directories(halo_objects SYSTEM PRIVATE "${HALO_HIP_INCLUDE_DIR}")
  target_compile_definitions(halo_objects PRIVATE HALO_HAVE_HIP __HIP_PLATFORM_AMD__
                                                  HALO_HIP_LIBRARY_DIR="${HALO_HIP_LIBRARY_DIR}")
endif()
