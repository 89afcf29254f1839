#include "comm/arena.h"

#include "core/progress.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1; older kernels refuse it */
#endif

enum { HUGE_PAGE = 2 << 20 };

/* The address space that all arenas of a node may take in one process. */
#define ADDRESS_BUDGET ((size_t)1 << 44)

static halo_status refused(const char *what) {
    return HALO_FAIL(errno == ENOMEM || errno == ENOSPC ? HALO_ERR_MEMORY : HALO_ERR_UNSUPPORTED, "%s failed: %s", what,
                     strerror(errno));
}

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t at_most(size_t bytes, int resource, size_t share) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return bytes;
    return limit.rlim_cur / share < bytes ? limit.rlim_cur / share : bytes;
}

/* New descriptors take the lowest free number, so a high one means that few are left for the program. */
static halo_status spare_descriptors(int descriptor) {
    if ((size_t)descriptor < at_most(SIZE_MAX, RLIMIT_NOFILE, 2)) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "half of the file descriptors that the process may have are in use");
}

static size_t arena_bytes(int sharers) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * page_bytes();
    if (bytes > ADDRESS_BUDGET / (size_t)sharers) bytes = ADDRESS_BUDGET / (size_t)sharers;
    bytes = at_most(bytes, RLIMIT_AS, 8 * (size_t)sharers);
    /* A file beyond this limit raises a signal. */
    return at_most(bytes, RLIMIT_FSIZE, 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Maps the open file on a huge-page boundary. */
static halo_status map(halo_mapping *mapping, size_t bytes) {
    HALO_TRY(spare_descriptors(mapping->descriptor));
    char *room = mmap(NULL, bytes + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED) return refused("mapping shared memory");
    const size_t lead = halo_round_up((uintptr_t)room, HUGE_PAGE) - (uintptr_t)room;
    char *base = mmap(room + lead, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, mapping->descriptor, 0);
    if (base == MAP_FAILED) {
        const halo_status status = refused("mapping shared memory");
        (void)munmap(room, bytes + HUGE_PAGE);
        return status;
    }
    if (lead != 0) (void)munmap(room, lead);
    (void)munmap(base + bytes, HUGE_PAGE - lead);
    /* A core dump would fill the whole sparse file. */
    (void)madvise(base, bytes, MADV_DONTDUMP);
    mapping->base = base;
    mapping->bytes = bytes;
    return HALO_OK;
}

static halo_status create(halo_arena *arena, size_t bytes) {
    const int descriptor = arena->mapping.descriptor;
    const uint64_t cookie = (uint64_t)(halo_seconds() * 1e9) ^ (uint64_t)getpid() << 40 ^ (uintptr_t)arena;
    /* The lock ends with this process, which is how peers learn of its death. */
    struct flock alive = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    if (fchmod(descriptor, S_IRUSR | S_IWUSR) != 0 || ftruncate(descriptor, (off_t)bytes) != 0 ||
        pwrite(descriptor, &cookie, sizeof cookie, 0) != sizeof cookie || fcntl(descriptor, F_SETLK, &alive) != 0)
        return refused("preparing shared memory");
    HALO_TRY(halo_leases_add(&arena->leases, (halo_lease){0, page_bytes()}));
    HALO_TRY(map(&arena->mapping, bytes));
    arena->address = (halo_arena_address){getpid(), descriptor, bytes, cookie};
    return HALO_OK;
}

halo_status halo_arena_open(halo_arena *arena, int sharers) {
    *arena = (halo_arena){.lock = PTHREAD_MUTEX_INITIALIZER};
    const size_t bytes = arena_bytes(sharers);
    if (bytes == 0) return HALO_FAIL(HALO_ERR_MEMORY, "the limits on file size or address space leave no room");
    arena->mapping.descriptor = memfd_create("halo", MFD_CLOEXEC);
    if (arena->mapping.descriptor < 0) return refused("memfd_create");
    const halo_status status = create(arena, bytes);
    if (status != HALO_OK) {
        (void)close(arena->mapping.descriptor);
        halo_arena_close(arena);
    }
    return status;
}

void halo_arena_close(halo_arena *arena) {
    halo_mapping_detach(&arena->mapping);
    halo_leases_destroy(arena->leases);
    *arena = (halo_arena){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static halo_status first_fit(halo_arena *arena, size_t bytes, halo_lease *lease) {
    assert(bytes > 0);
    const size_t offset = halo_leases_first_fit(arena->leases, bytes);
    if (bytes > arena->mapping.bytes - offset)
        return HALO_FAIL(HALO_ERR_MEMORY, "shared memory has no room for %zu bytes", bytes);
    *lease = (halo_lease){offset, halo_round_up(bytes, page_bytes())};
    return halo_leases_add(&arena->leases, *lease);
}

halo_status halo_arena_lease(halo_arena *arena, size_t bytes, halo_lease *lease) {
    halo_lease found;
    pthread_mutex_lock(&arena->lock);
    const halo_status status = first_fit(arena, bytes, &found);
    pthread_mutex_unlock(&arena->lock);
    if (status == HALO_OK) *lease = found;
    return status;
}

void halo_arena_return(halo_arena *arena, halo_lease lease) {
    pthread_mutex_lock(&arena->lock);
    /* Huge pages reach beyond a lease, so all of the gap that it leaves is cleared. */
    const halo_lease gap = halo_leases_remove(&arena->leases, lease.offset, arena->mapping.bytes);
    (void)fallocate(arena->mapping.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)gap.offset,
                    (off_t)gap.bytes);
    pthread_mutex_unlock(&arena->lock);
}

halo_status halo_mapping_attach(halo_mapping *mapping, const halo_arena_address *address) {
    char path[64], target[32] = "";
    (void)snprintf(path, sizeof path, "/proc/%lld/fd/%lld", (long long)address->pid, (long long)address->descriptor);
    /* In another PID namespace, the path names some other process's file, which must not even be opened. */
    if (readlink(path, target, sizeof target - 1) < 0) return refused("finding the peer's shared memory in /proc");
    static const char ours[] = "/memfd:halo";
    uint64_t cookie = ~address->cookie;
    mapping->descriptor = -1;
    if (strncmp(target, ours, sizeof ours - 1) == 0 && address->pid != getpid()) {
        mapping->descriptor = open(path, O_RDWR | O_CLOEXEC);
        if (mapping->descriptor < 0) return refused("opening the peer's shared memory");
        if (pread(mapping->descriptor, &cookie, sizeof cookie, 0) != sizeof cookie) cookie = ~address->cookie;
    }
    const halo_status status = cookie == address->cookie
                                   ? map(mapping, address->bytes)
                                   : HALO_FAIL(HALO_ERR_UNSUPPORTED, "the peer is in another PID namespace");
    if (status != HALO_OK && mapping->descriptor >= 0) (void)close(mapping->descriptor);
    return status;
}

void halo_mapping_detach(halo_mapping *mapping) {
    if (mapping->base) {
        (void)munmap(mapping->base, mapping->bytes);
        (void)close(mapping->descriptor);
    }
    *mapping = (halo_mapping){0};
}

static bool allocate(const halo_mapping *mapping, size_t offset, size_t bytes) {
    /* In steps, because an interruption undoes the whole call, and a profiler's timer would undo each try. */
    for (size_t done = 0; done < bytes;) {
        const size_t step = bytes - done < HUGE_PAGE ? bytes - done : HUGE_PAGE;
        if (fallocate(mapping->descriptor, 0, (off_t)(offset + done), (off_t)step) == 0)
            done += step;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void halo_mapping_prefer_huge(const halo_mapping *mapping, size_t offset, size_t bytes) {
    /* One small page is enough to seed a huge one. */
    for (size_t page = offset / HUGE_PAGE * HUGE_PAGE; page < offset + bytes; page += HUGE_PAGE) {
        const size_t seed = page < offset ? offset : page;
        if (!allocate(mapping, seed, 1)) return;
        (void)*(volatile char *)(mapping->base + seed);
        if (madvise(mapping->base + page, HUGE_PAGE, MADV_COLLAPSE) != 0 && errno == EINVAL) return;
    }
}

halo_status halo_mapping_reserve(const halo_mapping *mapping, size_t offset, size_t bytes) {
    return allocate(mapping, offset, bytes) ? HALO_OK : refused("reserving shared memory");
}

bool halo_mapping_is_orphan(const halo_mapping *mapping) {
    struct flock alive = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(mapping->descriptor, F_GETLK, &alive) == 0 && alive.l_type == F_UNLCK;
}
