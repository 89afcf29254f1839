/*
 * A large lease has a segment to itself, which ends with it. Smaller ones share segments, and a new shared segment is
 * at least an eighth of the others together. So little is mapped that is not used, and yet the segments stay few:
 * 40,000 leases of a page take 28, and a terabyte of them about a hundred.
 */
#include "comm/arena.h"

#include "core/progress.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { UNIT = HALO_SEGMENT_UNIT, LARGE_BYTES = 2 * UNIT, GROWTH = 8, MOST_SHARED_SEGMENTS = 127 };

typedef struct halo_segment {
    halo_lease in_file; /* of 0 bytes if there is no such segment */
    halo_leases *leases;
    bool shared;
} segment;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static halo_arena *open_arenas;

static void lock_list(void) {
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void) {
    pthread_mutex_unlock(&list_lock);
}

/* As with any other memory, what the child of a fork writes is its own. */
static void leave_arenas_to_parent(void) {
    for (; open_arenas; open_arenas = open_arenas->next) halo_mapping_make_private(&open_arenas->mapping);
    unlock_list();
}

static void watch_forks(void) {
    (void)pthread_atfork(lock_list, unlock_list, leave_arenas_to_parent);
}

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t at_most(size_t bytes, int resource, size_t share) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return bytes;
    return limit.rlim_cur / share < bytes ? limit.rlim_cur / share : bytes;
}

static size_t file_bytes(void) {
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * page_bytes(), most = halo_segment_start(1);
    /* A file beyond this limit raises a signal. */
    return at_most(memory < most ? memory : most, RLIMIT_FSIZE, 1) / UNIT * UNIT;
}

/*
 * Peers learn of this process's death when a lock on the file ends. The lock belongs to an opening of the file that
 * only a mapping holds, so the program cannot end it by closing descriptors, and no child can keep it.
 */
static halo_status show_life(halo_arena *arena, int file) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const int again = open(path, O_RDWR | O_CLOEXEC);
    if (again < 0) return halo_mapping_refused("opening shared memory in /proc");
    struct flock alive = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    void *page = fcntl(again, F_OFD_SETLK, &alive) == 0 ? mmap(NULL, 1, PROT_NONE, MAP_SHARED, again, 0) : MAP_FAILED;
    if (page != MAP_FAILED) arena->sign_of_life = page;
    const bool shown = page != MAP_FAILED && madvise(page, 1, MADV_DONTFORK) == 0;
    const halo_status status = shown ? HALO_OK : halo_mapping_refused("locking shared memory");
    (void)close(again);
    return status;
}

static halo_status create(halo_arena *arena, size_t bytes, halo_descriptor *file) {
    const int number = memfd_create("halo", MFD_CLOEXEC);
    if (number < 0) return halo_mapping_refused("memfd_create");
    HALO_TRY(halo_descriptor_keep(number, file));
    if (fchmod(number, S_IRUSR | S_IWUSR) != 0 || ftruncate(number, (off_t)bytes) != 0)
        return halo_mapping_refused("preparing shared memory");
    HALO_TRY(show_life(arena, number));
    HALO_TRY(halo_leases_add(&arena->in_file, (halo_lease){0, UNIT}));
    const uint64_t cookie = (uint64_t)(halo_seconds() * 1e9) ^ (uint64_t)getpid() << 40 ^ (uintptr_t)arena;
    arena->address = (halo_arena_address){getpid(), *file, bytes, cookie};
    return halo_mapping_create(&arena->mapping, file, cookie);
}

halo_status halo_arena_open(halo_arena *arena, int sharers) {
    *arena = (halo_arena){.sharers = sharers, .lock = PTHREAD_MUTEX_INITIALIZER};
    const size_t bytes = file_bytes();
    if (bytes <= UNIT) return HALO_FAIL(HALO_ERR_MEMORY, "the limit on the size of files leaves no room");
    halo_descriptor file = {0};
    halo_standard_descriptors_reserve();
    const halo_status status = create(arena, bytes, &file);
    halo_standard_descriptors_release();
    if (status != HALO_OK) {
        halo_descriptor_close(&file);
        halo_arena_close(arena);
        return status;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock_list();
    arena->next = open_arenas;
    open_arenas = arena;
    unlock_list();
    return HALO_OK;
}

void halo_arena_close(halo_arena *arena) {
    lock_list();
    halo_arena **place = &open_arenas;
    while (*place && *place != arena) place = &(*place)->next;
    if (*place) *place = arena->next;
    unlock_list();
    halo_mapping_detach(&arena->mapping);
    if (arena->sign_of_life) (void)munmap(arena->sign_of_life, 1);
    for (size_t i = 0; i < arena->segments.count; i++) halo_leases_destroy(arena->segments.items[i].leases);
    free(arena->segments.items);
    halo_leases_destroy(arena->in_file);
    *arena = (halo_arena){.lock = PTHREAD_MUTEX_INITIALIZER};
}

typedef struct {
    size_t bytes, shared_bytes;
    int unshared;
    int first_free;
} census;

static census take_census(const halo_arena *arena) {
    census all = {.first_free = (int)arena->segments.count};
    for (int i = all.first_free - 1; i >= 0; i--) {
        const segment *each = &arena->segments.items[i];
        all.bytes += each->in_file.bytes;
        if (each->in_file.bytes == 0)
            all.first_free = i;
        else if (each->shared)
            all.shared_bytes += each->in_file.bytes;
        else
            all.unshared++;
    }
    return all;
}

static bool has_room(const halo_arena *arena, const census *all, size_t bytes) {
    /* A process may come to map the arenas of the whole node. They get an eighth of a limit on its address space. */
    const size_t share = at_most(SIZE_MAX, RLIMIT_AS, 8 * (size_t)arena->sharers);
    return all->first_free < HALO_MOST_SEGMENTS && all->bytes + bytes <= (share > UNIT ? share : UNIT) &&
           bytes <= arena->address.bytes - halo_leases_first_fit(arena->in_file, bytes);
}

static halo_status no_room(size_t bytes) {
    return HALO_FAIL(HALO_ERR_MEMORY, "shared memory has no room for %zu bytes", bytes);
}

static halo_status add_segment(halo_arena *arena, const census *all, size_t needed, bool shared) {
    /* A multiple of the lease, since more of its size tend to follow. */
    size_t bytes = halo_round_up(shared ? halo_round_up(all->shared_bytes / GROWTH + 1, needed) : needed, UNIT);
    if (!has_room(arena, all, bytes)) bytes = halo_round_up(needed, UNIT);
    if (!has_room(arena, all, bytes)) return no_room(needed);
    if ((size_t)all->first_free == arena->segments.count) HALO_TRY(HALO_PUSH(&arena->segments, (segment){0}));
    const halo_lease in_file = {halo_leases_first_fit(arena->in_file, bytes), bytes};
    HALO_TRY(halo_leases_add(&arena->in_file, in_file));
    const halo_status status = halo_mapping_add_segment(&arena->mapping, all->first_free, in_file);
    if (status == HALO_OK)
        arena->segments.items[all->first_free] = (segment){in_file, NULL, shared};
    else
        (void)halo_leases_remove(&arena->in_file, in_file.offset, arena->address.bytes);
    return status;
}

static void remove_segment(halo_arena *arena, int number) {
    segment *own = &arena->segments.items[number];
    assert(!own->leases);
    halo_mapping_remove_segment(&arena->mapping, number);
    (void)halo_leases_remove(&arena->in_file, own->in_file.offset, arena->address.bytes);
    *own = (segment){0};
}

/* The first shared segment that has room, or -1. */
static int first_fit(const halo_arena *arena, size_t bytes) {
    for (size_t i = 0; i < arena->segments.count; i++) {
        const segment *each = &arena->segments.items[i];
        if (each->shared && bytes <= each->in_file.bytes - halo_leases_first_fit(each->leases, bytes)) return (int)i;
    }
    return -1;
}

static halo_status take(halo_arena *arena, size_t bytes, halo_lease *lease) {
    const bool shared = bytes < LARGE_BYTES || take_census(arena).unshared == HALO_MOST_SEGMENTS - MOST_SHARED_SEGMENTS;
    int number = shared ? first_fit(arena, bytes) : -1;
    if (number < 0) {
        const census all = take_census(arena);
        HALO_TRY(add_segment(arena, &all, bytes, shared));
        number = all.first_free;
    }
    segment *own = &arena->segments.items[number];
    const size_t within = halo_leases_first_fit(own->leases, bytes);
    const halo_status status = halo_leases_add(&own->leases, (halo_lease){within, bytes});
    if (status == HALO_OK) *lease = (halo_lease){halo_segment_start(number) + within, bytes};
    if (!own->leases) remove_segment(arena, number);
    return status;
}

halo_status halo_arena_lease(halo_arena *arena, size_t bytes, halo_lease *lease) {
    assert(bytes > 0);
    if (bytes > arena->address.bytes) return no_room(bytes);
    pthread_mutex_lock(&arena->lock);
    const halo_status status = take(arena, halo_round_up(bytes, page_bytes()), lease);
    pthread_mutex_unlock(&arena->lock);
    return status;
}

char *halo_arena_at(halo_arena *arena, size_t offset) {
    char *data = NULL;
    (void)halo_mapping_resolve(&arena->mapping, offset, &data);
    assert(data);
    return data;
}

void halo_arena_return(halo_arena *arena, halo_lease lease) {
    pthread_mutex_lock(&arena->lock);
    const int number = halo_segment_of(lease.offset);
    segment *own = &arena->segments.items[number];
    size_t start = lease.offset - halo_segment_start(number), end = start + lease.bytes;
    const halo_lease gap = halo_leases_remove(&own->leases, start, own->in_file.bytes);
    /* One small segment stays, or a loop that allocates and frees would map it each time. */
    if (!own->leases && !(own->shared && take_census(arena).shared_bytes == UNIT)) {
        remove_segment(arena, number);
    } else {
        /* Huge pages reach beyond a lease. Clearing all of the gap would take time in the size of the gap. */
        const size_t low = start / UNIT * UNIT, high = halo_round_up(end, UNIT), gap_end = gap.offset + gap.bytes;
        if (gap.offset <= low && low + UNIT <= gap_end) start = low;
        if (gap.offset <= high - UNIT && high <= gap_end) end = high;
        halo_mapping_discard(&arena->mapping, halo_segment_start(number) + start, end - start);
    }
    pthread_mutex_unlock(&arena->lock);
}

/* Only smaps tells, by a line among those that follow the mapping's own. */
static bool is_on_huge_pages(const char *mapped) {
    halo_standard_descriptors_reserve();
    FILE *smaps = fopen("/proc/self/smaps", "re");
    halo_standard_descriptors_release();
    static const char key[] = "ShmemPmdMapped:";
    bool found = false, huge = false;
    for (char line[512], *end; smaps && fgets(line, sizeof line, smaps);) {
        const uintptr_t start = strtoull(line, &end, 16);
        if (*end == '-') found = start <= (uintptr_t)mapped && (uintptr_t)mapped < strtoull(end + 1, NULL, 16);
        if (!found || strncmp(line, key, sizeof key - 1) != 0) continue;
        huge = strtoull(line + sizeof key - 1, NULL, 10) > 0;
        break;
    }
    if (smaps) (void)fclose(smaps);
    return huge;
}

halo_status halo_arena_try_huge_pages(halo_arena *arena) {
    halo_lease lease;
    HALO_TRY(halo_arena_lease(arena, LARGE_BYTES, &lease));
    char *data = halo_arena_at(arena, lease.offset);
    halo_mapping_prefer_huge(&arena->mapping, lease.offset, 1);
    const halo_status status = halo_mapping_reserve(&arena->mapping, lease.offset, 1);
    if (status == HALO_OK) *(volatile char *)data = 0;
    const bool huge = status == HALO_OK && is_on_huge_pages(data);
    halo_arena_return(arena, lease);
    if (huge || status != HALO_OK) return status;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the kernel gave none; before Linux 6.1 it needs \"advise\" in "
                                           "/sys/kernel/mm/transparent_hugepage/shmem_enabled");
}
