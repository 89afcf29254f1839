/* Lines on stderr, from rank 0, that show a long run moving. A short run prints none. */
#ifndef CANNON_PROGRESS_H
#define CANNON_PROGRESS_H

/* Lines come at most once in so many seconds. */
void progress_start(double interval);

/* Names what happens next. */
void progress_stage(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* How much of the stage is done. It has the form of the multiply's callback. */
void progress_show(double fraction, void *unused);

#endif
