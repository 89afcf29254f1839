/* The order in which a piece travels, when it is large and its two ends have different fastest axes. */
#ifndef HALO_PLAN_SCHEDULE_TURNS_H
#define HALO_PLAN_SCHEDULE_TURNS_H

#include "plan/ghosts/piece.h"

/* How this end of a piece lies against the order of travel. Zero if it follows that order, or if it does not matter. */
halo_turn_note halo_piece_turn(const halo_spec *spec, const halo_piece *piece, halo_flow flow);

/*
 * Appends a piece to `pieces`. If `piece->turn` says that it is turned, it gets another order, and is split so that a
 * `chunk` of it holds long rows of both ends. Both ends do so alike.
 */
halo_status halo_piece_append_turned(const halo_spec *spec, const halo_piece *piece, int64_t chunk,
                                     halo_piece_list *pieces);

#endif
