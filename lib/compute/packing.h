/* Weight matrices, and the packed copies of them that the int16 product reads. */
#ifndef HG_COMPUTE_PACKING_H
#define HG_COMPUTE_PACKING_H

#include "compute/compute.h"

/* hg_multiply needs the first packing, and hg_multiply_back the second. fp32 needs neither. */
typedef enum { HG_BY_ROW, HG_BY_COLUMN, HG_ORIENTATIONS } hg_orientation;

typedef struct {
    float *values;
    size_t rows, columns;
    struct hg_packing *packings[HG_ORIENTATIONS]; /* private to this folder; start them null */
} hg_matrix;

/* Packs the present values, whose shape may have changed since last time. Does nothing in fp32. */
void hg_matrix_pack(hg_compute *compute, hg_matrix *matrix, hg_orientation orientation);
/* Runs `change` over the elements, and brings whatever packings there are up to date. Without one
 * by row, a thread takes a multiple of `grain` elements at a time. */
void hg_matrix_change(hg_compute *compute, const hg_matrix *matrix, size_t grain,
                      hg_loop_body *change, void *context);
/* Brings the packing by row, if there is one, up to date with some rows, in ascending order. */
void hg_matrix_repack_rows(hg_compute *compute, const hg_matrix *matrix, const int32_t *rows,
                           size_t count);
/* Leaves the values alone. */
void hg_matrix_free_packings(hg_matrix *matrix);

/* In a file, a packing is a few flat tensors. */
typedef struct {
    const char *suffix; /* to the matrix's name */
    const char *type;   /* as safetensors spells it */
    size_t count;
    const void *data; /* nullptr if the matrix has not been packed this way */
} hg_packing_part;

constexpr int HG_PACKING_PARTS = 2;

void hg_matrix_packing_parts(const hg_matrix *matrix, hg_orientation orientation,
                             hg_packing_part parts[HG_PACKING_PARTS]);
/* Replaces the packing by a stored one. Borrows the data, which must be aligned for floats. */
void hg_matrix_borrow_packing(hg_matrix *matrix, hg_orientation orientation,
                              const void *const data[HG_PACKING_PARTS]);

#endif
