# How tests are declared.

# Keeps test traffic on loopback and lets ranks outnumber cores. Each MPI ignores the variables of the others.
set(HALO_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=^openib,ofi,uct,usnic OMPI_MCA_osc=^ucx
  OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
  UCX_NET_DEVICES=lo FI_TCP_IFACE=lo OPENBLAS_NUM_THREADS=1)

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
