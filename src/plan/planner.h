/*
 * From a spec to a schedule. The planner calls no MPI: it lists facts for the ranks to compare, then writes and
 * reads letters for a few rounds, and the caller carries both. So one process can plan for any rank.
 */
#ifndef HALO_PLAN_PLANNER_H
#define HALO_PLAN_PLANNER_H

#include "core/facts.h"
#include "core/mail.h"
#include "plan/schedule/cuts.h"
#include "plan/schedule/schedule.h"

typedef struct halo_planner halo_planner;

/* The mistakes that show only in the spec as a whole, but need no peer. */
halo_status halo_spec_check(const halo_spec *spec);

/* Checks the spec as a whole. It must outlive the planner, and no array may still be HALO_MEMORY_AUTO. */
halo_status halo_planner_create(const halo_spec *spec, halo_cuts_fn *cuts, void *user, halo_planner **planner);
void halo_planner_destroy(halo_planner *planner);

/* Facts come in sets. Set 0 has the same length on every rank; set 1 has, once set 0 is agreed. */
enum { HALO_FACT_SETS = 2 };
const int64_t *halo_planner_facts(const halo_planner *planner, int set, size_t *count);

/* Returns HALO_ERR_MISMATCH, with an error message that names the field, the ranks and the values. */
halo_status halo_planner_explain(const halo_planner *planner, int set, const halo_dispute *dispute);

/*
 * Some facts only sum up others, the details. A dispute about one of those is explained in a second round instead: the
 * ranks compare the details, which are as many on each, with the status that listing them gave. If no rank has failed,
 * `detail` is their dispute, or NULL if they agree.
 */
bool halo_planner_has_details(const halo_planner *planner, int set, const halo_dispute *dispute);
halo_status halo_planner_details(const halo_planner *planner, int set, const halo_dispute *dispute,
                                 const int64_t **details, size_t *count);
halo_status halo_planner_explain_detail(const halo_planner *planner, int set, const halo_dispute *dispute,
                                        const halo_dispute *detail);

/* The number of deliveries that planning takes: the same on every rank, once the facts are agreed. */
int halo_planner_rounds(const halo_planner *planner);

/*
 * Call it rounds + 1 times: first with an empty inbox, then with what the ranks wrote in the call before. The last
 * call writes nothing. A letter may be addressed to the rank itself. No rank goes on after a call that failed on any.
 */
halo_status halo_planner_step(halo_planner *planner, const halo_mail *inbox, halo_mail *outbox);

/*
 * Builds the schedule for the spec's present views. After halo_spec_set_views() it may be called again, on this
 * rank alone: the messages keep their peers, sizes, order and contents.
 */
halo_status halo_planner_schedule(const halo_planner *planner, halo_schedule *schedule);

/*
 * The single copy, in which the receiver of a message reads the sender's arrays instead.
 *
 * The sender describes where the elements of one send lie. `arrays` gets the `*narrays` arrays that they lie in,
 * and the description is appended to the letter for the peer. `*narrays` is 0, and the description says so, if
 * there would be more than `capacity`, or if the rows are too short to gain.
 */
halo_status halo_planner_offer_direct(const halo_planner *planner, const halo_schedule *schedule, int send,
                                      int capacity, int arrays[], int *narrays, halo_mail *outbox);

/*
 * The receiver reads one description, and appends to `copies` what stands for the message and its unpacking, with
 * the sender's arrays as slots from `first_slot`. `*narrays` is their number. It is 0, and nothing is appended, if
 * there was no offer, or if the message cannot be unpacked that way or on its own. A message that arrives in place
 * is accepted only if it also leaves in place: `*span` is then where it starts in the sender's one array, and nothing
 * is appended. Otherwise `*span` is INT64_MIN.
 */
halo_status halo_planner_accept_direct(const halo_planner *planner, const halo_schedule *schedule, int recv,
                                       halo_reader *letter, int first_slot, halo_pool *pool, halo_copy_list *copies,
                                       int *narrays, int64_t *span);

#endif
