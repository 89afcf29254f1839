# What halo's programs share. It is not installed.
add_library(halo_common STATIC cli.c cli_kinds.c output.c)
halo_strict(halo_common)
target_include_directories(halo_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(halo_common PUBLIC halo::halo m)
