# The extension module of halo4py, with a halo of its own inside. pip runs this: see pyproject.toml.
cmake_minimum_required(VERSION 3.20)
project(halo4py LANGUAGES C)

set(HALO_WITH_FORTRAN OFF CACHE STRING "")
add_subdirectory(.. halo)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
file(GLOB sources CONFIGURE_DEPENDS core/*)
add_custom_command(OUTPUT _core.c DEPENDS ${sources} VERBATIM
  COMMAND Python::Interpreter -m cython --module-name halo4py._core -o _core.c
          "${CMAKE_CURRENT_SOURCE_DIR}/core/core.pyx")
Python_add_library(_core MODULE WITH_SOABI "${CMAKE_CURRENT_BINARY_DIR}/_core.c")
target_include_directories(_core PRIVATE core "${CMAKE_CURRENT_BINARY_DIR}/halo/include")
target_compile_options(_core PRIVATE -O2) # the generated code gains nothing from more, and takes long to compile
target_compile_options(_core PRIVATE -Werror=incompatible-pointer-types) # as it is from GCC 14 on
target_link_libraries(_core PRIVATE halo_objects)
# The process may hold another halo, as part of a model in C or Fortran.
target_link_options(_core PRIVATE LINKER:-Bsymbolic)
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# Python must know this before it loads the module, and with it a second MPI.
set(family "")
if(HALO_BUILT_WITH_MPI_ABI)
  set(family "MPI's standard ABI")
elseif(HALO_BUILT_WITH_OPEN_MPI)
  set(family "Open MPI")
elseif(HALO_BUILT_WITH_MPICH)
  set(family "MPICH")
endif()
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/mpi_family.txt" "${family}")

install(TARGETS _core DESTINATION halo4py)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/mpi_family.txt" DESTINATION halo4py)
