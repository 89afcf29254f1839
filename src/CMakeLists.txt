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
# GCC 12 may rewrite a loop's address as an offset from NULL, then take the function for one that stores nothing.
target_compile_options(halo_objects PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-delete-null-pointer-checks>)
if(HALO_ASSERTIONS)
  target_compile_options(halo_objects PUBLIC -UNDEBUG)
endif()

foreach(layer core plan device kernels comm transport runtime message)
  add_subdirectory(${layer})
endforeach()

# Applications have functions of their own called halo_*, so only the public names may leave the library, and
# halo's calls to itself must not reach the application.
if(BUILD_SHARED_LIBS)
  add_library(halo SHARED $<TARGET_OBJECTS:halo_objects>)
  target_link_options(halo PRIVATE LINKER:-Bsymbolic-functions
                                   "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
elseif(CMAKE_OBJCOPY)
  # objcopy cannot hide a name in the compiler's intermediate code.
  set_target_properties(halo_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_options(halo_objects PRIVATE "$<$<C_COMPILER_ID:GNU,Clang,IntelLLVM>:-fno-lto>")
  add_custom_command(OUTPUT halo.o
    COMMAND "${CMAKE_LINKER}" -r $<TARGET_OBJECTS:halo_objects> -o halo.o
    COMMAND "${CMAKE_OBJCOPY}" --localize-hidden halo.o
    DEPENDS halo_objects $<TARGET_OBJECTS:halo_objects> COMMENT "Hiding halo's internal names"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(halo STATIC "${CMAKE_CURRENT_BINARY_DIR}/halo.o")
else()
  add_library(halo STATIC $<TARGET_OBJECTS:halo_objects>)
endif()
add_library(halo::halo ALIAS halo)
set_target_properties(halo PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE C)
target_include_directories(halo PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                       "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_link_libraries(halo PUBLIC MPI::MPI_C PRIVATE halo_dependencies)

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
target_sources(halo_objects PRIVATE runtime/api/library.c)
