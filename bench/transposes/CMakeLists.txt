target_sources(halo_bench_parts PRIVATE datatypes.c mode.c packed.c problem.c)
if(HALO_HAVE_FFTW_MPI)
  target_sources(halo_bench_parts PRIVATE fftw.c)
  target_compile_definitions(halo_bench_parts PRIVATE BENCH_WITH_FFTW)
  target_link_libraries(halo_bench_parts PRIVATE halo_fftw_mpi)
endif()

if(HALO_BUILD_TESTS)
  foreach(order kept changed)
    halo_add_test(bench.transpose.${order} LABELS mpi RANKS 3
                  COMMAND halo-bench --mode transpose --grid 19x4x37 --type c128 --order ${order} --verify-only)
  endforeach()
endif()
