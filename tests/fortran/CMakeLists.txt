if(NOT HALO_HAVE_FORTRAN OR NOT HALO_FORTRAN_LINKS_MPI)
  return()
endif()

add_custom_target(fortran_tests)

# halo_add_fortran_test_program(<target> <library> <source>...)
function(halo_add_fortran_test_program target library)
  add_executable(${target} ${ARGN})
  add_dependencies(fortran_tests ${target})
  halo_strict_fortran(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_compile_definitions(${target} PRIVATE HALO_FORTRAN_MPI_F08=$<BOOL:${HALO_FORTRAN_MPI_F08}>)
  target_link_libraries(${target} PRIVATE ${library})
endfunction()

halo_add_fortran_test_program(fortran_views halo::fortran harness.F90 views.f90)
halo_add_test(fortran.views LABELS fortran RANKS 2 COMMAND fortran_views)
halo_add_fortran_test_program(fortran_views_plain halo_fortran_plain harness.F90 views.f90)
halo_add_test(fortran.views_without_descriptors LABELS fortran RANKS 2 COMMAND fortran_views_plain)

# add_kinds_test(<name> <library> <whether it has descriptors> <flag>...)
function(add_kinds_test name library descriptors)
  halo_add_fortran_test_program(fortran_${name} ${library} kinds.F90)
  target_compile_definitions(fortran_${name} PRIVATE DESCRIPTORS=$<BOOL:${descriptors}>)
  target_compile_options(fortran_${name} PRIVATE ${ARGN})
  halo_add_test(fortran.${name} LABELS fortran RANKS 2 COMMAND fortran_${name})
endfunction()

if(HALO_FORTRAN_MPI_F08 AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  add_kinds_test(kinds halo::fortran ${HALO_FORTRAN_DESCRIPTORS})
  add_kinds_test(wide_kinds halo::fortran ${HALO_FORTRAN_DESCRIPTORS} -fdefault-integer-8 -fdefault-real-8)
  add_kinds_test(wide_kinds_without_descriptors halo_fortran_plain OFF -fdefault-integer-8 -fdefault-real-8)
endif()

if(NOT HALO_FORTRAN_DESCRIPTORS)
  return()
endif()

# Where a compiler makes temporaries, and what it keeps in registers, depends on the optimisation.
foreach(level O0 O2)
  halo_add_fortran_test_program(fortran_${level} halo::fortran
    constants.f90 errors.f90 geometry.f90 harness.F90 main.f90 passing.f90 sections.f90)
  # Some arrays are passed unallocated on purpose.
  target_compile_options(fortran_${level} PRIVATE -${level} $<$<Fortran_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  halo_add_test(fortran.${level} LABELS fortran RANKS 1 2 4 COMMAND fortran_${level})
endforeach()

if(HALO_FORTRAN_MPI_F08)
  halo_add_fortran_test_program(fortran_own_names halo::fortran own_names.f90)
  halo_add_test(fortran.own_names LABELS fortran RANKS 3 COMMAND fortran_own_names)
endif()

if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  halo_add_fortran_test_program(fortran_directives halo::fortran directives.f90 harness.F90)
  target_compile_options(fortran_directives PRIVATE -fopenacc -fopenmp -foffload=disable)
  target_link_options(fortran_directives PRIVATE -fopenacc -fopenmp -foffload=disable)
  halo_add_test(fortran.directives LABELS fortran RANKS 2 COMMAND fortran_directives)
endif()

halo_add_fortran_test_program(fortran_stops halo::fortran stops.f90)
set(stops "${CMAKE_COMMAND}" -DPROGRAM=$<TARGET_FILE:fortran_stops>)
set(script -P "${CMAKE_CURRENT_SOURCE_DIR}/stops.cmake")
halo_add_test(fortran.stops_in_c LABELS fortran COMMAND ${stops} "-DMESSAGE=halo_grid_update: the grid" ${script})
halo_add_test(fortran.stops_in_fortran LABELS fortran
              COMMAND ${stops} -DARGUMENT=module "-DMESSAGE=halo_memory_alloc: .bytes. is negative" ${script})
halo_add_test(fortran.stops_after_the_log LABELS fortran
              COMMAND ${stops} -DARGUMENT=library "-DMESSAGE=halo error: [a-z_]*: axis 2 has 0 cells" ${script})

foreach(check twins temporaries)
  halo_add_test(fortran.${check} LABELS fortran
    COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/interface.py" ${check}
            "${PROJECT_SOURCE_DIR}/include/halo" "${CMAKE_Fortran_COMPILER}"
            "-I$<TARGET_PROPERTY:halo_fortran,Fortran_MODULE_DIRECTORY>")
endforeach()

if(HALO_GPU_VENDORS AND TARGET halo_test_gpu)
  halo_add_fortran_test_program(fortran_device "halo::fortran;halo_test_gpu" harness.F90 device.f90)
  halo_add_gpu_test(fortran.device SIM_ONLY LABELS fortran RANKS 2 COMMAND fortran_device)
  # On a real GPU it has the label gpu alone, so that nothing with the label fortran is ever skipped.
  halo_add_gpu_test(fortran.device VENDORS none RANKS 2 COMMAND fortran_device)
endif()

# A benchmark, and no test: see docs/performance.md.
halo_add_fortran_test_program(fortran_overhead halo::fortran harness.F90 overhead.f90 overhead_loop.c)
