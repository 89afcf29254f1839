#include "runtime/api/update_lines.h"

#include "core/prefetch.h"
#include "runtime/exchange/host_driver.h"

/* The processor follows a longer range by itself. */
enum { MOST_BYTES = 4096 };

static void add(halo_update_lines *lines, const void *from, const void *to) {
    const uintptr_t start = (uintptr_t)from, end = (uintptr_t)to;
    if (lines->count < HALO_UPDATE_RANGES && end > start)
        lines->ranges[lines->count++] = (halo_range){from, end - start < MOST_BYTES ? end - start : MOST_BYTES};
}

static void add_pool(halo_update_lines *lines, const halo_pool *pool) {
    halo_range pages[HALO_UPDATE_RANGES];
    const int count = halo_pool_ranges(pool, pages, HALO_UPDATE_RANGES);
    for (int i = 0; i < count; i++) add(lines, pages[i].start, pages[i].start + pages[i].bytes);
}

void halo_update_lines_list(halo_update_lines *lines, const halo_exchange *exchange, const void *views, size_t bytes) {
    const halo_program *program = exchange->program;
    const halo_connections *all = program->connections;
    lines->count = 0;
    add(lines, views, (const char *)views + bytes);
    add(lines, exchange, exchange->failure.text);
    add(lines, &exchange->reported, exchange + 1);
    add(lines, program, program + 1);
    add(lines, all, all + 1);
    add(lines, program->options, program->options->trace);
    add(lines, exchange->base, (const char *)exchange->driver + sizeof(halo_host_driver));
    add(lines, program->schedule.sends, program->schedule.recvs + program->schedule.nrecvs);
    add_pool(lines, &all->pool);
    add_pool(lines, &program->pool);
}

void halo_update_lines_fetch(const halo_update_lines *lines) {
    for (const halo_range *range = lines->ranges; range < lines->ranges + lines->count; range++) {
        for (size_t at = 0; at < range->bytes; at += HALO_CACHE_LINE) halo_prefetch_read(range->start + at);
        halo_prefetch_read(range->start + range->bytes - 1);
    }
}
