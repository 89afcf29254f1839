halo_optional(PETSC "Compare with PETSc in halo-bench")
if(HALO_WITH_PETSC)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_search_module(HALO_PETSC QUIET IMPORTED_TARGET PETSc>=3.15 petsc>=3.15)
  endif()
  if(HALO_PETSC_FOUND)
    # PETSc's header refuses an MPI other than its own.
    include(CheckCSourceCompiles)
    set(CMAKE_REQUIRED_LIBRARIES PkgConfig::HALO_PETSC MPI::MPI_C)
    check_c_source_compiles([[
      #include <petscsys.h>
      #if !defined(PETSC_USE_REAL_DOUBLE) || defined(PETSC_USE_COMPLEX) || defined(PETSC_HAVE_MPIUNI)
      #error
      #endif
      int main(void) { return PetscInitializeNoArguments(); }]] HALO_PETSC_WORKS)
    unset(CMAKE_REQUIRED_LIBRARIES)
  endif()
endif()
halo_resolve(PETSC HALO_PETSC_WORKS "PETSc 3.15 or later, with real doubles and this MPI (libpetsc-real-dev)")

add_library(halo_bench_parts STATIC
  elements.c job.c petsc_session.c plans.c race.c settings.c text.c
  gpu/arrays.c gpu/fused.c gpu/limit.c gpu/mode.c
  grid/arrays.c grid/copies.c grid/datatypes.c grid/layout.c grid/modes.c grid/packed.c grid/problem.c
  grid/walks.c grid/window.c
  growth/inputs.c growth/mode.c
  lists/brief.c lists/gather.c lists/modes.c lists/problem.c
  pingpong/mode.c pingpong/problem.c
  step/mode.c step/stencil.c
  updates/arrays.c updates/mode.c
  report/chart.c report/data.c report/report.c report/table.c)
set_source_files_properties(step/stencil.c PROPERTIES COMPILE_OPTIONS -O3)
halo_strict(halo_bench_parts)
target_include_directories(halo_bench_parts PUBLIC .)
target_link_libraries(halo_bench_parts PUBLIC halo_common PRIVATE halo_program_gpu)
if(HALO_HAVE_PETSC)
  target_sources(halo_bench_parts PRIVATE grid/petsc.c lists/vecscatter.c)
  target_compile_definitions(halo_bench_parts PRIVATE BENCH_WITH_PETSC)
  target_link_libraries(halo_bench_parts PRIVATE PkgConfig::HALO_PETSC)
endif()

halo_add_program(halo-bench main.c)
target_link_libraries(halo-bench PRIVATE halo_bench_parts)
add_subdirectory(transposes)
add_subdirectory(sums)
add_subdirectory(cube)

if(HALO_BUILD_TESTS)
  add_subdirectory(tests)
endif()
