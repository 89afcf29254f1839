# Each folder adds its sources to halo_objects, and what they must be linked with to halo_dependencies.
add_library(halo_dependencies INTERFACE)
target_link_libraries(halo_dependencies INTERFACE Threads::Threads ${HALO_HWLOC_LIBRARY} ${CMAKE_DL_LIBS} m)

add_library(halo_objects OBJECT)
halo_strict(halo_objects)
set_target_properties(halo_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(halo_objects PUBLIC "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(halo_objects SYSTEM PUBLIC "${HALO_HWLOC_INCLUDE_DIR}")
target_link_libraries(halo_objects PUBLIC MPI::MPI_C halo_dependencies)
# Sums must round at each step, as they do on a GPU.
target_compile_options(halo_objects PRIVATE -ffp-contract=off)

foreach(layer core plan device kernels comm transport runtime message)
  add_subdirectory(${layer})
endforeach()

add_library(halo $<TARGET_OBJECTS:halo_objects>)
add_library(halo::halo ALIAS halo)
set_target_properties(halo PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(halo PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                       "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_link_libraries(halo PUBLIC MPI::MPI_C PRIVATE halo_dependencies)
# Applications have functions of their own called halo_*: halo's calls to itself must not reach them.
target_link_options(halo PRIVATE LINKER:-Bsymbolic-functions)

if(HALO_BUILD_TESTS)
  add_library(halo_internal STATIC)
  target_link_libraries(halo_internal PUBLIC halo_objects)
endif()

add_subdirectory(fortran)

# Last, because each folder above declares its own optional parts.
get_property(parts GLOBAL PROPERTY HALO_SUMMARY)
list(PREPEND parts "compiler: ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
list(TRANSFORM parts APPEND "\\n")
string(REPLACE "\"" "'" parts "${parts}")
list(JOIN parts "" HALO_BUILD_FACTS)
configure_file("${PROJECT_SOURCE_DIR}/cmake/build_facts.h.in" generated/build_facts.h @ONLY)
target_include_directories(halo_objects PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_sources(halo_objects PRIVATE runtime/library.c)
