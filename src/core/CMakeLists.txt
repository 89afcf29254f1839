target_sources(halo_objects PRIVATE alloc.c copy.c mail.c options.c progress.c status.c text.c view.c)
