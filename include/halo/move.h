/**
 * @file
 * Moving whole arrays from one split to another: transposes, gather and scatter.
 */
#ifndef HALO_MOVE_H
#define HALO_MOVE_H

#include <halo/view.h>

/**
 * Fills all of `field`, its cells as well as its ghosts, from the own cells of `source`. Every rank makes the same
 * call while the plan is building.
 *
 * Both fields are in one plan, with the same type and further axes. They lie on grids of the same cells and are
 * staggered alike, or both are numbered. Their blocks, widths, layouts and kinds of memory are their own, so a
 * transposition in memory is only other strides. Commit refuses fields that do not fit, and arrays that overlap.
 *
 * The source is only read, and its own ghosts are not filled. It may serve several fields, but can have no source
 * itself. The field's ghosts follow its own grid, walls and stencil. Whatever no block of the source owns, and numbers
 * that it lacks, are left alone. A point that blocks of the source share comes from the one that comes first in the
 * order of halo_field_set_shared(); ::HALO_SHARED_SUM is refused for `field`.
 *
 * A reverse plan is the adjoint: it combines the cells and ghosts of `field` into `source`.
 */
HALO_API halo_status halo_field_set_source(halo_field *field, halo_field *source);

#endif
