target_sources(halo_objects PRIVATE host_arithmetic.c host_move.c host_plain.c host_program.c host_step.c host_stream.c host_sum.c
                                    host_threads.c)
include(gpu.cmake)
