target_sources(halo_objects PRIVATE mpi.c shm.c ucx_absent.c)
