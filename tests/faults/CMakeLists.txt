# halo's own objects, with their calls to the C library and to MPI passing through inject.cpp.
add_library(halo_faulty SHARED inject.cpp $<TARGET_OBJECTS:halo_objects>)
target_include_directories(halo_faulty PUBLIC "${PROJECT_SOURCE_DIR}/tests" PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(halo_faulty PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(halo_faulty PUBLIC MPI::MPI_C PRIVATE halo_dependencies)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS inject.cpp)
file(READ inject.cpp source)
string(REGEX MATCHALL "\nWRAP[A-Z_]*\\([A-Za-z0-9_]+" wrapped "${source}")
list(TRANSFORM wrapped REPLACE ".*\\(" "LINKER:--wrap=")
target_link_options(halo_faulty PRIVATE ${wrapped})

add_executable(test_faults faults_test.cpp rare_test.cpp sweep.cpp)
target_sources(test_faults PRIVATE updates_test.cpp)
target_link_libraries(test_faults PRIVATE halo_test_contract halo_test_main_mpi halo_faulty)
add_executable(test_death death.cpp)
target_link_libraries(test_death PRIVATE halo_test_oracle halo::halo)
set_target_properties(test_faults test_death PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")

# halo_add_faults(<name> <label> <filter> <key=value>...)
function(halo_add_faults name label filter)
  halo_add_test(faults.${name} LABELS ${label} COMMAND test_faults ${filter} RANKS 3 TIMEOUT 1800
                ENVIRONMENT TEST_THREAD_MULTIPLE=1 ${ARGN})
endfunction()

halo_add_faults(auto mpi ~[random]~[limit]~[tune]~[threaded])
halo_add_faults(mpi mpi [threaded] HALO_TRANSPORT=mpi)

# halo_add_death(<name> <key=value>...)
function(halo_add_death name)
  string(JOIN "|" death ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:test_death>)
  halo_add_test(faults.death.${name} LABELS mpi ENVIRONMENT ${ARGN}
                COMMAND ${CMAKE_COMMAND} -DCOMMAND=${death} "-DVERDICT=${CMAKE_CURRENT_BINARY_DIR}/death.${name}"
                        -P "${CMAKE_CURRENT_SOURCE_DIR}/death.cmake")
endfunction()

set(transports mpi shm)
foreach(transport IN LISTS transports)
  halo_add_death(${transport} HALO_TRANSPORT=${transport})
endforeach()

list(APPEND transports auto)
if(HALO_HAVE_UCX)
  list(APPEND transports ucx)
  halo_add_death(ucx HALO_TRANSPORT=ucx UCX_TLS=sm,self)
  halo_add_death(ucx_apart HALO_TRANSPORT=ucx UCX_TLS=tcp,self TEST_APART=1)
  halo_add_faults(ucx mpi [rare] HALO_TRANSPORT=ucx UCX_TLS=sm,self)
endif()
foreach(transport IN LISTS transports)
  halo_add_faults(all.${transport} stress ~[random]~[limit]~[exchange] HALO_TRANSPORT=${transport} UCX_TLS=sm,self TEST_VICTIM=0)
endforeach()
halo_add_faults(random stress [random] TEST_CASES=10 TEST_VICTIM=2)
halo_add_test(faults.limit LABELS stress COMMAND test_faults [limit] RANKS 1)
