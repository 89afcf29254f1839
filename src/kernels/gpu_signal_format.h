/* The memory of signalling on the device. The host includes this file, and the kernel starts with it. */
#ifndef HALO_KERNELS_GPU_SIGNAL_FORMAT_H
#define HALO_KERNELS_GPU_SIGNAL_FORMAT_H

/* Each byte of a bell has one meaning. A stream's wait for it ends when any of them is not 0. */
enum {
    HALO_BELL_EVEN, /* the peer has posted an exchange with an even number. It sets this, and the owner clears it */
    HALO_BELL_ODD,
    HALO_BELL_PEER_STOPPED, /* never cleared, like the next */
    HALO_BELL_STOPPED       /* by its owner: a HALO_STOP_ reason */
};
enum { HALO_STOP_FAILED = 1, HALO_STOP_TIMED_OUT };

/* One end of a link, in shared memory that both hosts and both GPUs reach. */
struct halo_gpu_link_state {
    unsigned char bell[4];
    unsigned waiting; /* not 0 while the owner's GPU waits, */
    unsigned number;  /* for this exchange */
    unsigned stalled; /* the last exchange for which its kernel has waited too long */
};

/* The two slots of a message, and the cell through which the kernels that copy find the one whose turn it is. */
struct halo_gpu_slots {
    char *current;
    char *slot[2];
    char *padding; /* so that each cell is aligned to 16 bytes */
};

/* A link, in device memory. Exchanges count from 1. */
struct halo_gpu_link {
    unsigned *counter, *peer_counter; /* the exchanges that the other end has posted */
    struct halo_gpu_link_state *state, *peer_state;
    struct halo_gpu_slots *slots; /* of its sends, then of its receives */
    unsigned nsends, nslots;
    unsigned posted;
    unsigned short has_bell, peer_has_bell;
};

enum { HALO_SIGNAL_POST, HALO_SIGNAL_AWAIT, HALO_SIGNAL_COPY };

struct halo_gpu_signal_arguments {
    struct halo_gpu_link *links;
    unsigned long long timeout, stall; /* in nanoseconds; 0 for none */
    char *to;
    const char *from;
    unsigned long long count; /* of links, or of bytes to copy */
    unsigned long long action;
};

#endif
