#include "plan/schedule/schedule.h"

#include "plan/spec/fields.h"

#include <inttypes.h>
#include <stdlib.h>

void halo_schedule_clear(halo_schedule *schedule) {
    free(schedule->pack.items);
    free(schedule->local.items);
    free(schedule->unpack.items);
    free(schedule->aliases.items);
    free(schedule->bindings.items);
    free(schedule->footprints.items);
    halo_pool_clear(&schedule->pool);
    *schedule = (halo_schedule){0};
}

static void print_messages(const char *verb, const char *way, const halo_message messages[], int count,
                           halo_text *text) {
    for (int i = 0; i < count; i++) {
        const halo_message *message = &messages[i];
        halo_text_add(text, "%s %d: %s%" PRId64 " bytes %s rank %d", verb, i, message->variable ? "at most " : "",
                      message->bytes, way, message->peer);
        if (message->array >= 0)
            halo_text_add(text, ", in place at array %d%+" PRId64, message->array, message->offset);
        halo_text_add(text, "\n");
    }
}

static void print_end(const halo_schedule *schedule, int ndim, const halo_end *end, halo_text *text) {
    static const char *const kinds[] = {"array", "send", "receive", "scratch"};
    const int firsts[] = {0, halo_send_slot(schedule, 0), halo_recv_slot(schedule, 0), halo_scratch_slot(schedule, 0)};
    int kind = 3;
    while (end->slot < firsts[kind]) kind--;
    halo_text_add(text, " %s%s %d%+" PRId64 " %sby %s", end->negate ? "minus " : "", kinds[kind],
                  end->slot - firsts[kind], end->offset, end->index ? "indexed " : "",
                  halo_tuple_of(ndim, end->stride).chars);
}

static void print_copies(const halo_schedule *schedule, const char *verb, const halo_copy_list *list, halo_text *text) {
    for (size_t i = 0; i < list->count; i++) {
        const halo_copy *copy = &list->items[i];
        halo_text_add(text, "%s %s %s: to", verb, halo_datatype_info(copy->type)->name,
                      halo_tuple_of(copy->ndim, copy->extent).chars);
        print_end(schedule, copy->ndim, &copy->to, text);
        halo_text_add(text, ", %s",
                      copy->nfrom == 0   ? "a constant"
                      : copy->nfrom == 1 ? "from"
                                         : halo_op_name(copy->op));
        for (int k = 0; k < copy->nfrom; k++) {
            if (k > 0) halo_text_add(text, ",");
            print_end(schedule, copy->ndim, &copy->from[k], text);
        }
        halo_text_add(text, "\n");
    }
}

void halo_schedule_print(const halo_schedule *schedule, halo_text *text) {
    print_messages("send", "to", schedule->sends, schedule->nsends, text);
    print_messages("receive", "from", schedule->recvs, schedule->nrecvs, text);
    for (int i = 0; i < schedule->nloopbacks; i++)
        halo_text_add(text, "loopback: to array %d, from array %d\n", schedule->loopbacks[i].to,
                      schedule->loopbacks[i].from);
    print_copies(schedule, "pack", &schedule->pack, text);
    print_copies(schedule, "local", &schedule->local, text);
    print_copies(schedule, "unpack", &schedule->unpack, text);
}
