target_sources(halo_objects PRIVATE
  context.c meeting.c
  api/commit.c api/context.c api/context_describe.c api/field.c api/gather.c api/grid.c api/locate.c api/memory.c
  api/move.c api/patches.c api/pattern.c api/pencils.c api/plan.c api/rebind.c api/run.c api/stale.c api/stats.c
  api/sweep.c api/totals.c api/update.c api/update_cache.c api/update_call.c api/update_lines.c api/update_plan.c
  api/update_site.c
  audit/checksum.c audit/exact.c audit/integers.c audit/reals.c audit/shadow.c audit/sheets.c audit/tally.c
  audit/verdict.c
  commit/agreement.c commit/bands.c commit/buffers.c commit/commit.c commit/compile.c commit/device_faces.c
  commit/kernels.c commit/placing.c commit/queues.c commit/single_copy.c commit/stand_in.c commit/sweep.c
  commit/tasks.c commit/tune.c
  diagnostics/changes.c diagnostics/checksums.c diagnostics/describe.c diagnostics/layer_hashes.c diagnostics/meter.c
  diagnostics/races.c diagnostics/summary.c diagnostics/trace.c
  exchange/exchange.c exchange/host_driver.c exchange/host_free_driver.c exchange/machine.c exchange/program.c
  exchange/progress_thread.c exchange/setup.c exchange/signals.c exchange/stores.c exchange/stream.c
  exchange/stream_driver.c exchange/stream_open.c exchange/sweep.c exchange/sweep_driver.c exchange/watch.c)
