/*
 * The ring and the single copy of src/transport/ring.c, for spin. Two ranks exchange both ways, or with ONE_WAY only
 * from rank 0. Each runs its send and its receive in any interleaving, as the state machine may, and overwrites its
 * array between exchanges. No rank may deadlock, read a wrong value, or lead by more than two.
 *
 * Memory is sequentially consistent here; ThreadSanitizer checks the release and acquire pairs that make it so.
 * LEAD=2, EAGER_LEND and EAGER_CREDIT each put in a mistake, which spin must find.
 */
#define EXCHANGES 5
#ifndef LEAD
#define LEAD 1
#endif

#ifdef ONE_WAY
#define SENDS(rank) (rank == 0)
#else
#define SENDS(rank) true
#endif

/* The ring from one rank to the other. */
typedef ring {
    byte released;
    byte slot[2];
    byte published[2], credit[2]; /* each slot's signal */
    bool lent[2]
}

ring from[2];
byte array[2];

active [2] proctype rank() {
    byte me = _pid, peer = 1 - _pid;
    byte exchange, send, receive, seen;
    byte known; /* how many of its messages the rank knows to be released: from the counter, or from a credit */
    bool lends;

    for (exchange : 0 .. EXCHANGES - 1) {
        array[me] = exchange + 1;
        send = (SENDS(me) -> 0 : 5);
        receive = (SENDS(peer) -> 0 : 3);
        do
        :: send == 0 && exchange - known > LEAD && from[me].released > known -> known = from[me].released
        :: send == 0 && exchange - known <= LEAD ->
            if
            :: lends = true
            :: lends = false
            fi;
            send++
        :: send == 1 ->
            if
            :: !lends -> from[me].slot[exchange % 2] = array[me]
            :: else
            fi;
            send++
        :: send == 2 ->
            from[me].lent[exchange % 2] = lends;
#ifdef EAGER_CREDIT
            from[me].credit[exchange % 2] = from[peer].released + 1;
#else
            from[me].credit[exchange % 2] = from[peer].released;
#endif
            send++
        :: send == 3 ->
            from[me].published[exchange % 2] = exchange + 1;
            assert(exchange + 1 - from[me].released <= 2);
            send++
#ifdef EAGER_LEND
        :: send == 4 -> send++
#else
        :: send == 4 && (!lends || known > exchange || from[me].released > exchange) -> send++
#endif

        :: receive == 0 && from[peer].published[exchange % 2] > exchange ->
            known = (from[peer].credit[exchange % 2] > known -> from[peer].credit[exchange % 2] : known);
            receive++
        :: receive == 1 ->
            if
            :: from[peer].lent[exchange % 2] -> seen = array[peer]
            :: else -> seen = from[peer].slot[exchange % 2]
            fi;
            assert(seen == exchange + 1);
            receive++
        :: receive == 2 -> from[peer].released = exchange + 1; receive++

        :: send == 5 && receive == 3 -> break
        od;
        array[me] = 0
    }
}
