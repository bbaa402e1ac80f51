/* Matrix products, in int16 or on OpenBLAS. All matrices are row-major floats. */
#ifndef HG_COMPUTE_PRODUCT_H
#define HG_COMPUTE_PRODUCT_H

#include "compute/packing.h"
#include "compute/rowwise.h"

/* The left side of products. It lasts until the next is made on the same hg_compute. */
typedef struct {
    const float *values; /* nullptr in int16, where the hg_compute holds the rows */
    size_t count, width;
} hg_left_rows;

hg_left_rows hg_left_rows_of(hg_compute *compute, const float *values, size_t count, size_t width);
/* The same of activation(x). Only fp32 writes that out, to `room`, which may be x. */
hg_left_rows hg_left_rows_activated(hg_compute *compute, hg_activation kind, const float *x,
                                    size_t count, size_t width, float *room);

/* out = x · weightsᵀ + bias + addend. The last two may be nullptr, and addend may be out. */
void hg_multiply(hg_compute *compute, hg_left_rows x, const hg_matrix *weights, const float *bias,
                 const float *addend, float *out);
/* out = dy · weights + addend. */
void hg_multiply_back(hg_compute *compute, hg_left_rows dy, const hg_matrix *weights,
                      const float *addend, float *out);
/* gradient += dyᵀ · x, over `count` rows of each. `shape` gives the two widths. */
void hg_multiply_outer(hg_compute *compute, const float *dy, const float *x, size_t count,
                       const hg_matrix *shape, float *gradient);

#endif
