target_sources(halo_objects PRIVATE
  alarm.c buffers.c check_races.c check_sums.c commit.c context.c context_describe.c describe.c engine.c exchange.c
  exports.c field.c grid.c host_free.c locate.c machine.c meeting.c memory.c meter.c plan.c progress_thread.c rebind.c
  run.c stand_in.c stats.c stores.c stream.c tasks.c trace.c tune.c update.c watch.c wiring.c wiring_ipc.c wiring_shm.c
  wiring_ucx.c)
