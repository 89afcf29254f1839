target_sources(halo_objects PRIVATE gpu.c gpu_cache.c gpu_layout.c gpu_shape.c gpu_source.c gpu_tables.c gpu_tile.c)

# The fixed text of the kernels becomes strings in the library. Editing one of the files runs this again.
set(strings "")
foreach(file gpu_format.h gpu_common.cuh gpu_shapes.cuh gpu_table.cuh gpu_tile.cuh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  get_filename_component(name ${file} NAME_WE)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND strings "static const char ${name}_text[] = {\n${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT gpu_text.inc CONTENT "${strings}")
target_include_directories(halo_objects PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
