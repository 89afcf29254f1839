target_sources(halo_objects PRIVATE host_arithmetic.c host_fold.c host_indexed.c host_long.c host_short.c host_plain.c host_program.c host_step.c host_stream.c host_sum.c
                                    host_threads.c)
target_sources(halo_objects PRIVATE host_turn.c)
target_sources(halo_objects PRIVATE host_turn_face.c)
include(gpu.cmake)
target_sources(halo_objects PRIVATE host_layers.c)
include(gpu_signal.cmake)
