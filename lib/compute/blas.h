/* OpenBLAS, kept in a file of its own because its header clashes with GSL's. */
#ifndef HG_COMPUTE_BLAS_H
#define HG_COMPUTE_BLAS_H

#include "compute/compute.h"

/* out[rows][columns] = left · right + bias + addend. Either side may be stored transposed. */
typedef struct {
    const float *left, *right;
    bool left_transposed, right_transposed;
    size_t rows, columns, depth;
    const float *bias, *addend;
    float *out;
} hg_blas_product;

/* The threads are ours: OpenBLAS's own, which GSL would use too, ignore --threads and spin against
 * the other stages of a pipe. */
void hg_blas_keep_to_one_thread();
void hg_blas_multiply(hg_compute *compute, const hg_blas_product *product);

#endif
