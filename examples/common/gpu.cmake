# The programs' own access to a GPU. It needs no vendor's headers or libraries to build.
add_library(halo_program_gpu STATIC "${CMAKE_CURRENT_LIST_DIR}/gpu.c" "${CMAKE_CURRENT_LIST_DIR}/gpu_driver.c"
                                    "${CMAKE_CURRENT_LIST_DIR}/gpu_kernel.c")
target_include_directories(halo_program_gpu PUBLIC "${CMAKE_CURRENT_LIST_DIR}")
target_link_libraries(halo_program_gpu PRIVATE halo_dl)
halo_strict(halo_program_gpu)
