target_sources(halo_objects PRIVATE
  alloc.c copy.c descriptors.c drafts.c floats.c fork.c interrupt.c mail.c options.c progress.c signals.c sort.c
  status.c text.c thread.c view.c)
