/* The equiangular cubed sphere of radius 1, and Williamson's first test on it. Time counts in revolutions. */
#ifndef COSINE_BELL_SPHERE_H
#define COSINE_BELL_SPHERE_H

#include <stdint.h>

enum { PANELS = 6 };

typedef struct {
    double x, y, z;
} point;

/* A place on a panel of `n` by `n` cells, where cell (i, j) reaches from (i, j) to (i + 1, j + 1). */
point sphere_point(int64_t n, int panel, double i, double j);

double sphere_cell_area(int64_t n, int64_t i, int64_t j);

/* The wind turns the sphere as a solid body, about an axis that leans by `tilt` radians. */
point sphere_axis(double tilt);

/* The area that crosses a line in unit time, from its left to its right. */
double sphere_flow(point axis, point from, point to);

/* The exact solution. */
double sphere_bell(point axis, point at, double time);

#endif
