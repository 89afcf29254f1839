target_sources(halo_objects PRIVATE
  domain/box.c domain/domain.c domain/placement.c domain/shape.c domain/tree.c
  domain/even.c domain/folds.c domain/interfaces.c domain/joins.c domain/patches.c domain/search.c
  domain/table.c
  spec/accesses.c spec/arrays.c spec/check.c spec/fields.c spec/footprint.c spec/grid_field.c
  spec/pairs.c spec/rows.c spec/spec.c
  spec/pattern.c
  spec/spec_grid.c spec/spec_interior.c
  spec/partners.c spec/spec_vector.c spec/spec_walls.c spec/value.c
  ghosts/owned.c ghosts/resolve.c ghosts/twins.c ghosts/walk.c
  match/join_facts.c
  ghosts/ghosts.c ghosts/holders.c ghosts/images.c ghosts/overlap.c ghosts/piece.c
  match/common.c match/directory.c match/faces.c match/facts.c match/notes.c match/requests.c
  schedule/aliases.c schedule/build.c schedule/combine.c schedule/cut.c schedule/direct.c schedule/gather.c
  schedule/limits.c schedule/schedule.c schedule/schedule_overlap.c schedule/schedule_rebind.c schedule/terms.c
  planner.c)
target_sources(halo_objects PRIVATE spec/sources.c ghosts/sources.c schedule/turns.c)
target_sources(halo_objects PRIVATE schedule/layers.c)
