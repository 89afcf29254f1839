target_sources(halo_objects PRIVATE
  box.c sort.c tree.c footprint.c
  domain.c placement.c
  spec.c spec_grid.c points.c
  planner.c check.c facts.c ghosts.c images.c holders.c directory.c requests.c faces.c link.c cut.c
  build.c terms.c ties.c combine.c gather.c direct.c overlap.c schedule.c)
