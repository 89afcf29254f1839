/* The source text of kernels. It needs no device. */
#ifndef HALO_KERNELS_GPU_SOURCE_H
#define HALO_KERNELS_GPU_SOURCE_H

#include "core/text.h"
#include "kernels/gpu_layout.h"

#define HALO_GPU_TABLE_KERNEL "halo_copy_table"
#define HALO_GPU_SPECIALISED_KERNEL "halo_copy_shapes"

/* Why a layout gets no specialised kernel, or NULL if it can. */
const char *halo_gpu_source_obstacle(const halo_gpu_layout *layout);

/* Whether the bases fit in the arguments, beside a directory of `ngroups` groups. */
bool halo_gpu_bases_fit(size_t nbases, size_t ngroups);

/* The number of words in the arguments of a layout's specialised kernel. */
size_t halo_gpu_source_words(const halo_gpu_layout *layout);

/* Each appends a whole source. */
void halo_gpu_source_specialised(const halo_gpu_layout *layout, halo_text *text);
void halo_gpu_source_table(halo_text *text);

uint64_t halo_gpu_source_hash(const char *source);

/* Writes a source into `folder`, under a name that depends only on `name` and the text. */
halo_status halo_gpu_source_dump(const char *folder, const char *name, const char *source);

#endif
