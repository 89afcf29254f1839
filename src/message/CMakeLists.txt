target_sources(halo_objects PRIVATE
  buffer.c collective.c datatype.c order.c pack.c point_to_point.c post.c request.c shortcut.c store.c view_copy.c)
