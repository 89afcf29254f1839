/*
 * A transport owns its whole life. At commit the transports come one after another, and each takes those channels
 * that are left and that it can serve. Both ends of a channel must decide alike, so a transport that cannot serve a
 * peer tells it so, and the channel falls to the next. channel.h has the operations that then move the messages.
 */
#ifndef HALO_TRANSPORT_TRANSPORT_H
#define HALO_TRANSPORT_TRANSPORT_H

#include "core/mail.h"
#include "core/text.h"
#include "transport/connections.h"

enum { HALO_MOST_SETUP_STEPS = 4, HALO_SURVEY_BITS = 8 };

/* `state` is the transport's own for one plan. The mail is as for halo_mail_step. */
typedef halo_status halo_setup_step(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox);

/* Only `applies` and one step of `setup` are required. */
typedef struct {
    size_t state_bytes; /* the state starts zeroed */

    /* At the start and at the end of a context. `shut` is also called if `open` failed or never ran. */
    halo_status (*open)(halo_network *network, const halo_options *options);
    void (*shut)(halo_network *network);

    /* At each commit, and before `shut`: frees what it has had to keep for longer than a context. */
    void (*collect)(void);

    /* What the other ranks must know of this one, in HALO_SURVEY_BITS bits. `applies` gets their bitwise or. */
    unsigned (*survey)(const halo_connections *all, void *state);

    /* Whether the steps are taken. The answer must be the same on every rank. */
    bool (*applies)(const halo_connections *all, void *state, unsigned surveyed);
    halo_setup_step *setup[HALO_MOST_SETUP_STEPS];

    /* Adds lines on a peer to the plan's description. */
    void (*describe)(const halo_connections *all, const void *state, int peer, halo_text *text);

    /* The plan is destroyed, in any state of set-up. It must not wait for a peer. */
    void (*close)(halo_connections *all, void *state);

    /* Before the next collective call says that this rank is done with the plan: closes what may wait for the GPU. */
    void (*let_go)(halo_connections *all, void *state);

    /* Later: frees what peers could see. If they are not done with it, the context is ending. */
    void (*free)(halo_connections *all, void *state, bool peers_are_done);
} halo_transport;

#endif
