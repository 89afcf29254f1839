target_sources(halo_objects PRIVATE arena.c awareness.c delivery.c group.c leases.c mpi_calls.c node.c tags.c topology.c)
