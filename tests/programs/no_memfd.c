/* Preloaded, this refuses halo its shared memory, as a sandbox may. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int memfd_create(const char *name, unsigned flags) {
    if (strcmp(name, "halo") != 0) return (int)syscall(SYS_memfd_create, name, flags);
    errno = EPERM;
    return -1;
}
