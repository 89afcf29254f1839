# Finds a Fortran compiler, and what it can do. Sets HALO_HAVE_FORTRAN and, with it:
#   HALO_FORTRAN_DESCRIPTORS  arrays reach C by descriptor, in place; if not, the module takes views of a c_ptr
#   HALO_FORTRAN_LINKS_MPI    this compiler can call MPI
#   HALO_FORTRAN_MPI_F08      and can read MPI's module mpi_f08
halo_optional(FORTRAN "Build the module halo_f08")

# A parent project must enable Fortran itself, in a folder above all that link halo::fortran.
if(HALO_WITH_FORTRAN AND HALO_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
halo_resolve(FORTRAN CMAKE_Fortran_COMPILER_LOADED "a Fortran compiler, enabled by the top-level project")
if(NOT HALO_HAVE_FORTRAN)
  return()
endif()

find_package(MPI QUIET COMPONENTS C Fortran)
# MPICH's Fortran library calls its own ABI, which would put a second MPI in the process.
if(HALO_BUILT_WITH_MPI_ABI AND NOT MPI_Fortran_LIBRARIES MATCHES "libmpi_abi")
  set(MPI_Fortran_FOUND FALSE)
endif()
foreach(fact "LINKS_MPI;MPI_Fortran_FOUND" "MPI_F08;MPI_Fortran_HAVE_F08_MODULE")
  list(POP_FRONT fact name variable)
  set(HALO_FORTRAN_${name} OFF CACHE INTERNAL "")
  if(MPI_Fortran_FOUND AND ${variable})
    set(HALO_FORTRAN_${name} ON CACHE INTERNAL "")
  endif()
endforeach()

# Descriptors differ between Fortran compilers, so the header must be this one's, not the C compiler's.
function(halo_find_fortran_binding)
  execute_process(COMMAND "${CMAKE_Fortran_COMPILER}" -print-file-name=include
                  OUTPUT_VARIABLE own OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  file(REAL_PATH "${CMAKE_Fortran_COMPILER}" compiler)
  cmake_path(GET compiler PARENT_PATH bin)
  find_file(HALO_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
            HINTS "${bin}/../include/flang" "${own}" "${bin}/../include" "${bin}/../opt/compiler/include"
                  "${bin}/../../compiler/include"
            DOC "The Fortran compiler's own ISO_Fortran_binding.h")
  set(header ISO_Fortran_binding.h)
  if(HALO_FORTRAN_BINDING_HEADER)
    set(header "${HALO_FORTRAN_BINDING_HEADER}")
  endif()
  file(CONFIGURE OUTPUT "${HALO_FORTRAN_BINDING_DIR}/halo_fortran_binding.h" CONTENT "#include \"${header}\"\n")
endfunction()

# Sets `verdict` to what is wrong with the compiler's descriptors, or to nothing.
function(halo_probe_fortran_descriptors verdict)
  set(folder "${PROJECT_SOURCE_DIR}/src/fortran/probe")
  set(build "${PROJECT_BINARY_DIR}/fortran_probe")
  set(program "${build}/probe")
  file(MAKE_DIRECTORY "${build}")
  try_compile(HALO_FORTRAN_PROBE_BUILT "${build}" SOURCES "${folder}/probe.f90" "${folder}/arrives.c"
              CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${HALO_FORTRAN_BINDING_DIR}" COPY_FILE "${program}")
  set(${verdict} "" PARENT_SCOPE)
  if(NOT HALO_FORTRAN_PROBE_BUILT)
    set(${verdict} "it cannot build src/fortran/probe, which needs Fortran 2018's descriptors" PARENT_SCOPE)
  elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "halo: cross-compiling, so src/fortran/probe was built but not run")
  else()
    execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${program}" RESULT_VARIABLE code OUTPUT_QUIET ERROR_QUIET)
    if(NOT code EQUAL 0)
      set(${verdict} "it copies or misdescribes sections (src/fortran/probe gave ${code})" PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(HALO_FORTRAN_BINDING_DIR "${PROJECT_BINARY_DIR}/fortran_binding")
halo_find_fortran_binding()
if(NOT DEFINED HALO_FORTRAN_DESCRIPTORS)
  halo_probe_fortran_descriptors(verdict)
  string(COMPARE EQUAL "${verdict}" "" works)
  option(HALO_FORTRAN_DESCRIPTORS "Pass Fortran arrays by descriptor; probed unless given" ${works})
  if(NOT works)
    message(WARNING "halo_f08 cannot take arrays from ${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION}: "
                    "${verdict}. It will take views made by halo_view_dense from a c_ptr; see docs/fortran.md.")
  endif()
endif()
if(HALO_FORTRAN_DESCRIPTORS)
  set_property(GLOBAL APPEND PROPERTY HALO_SUMMARY "FORTRAN, arrays: by descriptor")
else()
  set_property(GLOBAL APPEND PROPERTY HALO_SUMMARY "FORTRAN, arrays: only as views of a c_ptr")
endif()

# Warnings for Fortran sources, and a folder of its own for the target's modules.
function(halo_strict_fortran target)
  set(gnu "$<COMPILE_LANG_AND_ID:Fortran,GNU>")
  target_compile_options(${target} PRIVATE "$<${gnu}:-Wall;-Wextra;-Wno-compare-reals;-fimplicit-none>"
                                           "$<$<AND:${gnu},$<BOOL:${HALO_WERROR}>>:-Werror>")
  set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${target}.modules")
endfunction()
