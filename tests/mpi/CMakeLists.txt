# What halo may and may not assume of MPI and hwloc. The target test_mpi builds all of it.
add_custom_target(test_mpi)

# halo_add_mpi_program(<name> <ranks> <more for halo_add_test>...), which may begin with the program's arguments.
function(halo_add_mpi_program name ranks)
  add_executable(test_mpi_${name} ${name}.c line.c)
  halo_strict(test_mpi_${name})
  target_link_libraries(test_mpi_${name} PRIVATE halo::halo)
  set_target_properties(test_mpi_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  add_dependencies(test_mpi test_mpi_${name})
  halo_add_test(mpi.${name} COMMAND test_mpi_${name} ${ARGN} LABELS mpi RANKS ${ranks})
endfunction()

halo_add_mpi_program(hints 3)
halo_add_mpi_program(topology 3)
target_include_directories(test_mpi_topology SYSTEM PRIVATE "${HALO_HWLOC_INCLUDE_DIR}")
target_link_libraries(test_mpi_topology PRIVATE ${HALO_HWLOC_LIBRARY} ${CMAKE_DL_LIBS})

cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
set(CMAKE_REQUIRED_QUIET ON)
check_symbol_exists(MPI_Session_init mpi.h HALO_MPI_HAS_SESSIONS)
check_symbol_exists(MPI_Type_vector_c mpi.h HALO_MPI_HAS_LARGE_COUNTS)
cmake_pop_check_state()
if(HALO_MPI_HAS_SESSIONS)
  halo_add_mpi_program(sessions 3 "${CMAKE_CURRENT_BINARY_DIR}/trace")
  if(TARGET halo_fortran)
    target_sources(test_mpi_sessions PRIVATE sessions_fortran.f90)
    target_compile_definitions(test_mpi_sessions PRIVATE WITH_FORTRAN)
    target_link_libraries(test_mpi_sessions PRIVATE halo::fortran)
    set_target_properties(test_mpi_sessions PROPERTIES LINKER_LANGUAGE C)
  endif()
endif()
if(HALO_MPI_HAS_LARGE_COUNTS)
  halo_add_mpi_program(large_count 2)
endif()

if(HALO_BUILT_WITH_OPEN_MPI)
  set(monitored OMPI_MCA_pml=ob1,monitoring OMPI_MCA_pml_monitoring_enable=1 OMPI_MCA_pml_monitoring_enable_output=3)
  set(report "OMPI_MCA_pml_monitoring_filename=${CMAKE_CURRENT_BINARY_DIR}/traffic")
  halo_add_mpi_program(traffic 8 ENVIRONMENT ${monitored} ${report}8)
  halo_add_test(mpi.traffic LABELS stress COMMAND test_mpi_traffic RANKS 64 ENVIRONMENT ${monitored} ${report}64)
endif()

file(CONFIGURE OUTPUT old_hwloc/hwloc.h CONTENT "#define HWLOC_API_VERSION 0x00020000\n")
halo_add_test(mpi.old_hwloc LABELS unit
              COMMAND ${CMAKE_COMMAND} -S "${PROJECT_SOURCE_DIR}" -B old_hwloc/build -G "${CMAKE_GENERATOR}"
                      "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}" "-DMPI_C_COMPILER=${MPI_C_COMPILER}"
                      "-DHALO_HWLOC_INCLUDE_DIR=${CMAKE_CURRENT_BINARY_DIR}/old_hwloc")
set_tests_properties(mpi.old_hwloc PROPERTIES PASS_REGULAR_EXPRESSION "halo needs hwloc 2.1")
