target_sources(halo_objects PRIVATE alloc.c copy.c descriptors.c drafts.c fork.c mail.c options.c
               progress.c sort.c status.c text.c thread.c view.c)
