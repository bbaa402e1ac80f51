/* Matrix products, in int16 or on OpenBLAS. All matrices are row-major floats. */
#ifndef HG_COMPUTE_PRODUCT_H
#define HG_COMPUTE_PRODUCT_H

#include "compute/rowwise.h"

/* Vectors of one length, each scaled and rounded to int16, laid out as the kernel reads them. */
typedef struct {
    int16_t *panels;
    float *scales;
} hg_packed;

/* How many scales and how many int16s `count` vectors of `depth` elements take. */
size_t hg_packed_count(size_t count);
size_t hg_packed_size(size_t count, size_t depth);

/* int16 needs `by_row` for hg_multiply and `by_column` for hg_multiply_back; fp32 needs `values`.
 */
typedef struct {
    float *values;
    size_t rows, columns;
    hg_packed by_row, by_column;
} hg_matrix;

/* Fill memory that the caller has provided. */
void hg_pack_by_row(hg_compute *compute, const hg_matrix *matrix);
void hg_pack_by_column(hg_compute *compute, const hg_matrix *matrix);
/* Runs `change` over the matrix's elements, and packs each few rows while they are in cache. */
void hg_change_and_pack_by_row(hg_compute *compute, const hg_matrix *matrix, hg_task *change,
                               void *context);
/* Brings `by_row` up to date with some rows, which are listed in ascending order. */
void hg_pack_changed_rows(hg_compute *compute, const hg_matrix *matrix, const int32_t *rows,
                          size_t count);

/* The left side of products. It lasts until the next is made on the same hg_compute. */
typedef struct {
    const float *values;
    size_t count, width;
    const int16_t *rounded;
    const float *scales;
} hg_left_rows;

hg_left_rows hg_left_rows_of(hg_compute *compute, const float *values, size_t count, size_t width);
/* The same of activation(x). Only fp32 writes that out, to `room`, which may be x. */
hg_left_rows hg_left_rows_activated(hg_compute *compute, hg_activation kind, const float *x,
                                    size_t count, size_t width, float *room);

/* out = x · weightsᵀ + bias + addend. The last two may be NULL, and addend may be out. */
void hg_multiply(hg_compute *compute, hg_left_rows x, const hg_matrix *weights, const float *bias,
                 const float *addend, float *out);
/* out = dy · weights + addend. */
void hg_multiply_back(hg_compute *compute, hg_left_rows dy, const hg_matrix *weights,
                      const float *addend, float *out);
/* gradient += dyᵀ · x, over `count` rows of each. `shape` gives the two widths. */
void hg_multiply_outer(hg_compute *compute, const float *dy, const float *x, size_t count,
                       const hg_matrix *shape, float *gradient);

#endif
