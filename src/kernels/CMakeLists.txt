target_sources(halo_objects PRIVATE
  host_arithmetic.c host_fold.c host_indexed.c host_layers.c host_long.c host_plain.c host_program.c host_short.c
  host_step.c host_stream.c host_sum.c host_threads.c host_turn.c host_turn_face.c)
include(gpu.cmake)
include(gpu_signal.cmake)
