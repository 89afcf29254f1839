# The switches of the build, and the settings that all of halo's own targets share.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" HALO_IS_TOP_LEVEL)

option(HALO_BUILD_TESTS "Build the tests" ${HALO_IS_TOP_LEVEL})
option(HALO_BUILD_PROGRAMS "Build the examples, halo-bench and halo-info" ${HALO_IS_TOP_LEVEL})
option(HALO_INSTALL "Let `cmake --install` install halo" ${HALO_IS_TOP_LEVEL})
option(HALO_WERROR "Treat warnings in halo's own source as errors" OFF)
option(HALO_ASSERTIONS "Keep the library's assertions in a build type that drops them, as the tests do" OFF)
set(HALO_SANITIZE "" CACHE STRING "Sanitizers for C and C++, such as address,undefined or thread")
set(HALO_OPTIONAL AUTO CACHE STRING "What each HALO_WITH_* switch starts as in a new build folder (AUTO, ON or OFF)")

if(HALO_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build shared libraries" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

# Only when installing, because it leaves settings in the cache that a parent project would see.
if(HALO_INSTALL)
  include(GNUInstallDirs)
  if(NOT DEFINED CMAKE_INSTALL_RPATH)
    file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}" "$ORIGIN")
    set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)

if(HALO_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${HALO_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  add_link_options(-fsanitize=${HALO_SANITIZE})
endif()

# Declares HALO_WITH_<name>: AUTO uses the dependency if it is found, ON requires it, OFF never looks.
function(halo_optional name help)
  set(HALO_WITH_${name} ${HALO_OPTIONAL} CACHE STRING "${help} (AUTO, ON or OFF)")
  set_property(CACHE HALO_WITH_${name} PROPERTY STRINGS AUTO ON OFF)
  string(TOUPPER "${HALO_WITH_${name}}" value)
  if(NOT value MATCHES "^(AUTO|ON|OFF|YES|NO|TRUE|FALSE|1|0)$")
    message(FATAL_ERROR "HALO_WITH_${name} is \"${HALO_WITH_${name}}\", not AUTO, ON or OFF")
  endif()
endfunction()

# Sets HALO_HAVE_<name> from the switch and the variable named `found`. `missing` says what to install.
function(halo_resolve name found missing)
  if(HALO_WITH_${name} AND ${found})
    set(have ON)
    set(line "yes")
  elseif(NOT HALO_WITH_${name})
    set(have OFF)
    set(line "switched off")
  elseif(HALO_WITH_${name} MATCHES "^[Aa][Uu][Tt][Oo]$")
    set(have OFF)
    set(line "no: needs ${missing}")
  else()
    message(FATAL_ERROR "HALO_WITH_${name} is ${HALO_WITH_${name}}, but it needs ${missing}")
  endif()
  set(HALO_HAVE_${name} ${have} CACHE INTERNAL "")
  set_property(GLOBAL APPEND PROPERTY HALO_SUMMARY "${name}: ${line}")
endfunction()

function(halo_print_summary)
  get_property(parts GLOBAL PROPERTY HALO_SUMMARY)
  message(STATUS "halo ${PROJECT_VERSION}, with MPI from ${MPI_C_COMPILER}")
  foreach(part IN LISTS parts)
    message(STATUS "  HALO_WITH_${part}")
  endforeach()
endfunction()

# Strict warnings, for the library and the programs.
function(halo_strict target)
  set(flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla -Wformat=2)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>"
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    "$<$<COMPILE_LANG_AND_ID:C,Clang,IntelLLVM>:-Wno-enum-float-conversion>" # C's constants are enumerators
    "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${HALO_WERROR}>>:-Werror>")
  target_compile_definitions(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>")
endfunction()
