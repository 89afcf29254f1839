/* Many combinations take little more memory than the largest of them. */
#include "fixture.h"

#include "sim/gpu.h"

#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The most that one of the arenas which this process has open holds. */
static int64_t shared_bytes(void) {
    int64_t most = 0;
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char target[256] = "";
        struct stat file;
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 && strstr(target, "memfd:halo") &&
            fstatat(dirfd(folder), entry->d_name, &file, 0) == 0 && 512 * file.st_blocks > most)
            most = 512 * file.st_blocks;
    }
    if (folder) closedir(folder);
    return most;
}

static int64_t bytes_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd) + shared_bytes() +
           (place != ON_HOST && test_gpu_is_simulated() ? test_gpu_count().live_bytes : 0);
}

static int64_t streams_in_use(void) {
    return place != ON_HOST && test_gpu_is_simulated() ? test_gpu_count().live_streams : 0;
}

void test_memory(void) {
    /* A message of 512 KiB is large enough for copy streams. With buffers of their own, each would take 2 MiB. */
    enum { LEVELS = 32768, BYTES_FOR_EACH = 64 << 10 };
    const int combinations = place == ON_HOST ? 100 : 8;
    const line on = line_create("chunk=1048576");
    const column u = column_create(LEVELS, 1);
    int64_t before = 0, streams = 0;
    for (int i = 0; i <= combinations; i++) {
        const halo_view view = halo_view_slice(u.view, 1, 0, LEVELS - i, 1);
        OK(halo_grid_update_like(on.grid, 1, &view, on.like, 2, NULL, stream));
        if (i == 0) before = bytes_in_use(), streams = streams_in_use();
    }
    const int64_t each = (bytes_in_use() - before) / combinations;
    if (rank == 0) printf("%lld bytes for each further combination\n", (long long)each);
    CHECK(each < BYTES_FOR_EACH && column_has(&u, 1, 2, 2));
    CHECK(streams_in_use() == streams);
    line_destroy(&on);
    buffer_destroy(&u.memory);
}
