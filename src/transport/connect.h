/* The way into the transports: nothing outside this folder names one. */
#ifndef HALO_TRANSPORT_CONNECT_H
#define HALO_TRANSPORT_CONNECT_H

#include "core/text.h"
#include "transport/connections.h"

/* Starts what the context's options ask for. Shut the network also after a failure, and before its node is closed. */
halo_status halo_transports_open(halo_network *network, const halo_options *options);
void halo_transports_shut(halo_network *network);

/* Collective. Tells which plan numbers are in use, and frees what the others have left. See halo_tags_count(). */
halo_status halo_transports_collect(halo_network *network, const halo_tag_sample *all, halo_tag_census *census);

/* Whether the options allow a transport that can lend arrays. */
bool halo_transports_may_lend(const halo_options *options);

/* Whether the options have a peer reached through shared memory, unless that fails. */
bool halo_transports_are_near(const halo_network *network, const halo_options *options, int peer);

/* The other choices of transport that are worth timing against `given`. Every rank gets the same. */
enum { HALO_MOST_ALTERNATIVES = 3 };
int halo_transports_alternatives(const halo_network *network, const halo_options *given,
                                 halo_options alternatives[HALO_MOST_ALTERNATIVES]);

/* The four steps of connecting a plan, in order. Only the last is collective. */
halo_status halo_connections_create(halo_network *network, const halo_options *options, halo_device *device,
                                    halo_connections **made);

/* What this rank must tell the others. */
uint64_t halo_connections_survey(const halo_connections *all);

/* Takes the plan's number, and lists its peers. `wanted` has the sends, then the receives, each by peer. */
halo_status halo_connections_request(halo_connections *all, const halo_tag_census *census, const halo_channel wanted[],
                                     int count);

/* Opens every channel. `surveyed` is the bitwise or over the ranks. `own` is as for halo_group_correspond(). */
halo_status halo_connections_open(halo_connections *all, uint64_t surveyed, halo_status *own);

/* A further channel to any peer, for the checksums. It calls MPI. NULL if memory runs out. */
halo_channel *halo_connections_side_channel(const halo_connections *all, halo_pool *pool, const halo_channel *wanted);

/* Adds what the transports have to say of peer number `peer`. */
void halo_connections_describe(const halo_connections *all, int peer, halo_text *text);

/* Waits for no peer: what they can see is retired. A `failed` plan's number is never used again. NULL is allowed. */
void halo_connections_close(halo_connections *all, bool failed);

#endif
