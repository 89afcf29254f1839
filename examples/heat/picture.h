#ifndef HEAT_PICTURE_H
#define HEAT_PICTURE_H

#ifdef HEAT_WITH_PNG
#define PICTURE_DEFAULT "heat.png"
#else
#define PICTURE_DEFAULT ""
#endif

/* Writes `side` x `side` values as a PNG, from black at zero to white at the largest. */
void picture_write(const char *path, const double *values, int side);

#endif
