target_sources(halo_objects PRIVATE arena.c awareness.c delivery.c group.c group_alarm.c handover.c leases.c mapping.c
               mpi_calls.c node.c reach.c tags.c topology.c)
