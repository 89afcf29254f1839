halo_add_fortran_test_program(message_fortran_plain halo_fortran_plain views.f90)
halo_add_test(message.fortran_without_descriptors LABELS message fortran RANKS 2 COMMAND message_fortran_plain)

if(HALO_FORTRAN_DESCRIPTORS AND HALO_FORTRAN_MPI_F08)
  halo_add_fortran_test_program(message_fortran halo::fortran sections.f90)
  halo_add_test(message.fortran LABELS message fortran RANKS 2 COMMAND message_fortran)

  # A benchmark: see docs/performance.md. The test only has it verify each way.
  halo_add_fortran_test_program(fortran_pingpong halo::fortran pingpong.f90)
  halo_add_test(message.fortran_pingpong LABELS message fortran RANKS 2 COMMAND fortran_pingpong 1)
endif()
