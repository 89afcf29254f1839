# The examples' pictures. Without libpng, picture_require() refuses them.
halo_optional(PNG "Let the examples draw their pictures")
if(HALO_WITH_PNG)
  find_package(PNG 1.6 QUIET)
endif()
halo_resolve(PNG PNG_FOUND "libpng 1.6 (libpng-dev)")

add_library(halo_picture STATIC picture.c)
halo_strict(halo_picture)
target_link_libraries(halo_picture PUBLIC halo_common)
if(HALO_HAVE_PNG)
  target_compile_definitions(halo_picture PUBLIC PICTURE_WITH_PNG)
  target_link_libraries(halo_picture PRIVATE PNG::PNG)
endif()
