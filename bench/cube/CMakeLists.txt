target_sources(halo_bench_parts PRIVATE arrays.c mode.c packed.c problem.c)

if(HALO_BUILD_TESTS)
  # Five ranks cut panels, and some get blocks of two.
  foreach(levels slowest fastest)
    halo_add_test(bench.cube.${levels} LABELS mpi RANKS 1 5
                  COMMAND halo-bench --mode cube --grid 11x11x3 --width 3 --fields 2 --levels ${levels} --verify-only)
  endforeach()
endif()
