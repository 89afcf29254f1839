target_sources(halo_objects PRIVATE context.c meeting.c
  api/commit.c api/context.c api/context_describe.c api/field.c api/grid.c api/locate.c api/memory.c api/plan.c
  api/rebind.c api/run.c api/stats.c api/update.c api/update_cache.c
  api/pattern.c api/update_call.c api/update_plan.c
  api/patches.c
  api/pattern.c api/update_call.c api/update_plan.c diagnostics/changes.c diagnostics/summary.c
  api/pattern.c api/update_call.c api/update_lines.c api/update_plan.c diagnostics/changes.c diagnostics/summary.c
  api/pattern.c api/update_call.c api/update_lines.c api/update_plan.c api/update_site.c
  diagnostics/changes.c diagnostics/summary.c
  commit/agreement.c commit/buffers.c commit/commit.c commit/compile.c commit/single_copy.c commit/stand_in.c
  commit/kernels.c
  commit/tasks.c commit/tune.c
  exchange/exchange.c exchange/host_driver.c exchange/host_free_driver.c exchange/machine.c exchange/program.c
  exchange/progress_thread.c exchange/setup.c exchange/stores.c exchange/stream.c exchange/stream_driver.c exchange/watch.c
  diagnostics/checksums.c diagnostics/describe.c diagnostics/meter.c diagnostics/races.c diagnostics/trace.c)
target_sources(halo_objects PRIVATE api/move.c commit/queues.c)
target_sources(halo_objects PRIVATE api/sweep.c commit/sweep.c diagnostics/layer_hashes.c exchange/sweep.c
  commit/bands.c commit/placing.c exchange/sweep_driver.c)
target_sources(halo_objects PRIVATE api/gather.c api/move.c api/pencils.c commit/queues.c)
target_sources(halo_objects PRIVATE commit/device_faces.c exchange/signals.c exchange/stream_open.c)
target_sources(halo_objects PRIVATE api/stale.c api/totals.c audit/checksum.c audit/exact.c audit/integers.c
  audit/reals.c audit/shadow.c audit/sheets.c audit/tally.c audit/verdict.c)
