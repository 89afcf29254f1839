# What tests need, and how they are declared.

# Older CMakes would first try python3.10 and the like, which may be stubs of a version manager.
set(Python3_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
find_package(Catch2 QUIET)
foreach(package Catch2 Python3)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "${package} was not found. The tests need Catch2 2 or 3, and Python 3.9 or later; "
                        "-DHALO_BUILD_TESTS=OFF builds halo without them.")
  endif()
endforeach()

# Under its --inhibit-cache, a toolkit's libraries are found only where the build saw them.
find_program(HALO_DYNAMIC_LINKER ld.so)
mark_as_advanced(HALO_DYNAMIC_LINKER)

set(halo_environment_file "${PROJECT_SOURCE_DIR}/tests/environment.txt")
execute_process(COMMAND "${MPIEXEC_EXECUTABLE}" --version OUTPUT_VARIABLE launcher ERROR_QUIET TIMEOUT 20)
file(STRINGS "${halo_environment_file}" HALO_TEST_ENVIRONMENT)
if(launcher MATCHES "\\(Open(RTE| MPI)\\) [1-4]\\.")
  list(TRANSFORM HALO_TEST_ENVIRONMENT REPLACE "^orte: " "")
endif()
list(FILTER HALO_TEST_ENVIRONMENT INCLUDE REGEX "^[A-Z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${halo_environment_file}")

# MPI and its launcher leak, mostly from plug-ins that are unloaded before the report could name them, so leaks are
# sought only in tests that run without it. The simulator's shim is preloaded, and so comes before the sanitizer.
set(HALO_SANITIZER_OPTIONS allocator_may_return_null=1:verify_asan_link_order=0)
# MPI_Init has hwloc's plug-in look up the names of PCI devices, in a table that it grows one entry at a time. A
# sanitizer's realloc always copies, so that would cost each process over a second. hwloc finds the devices without it.
set(HALO_SANITIZER_ENVIRONMENT UBSAN_OPTIONS=print_stacktrace=1 HWLOC_PLUGINS_BLACKLIST=hwloc_pci)

# halo_add_test(<name> LABELS <label>... COMMAND <target or program> <argument>...
#               [RANKS <count>...] [ENVIRONMENT <key=value>...] [TIMEOUT <seconds>])
# With RANKS it adds <name>.np<count> for each count, under mpiexec. Exit code 77 means skipped.
function(halo_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "LABELS;COMMAND;RANKS;ENVIRONMENT")
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  if(HALO_SANITIZE)
    set(leaks 0)
    if("unit" IN_LIST arg_LABELS AND NOT arg_RANKS)
      set(leaks 1)
    endif()
    list(PREPEND arg_ENVIRONMENT ASAN_OPTIONS=${HALO_SANITIZER_OPTIONS}:detect_leaks=${leaks}
                                 ${HALO_SANITIZER_ENVIRONMENT})
  endif()
  if(arg_RANKS)
    foreach(ranks IN LISTS arg_RANKS)
      add_test(NAME ${name}.np${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
               ${MPIEXEC_PREFLAGS} ${program} ${arg_COMMAND})
      list(APPEND tests ${name}.np${ranks})
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${program} ${arg_COMMAND})
    set(tests ${name})
  endif()
  set_tests_properties(${tests} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77
                       ENVIRONMENT "${HALO_TEST_ENVIRONMENT};${arg_ENVIRONMENT}")
endfunction()

# halo_add_suite(<target> [MPI] [INTERNAL] SOURCES <file>... [LIBRARIES <library>...])
# A Catch2 program. MPI gives it a main() that initialises MPI. INTERNAL links the library's objects and shows it
# the headers of src; otherwise it sees what users see.
function(halo_add_suite target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MPI;INTERNAL" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES}
    $<IF:$<BOOL:${arg_MPI}>,halo_test_main_mpi,halo_test_main>
    $<IF:$<BOOL:${arg_INTERNAL}>,halo_internal,halo::halo>)
endfunction()

include("${PROJECT_SOURCE_DIR}/tests/sim/Testing.cmake")
