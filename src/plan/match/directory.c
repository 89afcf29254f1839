/*
 * Finding the owners of numbered ghosts. Numbers are filed in pages, and each page has a home rank. Owners enrol their
 * runs of numbers there, and the holders of ghosts ask there. A rank whose numbers lie close together thus writes to
 * few others, and no rank sees more than its share of the pages.
 *
 * Say that rank 1 owns the numbers 100 to 199 as its entries 0 to 99, and rank 0 has a ghost of number 130. Both write
 * to the home of page 0. It sorts what it gets by number, finds the question after the run that holds it, and tells
 * rank 0 to ask rank 1 for entry 30.
 *
 * A field with a source enrols nothing, and asks about all of its entries among the numbers of the source.
 */
#include "plan/match/directory.h"

#include "plan/match/requests.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum { PAGE_NUMBERS = 4096 };

/* An owner's run of `count` numbers and entries; or question number `entry` of the group whose number is -`count`. */
typedef struct {
    int64_t number, entry;
    int group, count;
} card;

typedef struct {
    int64_t ghost, entry;
    int group, owner;
} answer;

static uint64_t page_key(int64_t number) {
    return halo_key_mix((uint64_t)(number / PAGE_NUMBERS));
}

static int home_of(const halo_common *common, int64_t number) {
    return (int)(page_key(number) % (uint64_t)common->spec->nranks);
}

static halo_status post(const halo_common *common, card posted, halo_drafts *outbox) {
    return halo_drafts_write(outbox, home_of(common, posted.number), &posted, sizeof posted);
}

/* A field asks about its entries from this one on. */
static int64_t first_asked(const halo_spec_entry *field) {
    return field->source ? 0 : field->numbering.nowned + (field->is_source ? field->numbering.nghosts : 0);
}

static size_t question_count(const halo_spec_entry *field) {
    return (size_t)(field->numbering.nowned + field->numbering.nghosts - first_asked(field));
}

halo_status halo_directory_enrol(const halo_common *common, halo_drafts *outbox) {
    for (int group = 0; group < halo_common_count(common); group++) {
        const halo_spec_entry *field = halo_common_entry(common, group);
        const halo_numbering *numbers = &field->numbering;
        for (int64_t first = 0, end = 1; !field->source && first < numbers->nowned; first = end++) {
            const int64_t *owned = numbers->owned;
            while (end < numbers->nowned && owned[end] - owned[end - 1] == 1 && owned[end] % PAGE_NUMBERS != 0) end++;
            HALO_TRY(post(common, (card){owned[first], first, group, (int)(end - first)}, outbox));
        }
        const int giver = halo_common_giver(common, group);
        for (int64_t first = first_asked(field), at = first; at < numbers->nowned + numbers->nghosts; at++) {
            const int64_t number = at < numbers->nowned ? numbers->owned[at] : numbers->ghosts[at - numbers->nowned];
            HALO_TRY(post(common, (card){number, at - first, giver, -group}, outbox));
        }
    }
    return HALO_OK;
}

typedef struct {
    card card;
    int writer;
} filed;

static const char *label_of(const halo_common *common, const filed *entry) {
    return halo_entry_label(halo_common_entry(common, entry->card.group));
}

/* `run` is the last run that starts at or before the card's number, or NULL. */
static halo_status process(const halo_common *common, const filed *next, const filed *run, halo_drafts *outbox) {
    const card *c = &next->card;
    const bool owned = run && run->card.group == c->group && c->number - run->card.number < run->card.count;
    if (!owned && (c->count > 0 || halo_common_entry(common, -c->count)->source)) return HALO_OK;
    if (!owned)
        return HALO_FAIL(HALO_ERR_MISMATCH,
                         "%s: number %" PRId64 ", ghost " HALO_INDEX "%" PRId64 " of rank %d, has no owner",
                         label_of(common, next), c->number, c->entry, next->writer);
    const int64_t entry = run->card.entry + (c->number - run->card.number);
    if (c->count > 0)
        return HALO_FAIL(run->writer == next->writer ? HALO_ERR_ARGUMENT : HALO_ERR_MISMATCH,
                         "%s: number %" PRId64 " has two owners: entry " HALO_INDEX "%" PRId64
                         " of rank %d, and entry " HALO_INDEX "%" PRId64 " of rank %d",
                         label_of(common, next), c->number, entry, run->writer, c->entry, next->writer);
    return halo_drafts_write(outbox, next->writer, &(answer){c->entry, entry, -c->count, run->writer}, sizeof(answer));
}

/* It keeps a mismatch and goes on, since a rank's own mistake would outrank it. */
static halo_status answer_all(const halo_common *common, const filed cards[], halo_keyed order[], size_t count,
                              halo_failure *mismatch, halo_drafts *outbox) {
    /* By field, then by number, with a run before the questions about its first number. */
    for (size_t i = 0; i < count; i++)
        order[i] = (halo_keyed){(uint64_t)cards[i].card.number << 1 | (cards[i].card.count <= 0), i};
    HALO_TRY(halo_sort_keyed(order, count));
    for (size_t i = 0; halo_common_count(common) > 1 && i < count; i++)
        order[i].key = (uint64_t)cards[order[i].item].card.group;
    HALO_TRY(halo_sort_keyed(order, count));

    const filed *run = NULL;
    for (size_t i = 0; i < count; i++) {
        const filed *next = &cards[order[i].item];
        const halo_status status = process(common, next, run, outbox);
        if (status == HALO_ERR_MISMATCH)
            (void)halo_failure_keep(mismatch, status);
        else
            HALO_TRY(status);
        if (next->card.count > 0) run = next;
    }
    return HALO_OK;
}

/* A home deals its pages into drawers that fit in cache, and answers drawer by drawer. */
typedef struct {
    size_t ndrawers;
    size_t *next; /* each drawer's next free place in `cards` */
    filed *cards;
    HALO_ARRAY(halo_keyed) order;
} cabinet;

/* Without `cards`, it only counts. */
static void deal(const halo_mail *inbox, size_t ndrawers, size_t next[], filed cards[]) {
    for (size_t i = 0; i < inbox->count; i++) {
        halo_reader letter = halo_letter_open(&inbox->items[i]);
        for (card read; halo_letter_read(&letter, &read, sizeof read);) {
            const size_t place = next[halo_key_mix(page_key(read.number)) % ndrawers]++;
            if (cards) cards[place] = (filed){read, inbox->items[i].peer};
        }
    }
}

static halo_status answer_drawers(const halo_common *common, const halo_mail *inbox, cabinet *c, halo_drafts *outbox) {
    deal(inbox, c->ndrawers, c->next + 1, NULL);
    for (size_t drawer = 1; drawer < c->ndrawers; drawer++) c->next[drawer] += c->next[drawer - 1];
    deal(inbox, c->ndrawers, c->next, c->cards);
    halo_failure mismatch = {0};
    for (size_t drawer = 0, first = 0; drawer < c->ndrawers; first = c->next[drawer++]) {
        const size_t count = c->next[drawer] - first;
        HALO_TRY(halo_reserve(&c->order.items, &c->order.capacity, count, sizeof(halo_keyed)));
        HALO_TRY(answer_all(common, c->cards + first, c->order.items, count, &mismatch, outbox));
    }
    return halo_failure_raise(&mismatch);
}

halo_status halo_directory_answer(const halo_common *common, const halo_mail *inbox, halo_drafts *outbox) {
    size_t count = 0;
    for (size_t i = 0; i < inbox->count; i++) count += inbox->items[i].bytes.count / sizeof(card);
    cabinet c = {.ndrawers = count / PAGE_NUMBERS + 1, .cards = halo_buffer_alloc(count * sizeof(filed))};
    c.next = halo_calloc(c.ndrawers + 1, sizeof *c.next);
    const halo_status status = c.cards && c.next ? answer_drawers(common, inbox, &c, outbox) : HALO_ERR_MEMORY;
    free(c.next);
    free(c.cards);
    free(c.order.items);
    return status;
}

halo_status halo_directory_read(const halo_common *common, const halo_mail *inbox, halo_ghost_owners *owners) {
    const int ngroups = halo_common_count(common);
    if (!(owners->first = halo_calloc((size_t)ngroups + 1, sizeof *owners->first))) return HALO_ERR_MEMORY;
    for (int group = 0; group < ngroups; group++)
        owners->first[group + 1] = owners->first[group] + question_count(halo_common_entry(common, group));
    if (!(owners->found = halo_buffer_alloc(owners->first[ngroups] * sizeof(halo_keyed)))) return HALO_ERR_MEMORY;
    /* A number that a source lacks gets no answer. */
    for (int group = 0; group < ngroups; group++)
        for (size_t i = owners->first[group]; halo_common_entry(common, group)->source && i < owners->first[group + 1];
             i++)
            owners->found[i] = (halo_keyed){(uint64_t)common->spec->nranks, 0};
    for (size_t i = 0; i < inbox->count; i++) {
        halo_reader letter = halo_letter_open(&inbox->items[i]);
        for (answer read; halo_letter_read(&letter, &read, sizeof read);)
            owners->found[owners->first[read.group] + (size_t)read.ghost] =
                (halo_keyed){(uint64_t)read.owner, (size_t)read.entry};
    }
    return HALO_OK;
}

void halo_ghost_owners_clear(halo_ghost_owners *owners) {
    free(owners->first);
    free(owners->found);
    *owners = (halo_ghost_owners){0};
}

static halo_status ask_owners(const halo_common *common, halo_matches *matches, int group, const halo_keyed owners[],
                              halo_keyed order[], int64_t entries[], halo_drafts *outbox) {
    const halo_spec_entry *field = halo_common_entry(common, group);
    const size_t count = question_count(field);
    int64_t *index = halo_pool_take(&matches->pool, count, sizeof *index);
    if (!index) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) order[i] = (halo_keyed){owners[i].key, i};
    HALO_TRY(halo_sort_keyed(order, count));

    for (size_t first = 0, end = 0; first < count && order[first].key < (uint64_t)common->spec->nranks; first = end) {
        for (; end < count && order[end].key == order[first].key; end++) {
            index[end] = first_asked(field) + (int64_t)order[end].item;
            entries[end] = (int64_t)owners[order[end].item].item;
        }
        halo_piece piece = halo_piece_of(common->spec, field->info.first_array, (int)order[first].key, group);
        halo_piece_select(&piece, index + first, (int64_t)(end - first));
        piece.bulk = field->source;
        assert(piece.peer >= 0 && piece.peer < common->spec->nranks);
        if (halo_piece_count(&piece) > 0)
            HALO_TRY(halo_request_entries(common, matches, &piece, entries + first, outbox));
    }
    return HALO_OK;
}

halo_status halo_directory_ask(const halo_common *common, halo_matches *matches, int group,
                               const halo_ghost_owners *owners, halo_drafts *outbox) {
    const size_t count = question_count(halo_common_entry(common, group));
    halo_keyed *order = halo_buffer_alloc(count * sizeof *order);
    int64_t *entries = halo_buffer_alloc(count * sizeof *entries);
    const halo_status status =
        order && entries
            ? ask_owners(common, matches, group, owners->found + owners->first[group], order, entries, outbox)
            : HALO_ERR_MEMORY;
    free(order);
    free(entries);
    return status;
}
