/**
 * @file
 * The sweep: an exchange that runs inside the stencil's loop, so that each layer is packed just after it is written and
 * unpacked just before it is read.
 *
 * A *layer* is one index of a block's view on the sweep's axis, counted from 0 with the ghosts. The results are the
 * bits of a plain exchange, whether the peers sweep or not.
 *
 * Any number of threads may call halo_field_ready() and halo_field_await() at once, between begin and finish. Unless
 * MPI has `MPI_THREAD_MULTIPLE`, these two call MPI only on the thread that committed the plan. That thread may call
 * halo_plan_test() meanwhile. What the others have packed for MPI leaves at its next call on the plan, so it should
 * call halo_plan_start() before it blocks elsewhere.
 *
 * An array with no elements, such as an empty block's, takes any layers and does nothing.
 */
#ifndef HALO_SWEEP_H
#define HALO_SWEEP_H

#include <halo/view.h>

/**
 * Lets a building plan sweep along `axis` of its views, which may be a further axis. It is each rank's own choice.
 *
 * A sweep is for forward plans whose fields are all host fields on grids, with no source. Commit refuses any other with
 * ::HALO_ERR_UNSUPPORTED.
 */
HALO_API halo_status halo_plan_set_sweep(halo_plan *plan, int axis);

/**
 * Starts an exchange whose cells are not yet written. The plan must be idle and have a sweep, and is then started.
 *
 * The program may write a layer's own cells until it calls halo_field_ready() on it, and not again before finish. The
 * ghosts of a layer belong to halo until a halo_field_await() that covers it has returned. halo_plan_start() may follow
 * once, and marks the layers that remain as ready. halo_plan_finish() does so too, and completes the exchange.
 */
HALO_API halo_status halo_plan_begin(halo_plan *plan);

/**
 * Says that `count` layers from `first` have been written, and packs them. It never waits for a peer.
 *
 * Layers may come in any order. One that is ready already gives ::HALO_ERR_STATE, and one beyond the view
 * ::HALO_ERR_ARGUMENT; neither changes anything. Layers that hold only ghosts are ignored. Small layers are packed in
 * groups.
 */
HALO_API halo_status halo_field_ready(halo_field *field, int block, int64_t first, int64_t count);

/**
 * Fills the ghosts in `count` layers from `first`, and waits for the peers as far as those need it. Layers may repeat.
 *
 * The plan must have been begun or started. It returns ::HALO_ERR_STATE while any layer of the plan that has own cells
 * is not ready. So it does where it would have to call MPI on a thread that may not, unless halo_plan_test() has
 * reported done. After ::HALO_ERR_TIMEOUT it may be called again. Finish is due in every case.
 */
HALO_API halo_status halo_field_await(halo_field *field, int block, int64_t first, int64_t count);

#endif
