#include "comm/mapping.h"

#include "core/alloc.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14 */
#endif
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1 */
#endif

enum { UNIT = HALO_SEGMENT_UNIT, READ_WRITE = PROT_READ | PROT_WRITE };

/* With no plan left, a peer keeps segments of rings, which the next commit is likely to need. */
enum { KEPT_SEGMENT_BYTES = 16 << 20 };

/*
 * Exchanges read these with no lock while other threads allocate, so each is one word, with its size in the low bits
 * and its start above. Both count in units. An entry of the table has a serial number on top, which tells a segment
 * from an earlier one in the same place. 0 is none.
 */
enum { SIZE_BITS = 23 };
static_assert((uint64_t)UNIT << SIZE_BITS == (uint64_t)1 << HALO_SEGMENT_BITS, "a size can span any segment");

struct halo_segment_table {
    uint64_t cookie;
    _Atomic uint64_t entries[HALO_MOST_SEGMENTS]; /* where in the file */
};

typedef struct {
    _Atomic uint64_t entry; /* as it was when the segment was mapped */
    _Atomic uint64_t range; /* where in memory */
    char *base;
} view;

struct halo_segment_views {
    atomic_int count; /* none beyond has ever been mapped */
    uint64_t serial;
    view of[HALO_MOST_SEGMENTS];
};

static uint64_t word_of(size_t start, size_t bytes) {
    return start / UNIT << SIZE_BITS | bytes / UNIT;
}

static size_t bytes_of(uint64_t word) {
    return word % (1U << SIZE_BITS) * UNIT;
}

static size_t file_offset_of(uint64_t entry) {
    return bytes_of(entry >> SIZE_BITS);
}

static size_t within_segment(size_t offset) {
    return offset - halo_segment_start(halo_segment_of(offset));
}

halo_status halo_mapping_refused(const char *what) {
    const bool shortage = errno == ENOMEM || errno == ENOSPC || errno == EAGAIN;
    return HALO_FAIL(shortage ? HALO_ERR_MEMORY : HALO_ERR_UNSUPPORTED, "%s failed: %s", what, strerror(errno));
}

/* New descriptors take the lowest free number, so a high one means that few are left for the program. */
static halo_status spare_descriptors(const halo_descriptor *file) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)file->number < limit.rlim_cur / 2) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "half of the file descriptors that the process may have are in use");
}

static halo_status map_table(halo_mapping *mapping, const halo_descriptor *file) {
    HALO_TRY(spare_descriptors(file));
    struct halo_segment_views *views = halo_calloc(1, sizeof *views);
    if (!views) return HALO_ERR_MEMORY;
    struct halo_segment_table *table = mmap(NULL, sizeof *table, READ_WRITE, MAP_SHARED, (int)file->number, 0);
    if (table == MAP_FAILED) {
        const halo_status status = halo_mapping_refused("mapping shared memory");
        free(views);
        return status;
    }
    *mapping = (halo_mapping){table, views, *file, PTHREAD_MUTEX_INITIALIZER, 0};
    return HALO_OK;
}

halo_status halo_mapping_create(halo_mapping *mapping, const halo_descriptor *file, uint64_t cookie) {
    if (pwrite((int)file->number, &cookie, sizeof cookie, 0) != sizeof cookie)
        return halo_mapping_refused("preparing shared memory");
    return map_table(mapping, file);
}

static halo_status not_the_arena(void) {
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the peer is in another PID namespace, or has closed halo's descriptor");
}

halo_status halo_mapping_adopt(halo_mapping *mapping, const halo_arena_address *address, halo_descriptor file) {
    uint64_t cookie;
    const bool right = file.device == address->file.device && file.inode == address->file.inode &&
                       pread((int)file.number, &cookie, sizeof cookie, 0) == sizeof cookie && cookie == address->cookie;
    const halo_status status = right ? map_table(mapping, &file) : not_the_arena();
    if (status != HALO_OK) halo_descriptor_close(&file);
    return status;
}

halo_status halo_mapping_attach(halo_mapping *mapping, const halo_arena_address *address) {
    char path[64], target[32] = "";
    (void)snprintf(path, sizeof path, "/proc/%lld/fd/%lld", (long long)address->pid, (long long)address->file.number);
    /* The path may name some other file, which must not even be opened. */
    if (readlink(path, target, sizeof target - 1) < 0)
        return halo_mapping_refused("finding the peer's shared memory in /proc");
    static const char ours[] = "/memfd:halo";
    if (strncmp(target, ours, sizeof ours - 1) != 0) return not_the_arena();
    halo_standard_descriptors_reserve();
    const int number = open(path, O_RDWR | O_CLOEXEC);
    halo_standard_descriptors_release();
    if (number < 0) return halo_mapping_refused("opening the peer's shared memory");
    halo_descriptor file;
    HALO_TRY(halo_descriptor_keep(number, &file));
    return halo_mapping_adopt(mapping, address, file);
}

static void unmap(view *own) {
    const size_t bytes = bytes_of(atomic_exchange(&own->range, 0));
    atomic_store(&own->entry, 0);
    if (bytes != 0) (void)munmap(own->base, bytes);
}

void halo_mapping_detach(halo_mapping *mapping) {
    if (!mapping->table) return;
    for (int i = 0; i < mapping->views->count; i++) unmap(&mapping->views->of[i]);
    (void)munmap(mapping->table, sizeof *mapping->table);
    halo_descriptor_close(&mapping->file);
    free(mapping->views);
    *mapping = (halo_mapping){0};
}

static bool map_at(const halo_mapping *mapping, char *base, size_t from, size_t bytes) {
    const int file = halo_descriptor_number(&mapping->file);
    if (file >= 0) return mmap(base, bytes, READ_WRITE, MAP_SHARED | MAP_FIXED, file, (off_t)from) != MAP_FAILED;
    /*
     * The program has closed the descriptor. But a mapping can be duplicated at any length, and the table is one. These
     * go straight to the kernel, because a library that hooks mremap() may drop its optional argument.
     */
    const long whole = syscall(SYS_mremap, mapping->table, 0L, from + bytes, (long)MREMAP_MAYMOVE);
    if (whole == -1) return false;
    const long flags = MREMAP_MAYMOVE | MREMAP_FIXED;
    const bool moved = syscall(SYS_mremap, whole + (long)from, bytes, bytes, flags, base) != -1;
    (void)syscall(SYS_munmap, whole, moved ? from : from + bytes);
    return moved;
}

static halo_status map_segment(halo_mapping *mapping, int segment, uint64_t entry, bool dumped) {
    const size_t bytes = bytes_of(entry);
    char *room = mmap(NULL, bytes + UNIT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED) return halo_mapping_refused("mapping shared memory");
    const size_t lead = halo_round_up((uintptr_t)room, UNIT) - (uintptr_t)room;
    char *base = room + lead;
    if (!map_at(mapping, base, file_offset_of(entry), bytes)) {
        const halo_status status = halo_mapping_refused("mapping shared memory");
        (void)munmap(room, bytes + UNIT);
        return status;
    }
    if (lead != 0) (void)munmap(room, lead);
    (void)munmap(base + bytes, UNIT - lead);
    if (!dumped) (void)madvise(base, bytes, MADV_DONTDUMP);
    view *own = &mapping->views->of[segment];
    own->base = base;
    atomic_store(&own->entry, entry);
    atomic_store(&own->range, word_of((uintptr_t)base, bytes));
    if (segment >= mapping->views->count) mapping->views->count = segment + 1;
    return HALO_OK;
}

halo_status halo_mapping_add_segment(halo_mapping *mapping, int segment, halo_lease in_file) {
    assert(in_file.offset % UNIT == 0 && in_file.bytes % UNIT == 0 && mapping->table->entries[segment] == 0);
    const uint64_t entry = ++mapping->views->serial << 2 * SIZE_BITS | word_of(in_file.offset, in_file.bytes);
    HALO_TRY(map_segment(mapping, segment, entry, true));
    atomic_store(&mapping->table->entries[segment], entry);
    return HALO_OK;
}

void halo_mapping_remove_segment(halo_mapping *mapping, int segment) {
    view *own = &mapping->views->of[segment];
    const size_t bytes = bytes_of(own->entry);
    (void)munlock(own->base, bytes);
    halo_mapping_discard(mapping, halo_segment_start(segment), bytes);
    atomic_store(&mapping->table->entries[segment], 0);
    unmap(own);
}

void halo_mapping_make_private(const halo_mapping *mapping) {
    const long file = halo_descriptor_number(&mapping->file);
    const long access = READ_WRITE, flags = MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE;
    for (const view *own = mapping->views->of; own < mapping->views->of + mapping->views->count; own++) {
        const size_t bytes = bytes_of(own->range);
        /* A network library may hook mmap(), with a lock that some thread of the parent has held at the fork. */
        if (bytes != 0 && syscall(SYS_mmap, own->base, bytes, access, flags, file, file_offset_of(own->entry)) == -1)
            (void)mprotect(own->base, bytes, PROT_READ);
    }
}

/* With the lock held. */
static void trim(halo_mapping *mapping, size_t most_bytes) {
    for (int i = 0; i < mapping->views->count; i++) {
        view *own = &mapping->views->of[i];
        if (own->entry != mapping->table->entries[i] || bytes_of(own->entry) > most_bytes) unmap(own);
    }
}

static halo_status map_listed(halo_mapping *mapping, int segment, uint64_t entry) {
    if (entry == 0) return HALO_FAIL(HALO_ERR_TRANSPORT, "the peer has freed memory that is still in use");
    pthread_mutex_lock(&mapping->lock);
    trim(mapping, SIZE_MAX);
    const bool mapped = mapping->views->of[segment].entry == entry;
    const halo_status status = mapped ? HALO_OK : map_segment(mapping, segment, entry, false);
    pthread_mutex_unlock(&mapping->lock);
    return status;
}

halo_status halo_mapping_resolve(halo_mapping *mapping, size_t offset, char **data) {
    const int segment = halo_segment_of(offset);
    assert(segment < HALO_MOST_SEGMENTS);
    const view *own = &mapping->views->of[segment];
    const uint64_t entry = mapping->table->entries[segment];
    if (entry == 0 || own->entry != entry) HALO_TRY(map_listed(mapping, segment, entry));
    *data = own->base + within_segment(offset);
    return HALO_OK;
}

static bool find_in(const halo_mapping *mapping, int segment, const void *data, size_t *offset) {
    const uint64_t range = mapping->views->of[segment].range;
    const size_t within = (uintptr_t)data - (range >> SIZE_BITS) * UNIT;
    if (within >= bytes_of(range)) return false;
    *offset = halo_segment_start(segment) + within;
    return true;
}

bool halo_mapping_find(const halo_mapping *mapping, const void *data, size_t *offset) {
    const int count = mapping->views ? mapping->views->count : 0, guess = halo_segment_of(*offset);
    if (guess < count && find_in(mapping, guess, data, offset)) return true;
    for (int segment = 0; segment < count; segment++)
        if (find_in(mapping, segment, data, offset)) return true;
    return false;
}

static void count_plans(halo_mapping *mapping, int change) {
    pthread_mutex_lock(&mapping->lock);
    mapping->plans += change;
    trim(mapping, mapping->plans > 0 ? SIZE_MAX : KEPT_SEGMENT_BYTES);
    pthread_mutex_unlock(&mapping->lock);
}

void halo_mapping_retain(halo_mapping *mapping) {
    count_plans(mapping, 1);
}

void halo_mapping_release(halo_mapping *mapping) {
    count_plans(mapping, -1);
}

void halo_mapping_prefer_huge(halo_mapping *mapping, size_t offset, size_t bytes) {
    const view *own = &mapping->views->of[halo_segment_of(offset)];
    /* For the whole segment, since advice for a part would split the mapping. */
    (void)madvise(own->base, bytes_of(own->entry), MADV_HUGEPAGE);
    const size_t start = within_segment(offset);
    for (size_t page = start / UNIT * UNIT; page < start + bytes; page += UNIT) {
        /*
         * Where shmem_enabled is "advise", a fault gets a huge page, and fallocate() does not. So the kernel is made to
         * write a byte: with no memory that gives an error, where a store would raise a signal.
         */
        if (mincore(own->base, 1, (unsigned char *)own->base + (page < start ? start : page)) != 0) return;
        /* Where it is "never", only this does. */
        (void)madvise(own->base + page, UNIT, MADV_COLLAPSE);
    }
}

halo_status halo_mapping_reserve(halo_mapping *mapping, size_t offset, size_t bytes) {
    char *data;
    HALO_TRY(halo_mapping_resolve(mapping, offset, &data));
    const int file = halo_descriptor_number(&mapping->file);
    if (file < 0) {
        const size_t lead = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
        if (madvise(data - lead, lead + bytes, MADV_POPULATE_WRITE) == 0) return HALO_OK;
        return halo_mapping_refused("the program has closed halo's descriptor, and reserving shared memory without it");
    }
    const size_t from = file_offset_of(mapping->views->of[halo_segment_of(offset)].entry) + within_segment(offset);
    /* In steps, because an interruption undoes the whole call, and a profiler's timer would undo each try. */
    for (size_t done = 0; done < bytes;) {
        const size_t step = bytes - done < UNIT ? bytes - done : UNIT;
        if (fallocate(file, 0, (off_t)(from + done), (off_t)step) == 0)
            done += step;
        else if (errno != EINTR)
            return halo_mapping_refused("reserving shared memory");
    }
    return HALO_OK;
}

void halo_mapping_discard(halo_mapping *mapping, size_t offset, size_t bytes) {
    /* Not by punching the file: a network's registration cache sees only calls that name the address. */
    (void)madvise(mapping->views->of[halo_segment_of(offset)].base + within_segment(offset), bytes, MADV_REMOVE);
}

bool halo_arena_file_is_orphan(const halo_descriptor *file) {
    const int number = halo_descriptor_number(file);
    struct flock alive = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    return number >= 0 && fcntl(number, F_OFD_GETLK, &alive) == 0 && alive.l_type == F_UNLCK;
}
