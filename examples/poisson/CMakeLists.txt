if(NOT HALO_HAVE_FFTW)
  return()
endif()

halo_add_program(halo-poisson main.c pencils.c)
target_link_libraries(halo-poisson PRIVATE halo_fftw)
if(HALO_HAVE_FFTW_MPI)
  target_sources(halo-poisson PRIVATE slabs.c)
  target_compile_definitions(halo-poisson PRIVATE POISSON_WITH_FFTW_MPI)
  target_link_libraries(halo-poisson PRIVATE halo_fftw_mpi)
endif()

if(HALO_BUILD_TESTS)
  # The program fails if a solver misses the exact solution. Three cells leave some of six ranks with no pencil.
  halo_add_test(poisson.pencils LABELS mpi RANKS 1 4 COMMAND halo-poisson --cells 14x9x11 --repeat 1)
  halo_add_test(poisson.empty_ranks LABELS mpi RANKS 6 COMMAND halo-poisson --cells 3x5x4 --rows 6 --repeat 1)
endif()
