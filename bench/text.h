/* Short texts, which are built in pieces. */
#ifndef BENCH_TEXT_H
#define BENCH_TEXT_H

enum { TEXT_BYTES = 320 };

/* Adds to a text of TEXT_BYTES, as far as it has room. */
void text_add(char text[], const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
