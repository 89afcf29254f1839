#include "sphere.h"

#include <math.h>

static const double pi = 3.14159265358979323846;

static double dot(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static point cross(point a, point b) {
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* s a + t b */
static point blend(double s, point a, double t, point b) {
    return (point){s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z};
}

/* From -1 to 1 across a face of the cube, in equal angles. */
static double on_face(int64_t n, double i) {
    return tan(pi / 2 * (i / (double)n - 0.5));
}

point sphere_point(int64_t n, int panel, double i, double j) {
    /* As halo_grid_join_cube() has them: the next panel lies east of an even one, and north of an odd one. */
    static const struct {
        point centre, east, north;
    } panels[PANELS] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},   {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}},
                        {{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                        {{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}, {{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}};
    const double x = on_face(n, i), y = on_face(n, j), shrink = 1 / sqrt(1 + x * x + y * y);
    return blend(shrink, panels[panel].centre, shrink, blend(x, panels[panel].east, y, panels[panel].north));
}

/* Of the rectangle between a panel's centre and a place, with a sign. */
static double area_to(int64_t n, int64_t i, int64_t j) {
    const double x = on_face(n, (double)i), y = on_face(n, (double)j);
    return atan(x * y / sqrt(1 + x * x + y * y));
}

double sphere_cell_area(int64_t n, int64_t i, int64_t j) {
    return area_to(n, i + 1, j + 1) - area_to(n, i, j + 1) - area_to(n, i + 1, j) + area_to(n, i, j);
}

point sphere_axis(double tilt) {
    return (point){-sin(tilt), 0, cos(tilt)};
}

/* It is a difference of the stream function, so the flows out of a cell add up to zero. */
double sphere_flow(point axis, point from, point to) {
    return 2 * pi * (dot(axis, to) - dot(axis, from));
}

double sphere_bell(point axis, point at, double time) {
    const double height = 1000, radius = 1.0 / 3;
    const point start = {0, -1, 0};
    const point centre = blend(cos(2 * pi * time), start, sin(2 * pi * time), cross(axis, start));
    const double distance = acos(fmax(-1, fmin(1, dot(centre, at))));
    return distance < radius ? height / 2 * (1 + cos(pi * distance / radius)) : 0;
}
