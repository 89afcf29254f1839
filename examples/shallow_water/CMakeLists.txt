if(NOT HALO_HAVE_FORTRAN OR NOT HALO_FORTRAN_DESCRIPTORS OR NOT HALO_FORTRAN_MPI_F08)
  return()
endif()

add_executable(shallow_water ../common/printing.f90 drawing.f90 flags.f90 scheme.f90 shallow_water.f90 world.f90)
halo_strict_fortran(shallow_water)
target_link_libraries(shallow_water PRIVATE halo::fortran halo_picture)
# A point must round alike wherever it falls in a loop.
target_compile_options(shallow_water PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU,LLVMFlang>:-ffp-contract=off>")

if(HALO_BUILD_TESTS)
  list(JOIN MPIEXEC_PREFLAGS "$<SEMICOLON>" launcher_flags)
  set(script "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:shallow_water> "-DLAUNCHER=${MPIEXEC_EXECUTABLE}"
             -DRANKS_FLAG=${MPIEXEC_NUMPROC_FLAG} "-DLAUNCHER_FLAGS=${launcher_flags}"
             -DPICTURES=${HALO_HAVE_PNG} -P)
  halo_add_test(fortran.shallow_water LABELS fortran COMMAND ${script} "${CMAKE_CURRENT_SOURCE_DIR}/same_bits.cmake")
  halo_add_test(fortran.shallow_water_stale LABELS fortran COMMAND ${script} "${CMAKE_CURRENT_SOURCE_DIR}/stale.cmake")
  halo_add_test(fortran.shallow_water_mistakes LABELS fortran
    COMMAND "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:shallow_water> -P "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cmake")
  halo_add_test(fortran.shallow_water_version LABELS fortran RANKS 2 COMMAND shallow_water --version)
  set_tests_properties(fortran.shallow_water_version.np2 PROPERTIES
                       PASS_REGULAR_EXPRESSION "shallow_water ${PROJECT_VERSION}\n")
endif()
