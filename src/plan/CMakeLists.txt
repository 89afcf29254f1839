target_sources(halo_objects PRIVATE
  planner.c
  domain/box.c domain/domain.c domain/even.c domain/folds.c domain/interfaces.c domain/joins.c domain/patches.c
  domain/placement.c domain/search.c domain/shape.c domain/table.c domain/tree.c
  ghosts/ghosts.c ghosts/holders.c ghosts/images.c ghosts/overlap.c ghosts/owned.c ghosts/piece.c ghosts/resolve.c
  ghosts/sources.c ghosts/twins.c ghosts/walk.c
  match/common.c match/directory.c match/faces.c match/facts.c match/join_facts.c match/notes.c match/requests.c
  schedule/aliases.c schedule/build.c schedule/combine.c schedule/cut.c schedule/direct.c schedule/gather.c
  schedule/layers.c schedule/limits.c schedule/schedule.c schedule/schedule_overlap.c schedule/schedule_rebind.c
  schedule/terms.c schedule/turns.c
  spec/accesses.c spec/arrays.c spec/check.c spec/fields.c spec/footprint.c spec/grid_field.c spec/pairs.c
  spec/partners.c spec/pattern.c spec/rows.c spec/sources.c spec/spec.c spec/spec_grid.c spec/spec_interior.c
  spec/spec_vector.c spec/spec_walls.c spec/value.c)
