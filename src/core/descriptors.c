#include "core/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STANDARD = STDERR_FILENO + 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int reservations;
static halo_descriptor placeholders[STANDARD];

static bool identify(int number, halo_descriptor *found) {
    struct stat file;
    if (fstat(number, &file) != 0) return false;
    *found = (halo_descriptor){number, file.st_dev, file.st_ino};
    return true;
}

void halo_standard_descriptors_reserve(void) {
    const int error = errno;
    pthread_mutex_lock(&lock);
    reservations++;
    int number;
    while ((number = open("/", O_PATH | O_CLOEXEC)) >= 0 && number < STANDARD)
        (void)identify(number, &placeholders[number]);
    if (number >= 0) (void)close(number);
    pthread_mutex_unlock(&lock);
    errno = error;
}

void halo_standard_descriptors_release(void) {
    const int error = errno;
    pthread_mutex_lock(&lock);
    if (--reservations == 0)
        for (int number = 0; number < STANDARD; number++) halo_descriptor_close(&placeholders[number]);
    pthread_mutex_unlock(&lock);
    errno = error;
}

halo_status halo_descriptor_keep(int number, halo_descriptor *kept) {
    if (number >= STANDARD && identify(number, kept)) return HALO_OK;
    const char *reason = number < STANDARD ? "it is a standard one" : strerror(errno);
    (void)close(number);
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "file descriptor %d cannot be used: %s", number, reason);
}

int halo_descriptor_number(const halo_descriptor *kept) {
    halo_descriptor now;
    const bool same = (kept->device != 0 || kept->inode != 0) && identify((int)kept->number, &now) &&
                      now.device == kept->device && now.inode == kept->inode;
    return same ? (int)kept->number : -1;
}

void halo_descriptor_close(halo_descriptor *kept) {
    const int number = halo_descriptor_number(kept);
    if (number >= 0) (void)close(number);
    *kept = (halo_descriptor){0};
}
