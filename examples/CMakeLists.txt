add_subdirectory(common)
add_subdirectory(heat)
add_subdirectory(cannon)
include(common/gpu.cmake)
