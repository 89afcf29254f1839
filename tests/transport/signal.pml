/*
 * Signalling on the device (docs/signalling.md), for spin. Two GPUs run their streams, and each host may stop the link
 * at any moment, as a timeout does too. No stream may wait for ever, and none may unpack a wrong value unless it has
 * failed, or its bell says that its peer has.
 *
 * BELLS ranks wait in their stream, and the others in a kernel. With ONE_CARD, only one kernel runs at a time. With
 * DIES, rank 1 may end at any exchange, and rank 0's wait then times out.
 *
 * A store that no fence has ordered yet is pending, and lands at any later time. NO_FENCE, ONE_SLOT, EARLY_RING and
 * QUIET_STOP each put in a mistake, which spin must find, as it must a kernel that waits on ONE_CARD.
 */
#define EXCHANGES 4
#ifndef BELLS
#define BELLS 0
#endif
#define HAS_BELL(rank) (rank < BELLS)

#ifdef ONE_SLOT
#define SLOT(n) 0
#else
#define SLOT(n) (n % 2)
#endif

/* What a rank owns. */
typedef link_end {
    byte slot[2], counter;
    bool rung[2], peer_stopped, stopped; /* the bytes of its bell */
    bool failed;                         /* it has a failure of its own to report */
    byte packed;                         /* the exchange whose data is on its way to the peer, or 0 */
    bool clears, cleared                 /* a byte of its bell is about to be cleared; which */
}

link_end ends[2];
bool card_is_busy, dead;

#define STOPPED(rank) (ends[rank].peer_stopped || ends[rank].stopped)

inline take_card() {
#ifdef ONE_CARD
    atomic { !card_is_busy -> card_is_busy = true }
#else
    skip
#endif
}

inline stop(rank) {
    ends[rank].failed = true;
#ifdef QUIET_STOP
    ends[rank].stopped = true;
    ends[1 - rank].peer_stopped = true
#else
    ends[1 - rank].peer_stopped = true;
    ends[rank].stopped = true
#endif
}

active [2] proctype stream() {
    byte me = _pid, peer = 1 - _pid, n, seen;

    for (n : 1 .. EXCHANGES) {
#ifdef DIES
        if
        :: me == 1 -> dead = true; break
        :: true
        fi;
#endif
        /* Pack, and post. */
        take_card();
        ends[me].packed == 0 -> ends[me].packed = n;
        if
        :: HAS_BELL(me) -> atomic { !ends[me].clears -> ends[me].clears = true; ends[me].cleared = (n - 1) % 2 }
        :: else
        fi;
#ifndef NO_FENCE
        ends[me].packed == 0;
#endif
#ifndef EARLY_RING
        !ends[me].clears;
#endif
        if
        :: HAS_BELL(peer) -> ends[peer].rung[n % 2] = true
        :: else -> ends[peer].counter = n
        fi;
        /* The end of a kernel completes what it has stored in the host's memory. */
        !ends[me].clears;
        card_is_busy = false;

        /* Await, and unpack. */
        if
        :: HAS_BELL(me) ->
            if
            :: ends[me].rung[0] || ends[me].rung[1] || STOPPED(me)
            :: dead -> stop(me)
            fi;
            take_card()
        :: else ->
            take_card();
            if
            :: ends[me].counter >= n || STOPPED(me)
            :: dead -> stop(me)
            fi
        fi;
        seen = ends[me].slot[SLOT(n)];
        assert(seen == n || ends[me].failed || ends[me].peer_stopped);
        card_is_busy = false
    }
}

active [2] proctype memory() {
    byte me = _pid - 2;
end:
    do
    :: atomic { ends[me].packed != 0 -> ends[1 - me].slot[SLOT(ends[me].packed)] = ends[me].packed; ends[me].packed = 0 }
    :: atomic { ends[me].clears -> ends[me].rung[ends[me].cleared] = false; ends[me].clears = false }
    od
}

active [2] proctype host() {
    byte me = _pid - 4;
    if
    :: stop(me)
    :: true
    fi
}
