# The programs' own access to a GPU. It needs no vendor's headers or libraries to build.
add_library(halo_program_gpu STATIC "${CMAKE_CURRENT_LIST_DIR}/gpu.c" "${CMAKE_CURRENT_LIST_DIR}/gpu_driver.c"
                                    "${CMAKE_CURRENT_LIST_DIR}/gpu_kernel.c")
target_include_directories(halo_program_gpu PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
target_link_libraries(halo_program_gpu PRIVATE ${CMAKE_DL_LIBS})
halo_strict(halo_program_gpu)

# The loader falls back on the toolkits that the build found.
foreach(vendor CUDA HIP)
  if(HALO_${vendor}_LIBRARY_DIR_FILE)
    get_filename_component(folder "${HALO_${vendor}_LIBRARY_DIR_FILE}" DIRECTORY)
    target_compile_definitions(halo_program_gpu PRIVATE GPU_${vendor}_FOLDER="${folder}")
  endif()
endforeach()
