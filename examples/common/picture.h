/* The examples' pictures, as PNG files. */
#ifndef HALO_COMMON_PICTURE_H
#define HALO_COMMON_PICTURE_H

/* The default of a --picture flag. An empty path means no picture. */
#ifdef PICTURE_WITH_PNG
#define PICTURE_DEFAULT(path) path
#else
#define PICTURE_DEFAULT(path) ""
#endif

/* Refuses a picture that could not be written. For before the work. Collective. */
void picture_require(const char *path);

/* Writes `height` rows of `width` values, the top row first: black at zero, white at the largest, and blue for NAN. */
void picture_write(const char *path, const double *values, int width, int height);

#endif
