/* The picture: the cube unfolded into a staircase, with the bell at several times. Only rank 0 has its arrays. */
#ifndef COSINE_BELL_NET_H
#define COSINE_BELL_NET_H

#include "model.h"

typedef struct {
    int width, height;
    double *latest, *highest;
    halo_view panels[PANELS]; /* into `latest` */
} net;

net net_create(int64_t n);

/* Adds the heights of this moment. Collective. */
void net_expose(net *picture, const model *m);

void net_write_and_destroy(net *picture, const char *path);

#endif
