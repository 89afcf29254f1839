/* Array arguments: a Fortran array or section, a type(halo_view), or a list of views with one for each block. */
#ifndef HALO_FORTRAN_SHIM_ARRAY_H
#define HALO_FORTRAN_SHIM_ARRAY_H

#include "fortran/shim/descriptor.h"
#include "fortran/shim/parameters.h"

/* The most arrays in one call, and the parameters that receive them. */
enum { HALO_F08_MAX_ARRAYS = 16 };
#define HALO_F08_ARRAYS(p)                                                                                             \
    p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9, p##10, p##11, p##12, p##13, p##14, p##15, p##16
#define HALO_F08_ANY_ARRAY                                                                                             \
    (array1 || array2 || array3 || array4 || array5 || array6 || array7 || array8 || array9 || array10 || array11 ||   \
     array12 || array13 || array14 || array15 || array16)
#define HALO_F08_ARRAY_PARAMETERS HALO_F08_ARRAYS(HALO_F08_OPTIONAL const halo_f08_kept_array *array)

/* The position of the last array that a call was given. */
static inline int halo_f08_arrays_given(const halo_f08_descriptor *const arrays[HALO_F08_MAX_ARRAYS]) {
    int count = HALO_F08_MAX_ARRAYS;
    while (count > 0 && !arrays[count - 1]) count--;
    return count;
}

/* A view whose axes are in Fortran's order. A type that C lacks is bytes, with one more axis at the end. */
typedef struct {
    halo_view view;
    int rank; /* the axes that Fortran sees */
} halo_f08_array;

/*
 * type(halo_view). An argument is taken for one by its size, before it is read: a program's own derived type may lie
 * in device memory, and must not be read. So the size is a prime that no such type is likely to have.
 */
typedef struct {
    char mark[4];
    char bytes[163]; /* a halo_f08_array */
} halo_f08_view;

halo_f08_array halo_f08_view_unpack(const halo_f08_view *view);
halo_f08_view halo_f08_view_pack(const halo_f08_array *array);

/* How an array's axes become those of the view that C gets. */
typedef struct {
    int nleading;
    int leading[HALO_MAX_DIMS]; /* the axes that come first, from 0 */
    bool reversed;              /* the others come last to first, so that C's index order is array element order */
    halo_memory memory;         /* overrides the array's, unless AUTO */
} halo_f08_arrangement;

/* Reads `axes=` and `memory=`, which may be absent. On failure no axis leads. */
bool halo_f08_arrangement_read(int nleading, const halo_f08_descriptor *axes, bool reversed, const halo_f08_int *memory,
                               halo_f08_arrangement *arrangement);

/* The number of arrays in an argument: 0 if it is absent, and 1 unless it is a list of views. */
int64_t halo_f08_array_count(const halo_f08_descriptor *argument);

/* Array number `index` of an argument, from 0. */
bool halo_f08_array_read(const halo_f08_descriptor *argument, int64_t index, halo_f08_array *array);

/* The only array of an argument, where nothing else would show that its extents are not known. */
bool halo_f08_array_read_one(const halo_f08_descriptor *argument, halo_f08_array *array);

/* Whether halo_f08_array_arrange() would succeed. It notes nothing. */
bool halo_f08_array_fits(const halo_f08_array *array, const halo_f08_arrangement *arrangement);
bool halo_f08_array_arrange(const halo_f08_array *array, const halo_f08_arrangement *arrangement, halo_view *view);

/* Reads and arranges an argument that must hold `count` arrays, 1 or more. */
bool halo_f08_array_views(const halo_f08_descriptor *argument, const halo_f08_arrangement *arrangement, int count,
                          halo_view views[]);

#endif
