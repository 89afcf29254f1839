/* The single copy, in which the receiver of a message reads the sender's arrays instead. */
#ifndef HALO_PLAN_SCHEDULE_DIRECT_H
#define HALO_PLAN_SCHEDULE_DIRECT_H

#include "core/mail.h"
#include "plan/schedule/schedule.h"
#include "plan/schedule/traffic.h"

/* As halo_planner_offer_direct(), with the traffic that is sent. */
halo_status halo_direct_offer(const halo_spec *spec, const halo_traffic *traffic, const halo_schedule *schedule,
                              int send, int capacity, int arrays[], int *narrays, halo_mail *outbox);

/* As halo_planner_accept_direct(), with the traffic that is received. */
halo_status halo_direct_accept(const halo_spec *spec, const halo_traffic *traffic, const halo_schedule *schedule,
                               int recv, halo_reader *letter, int first_slot, halo_pool *pool, halo_copy_list *copies,
                               int *narrays, int64_t *span);

#endif
