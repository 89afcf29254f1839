#include "comm/handover.h"

#include <errno.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* One byte, which a stream needs to carry a descriptor. */
typedef struct {
    struct msghdr header;
    struct iovec payload;
    char byte;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} packet;

static void prepare(packet *own) {
    *own = (packet){.payload = {&own->byte, 1}};
    /* Without the padding, which would have room for a second descriptor. */
    own->header = (struct msghdr){.msg_iov = &own->payload,
                                  .msg_iovlen = 1,
                                  .msg_control = own->control,
                                  .msg_controllen = CMSG_LEN(sizeof(int))};
}

static struct sockaddr_un address_of(uint64_t name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "halo-%016" PRIx64, name);
    return address;
}

static int open_socket(void) {
    halo_standard_descriptors_reserve();
    const int number = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    halo_standard_descriptors_release();
    return number;
}

/* Anyone on the node can reach an abstract name. The kernel gives the peer's user as this namespace numbers it. */
static bool is_same_user(int connection) {
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 && peer.uid == geteuid();
}

bool halo_handover_listen(halo_descriptor *listener, uint64_t *name) {
    if (getrandom(name, sizeof *name, GRND_NONBLOCK) != sizeof *name) return false;
    const struct sockaddr_un address = address_of(*name);
    const int number = open_socket();
    if (number < 0 || halo_descriptor_keep(number, listener) != HALO_OK) return false;
    return bind(number, (const struct sockaddr *)&address, sizeof address) == 0 && listen(number, SOMAXCONN) == 0;
}

static halo_handover failure(void) {
    return errno == EAGAIN || errno == ETOOMANYREFS ? HALO_HANDOVER_BUSY : HALO_HANDOVER_FAILED;
}

static halo_handover send_over(int connection, uint64_t name, int file) {
    const struct sockaddr_un address = address_of(name);
    if (connect(connection, (const struct sockaddr *)&address, sizeof address) != 0) return failure();
    if (!is_same_user(connection)) return HALO_HANDOVER_FAILED;
    packet sent;
    prepare(&sent);
    struct cmsghdr *rights = (struct cmsghdr *)sent.control;
    *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &file, sizeof file);
    return sendmsg(connection, &sent.header, MSG_NOSIGNAL) == 1 ? HALO_HANDOVER_DONE : failure();
}

halo_handover halo_handover_send(uint64_t name, const halo_descriptor *file) {
    const int number = halo_descriptor_number(file), connection = number < 0 ? -1 : open_socket();
    if (connection < 0) return HALO_HANDOVER_FAILED;
    const halo_handover outcome = send_over(connection, name, number);
    (void)close(connection);
    return outcome;
}

static void receive_over(int connection, halo_descriptor *file) {
    packet got;
    prepare(&got);
    if (!is_same_user(connection) || recvmsg(connection, &got.header, MSG_CMSG_CLOEXEC) != 1) return;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&got.header);
    int number;
    if (!rights || rights->cmsg_type != SCM_RIGHTS || rights->cmsg_len != CMSG_LEN(sizeof number)) return;
    memcpy(&number, CMSG_DATA(rights), sizeof number);
    (void)halo_descriptor_keep(number, file);
}

bool halo_handover_receive(const halo_descriptor *listener, halo_descriptor *file) {
    *file = (halo_descriptor){0};
    halo_standard_descriptors_reserve();
    const int connection = accept4(halo_descriptor_number(listener), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection >= 0) {
        receive_over(connection, file);
        (void)close(connection);
    }
    halo_standard_descriptors_release();
    return connection >= 0;
}
