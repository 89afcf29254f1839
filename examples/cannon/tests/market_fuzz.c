/* libFuzzer's entry to the Matrix Market reader: any bytes give entries inside the matrix, or a reason. */
#include "market.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
    if (!condition) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!file) return 0;
    market_reader reader;
    const market_header *header = &reader.header;
    require(market_open(&reader, file, "fuzz") == !*reader.error);
    for (market_entry entry; market_next(&reader, &entry);) {
        require(entry.row >= 0 && entry.row < header->rows && entry.column >= 0 && entry.column < header->columns);
        require(isfinite(entry.re) && isfinite(entry.im));
    }
    require(*reader.error || reader.listed == header->entries);
    fclose(file);
    return 0;
}
