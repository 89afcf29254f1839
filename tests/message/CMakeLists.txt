halo_add_suite(message_test MPI SOURCES arrays.cpp properties.cpp rules.cpp LIBRARIES halo_test_gpu)
halo_add_test(message.host LABELS message RANKS 2 3 COMMAND message_test)
halo_add_test(message.large LABELS stress RANKS 2 COMMAND message_test [large])

set(on_gpu LABELS message RANKS 2 ENVIRONMENT MESSAGE_ON_GPU=1 COMMAND message_test "~[.],[simulated]")
halo_add_gpu_test(message.staged SIM_ONLY ${on_gpu})
halo_add_gpu_test(message.aware SIM_ONLY AWARE VENDORS cuda ${on_gpu})
# On a real GPU it has the label gpu alone, so that nothing with the label message is ever skipped.
halo_add_gpu_test(message.device VENDORS none RANKS 2 ENVIRONMENT MESSAGE_ON_GPU=1 COMMAND message_test)

if(COMMAND halo_add_fortran_test_program)
  add_subdirectory(fortran)
endif()
