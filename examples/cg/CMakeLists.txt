halo_add_program(halo-cg cg.c)

if(HALO_BUILD_TESTS)
  # The error is against the exact solution. Two by two points leave one of five ranks with no row.
  halo_add_test(cg.poisson LABELS mpi RANKS 1 3 COMMAND halo-cg --size 31)
  halo_add_test(cg.empty_rank LABELS mpi RANKS 5 COMMAND halo-cg --size 2)
  set_tests_properties(cg.poisson.np1 cg.poisson.np3 cg.empty_rank.np5 PROPERTIES
    PASS_REGULAR_EXPRESSION "unknowns: [1-9][0-9]? iterations, relative error ([0-9].[0-9]e-1[0-9]|0.0e.00)")
endif()
