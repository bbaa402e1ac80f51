/* Weights as the int16 product reads them. */
#ifndef HG_COMPUTE_PACKING_H
#define HG_COMPUTE_PACKING_H

#include "compute/compute.h"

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
void hg_pack_columns(hg_compute *compute, const float *values, size_t rows, size_t columns,
                     hg_packed into);
/* Runs `change` over the matrix's elements, and packs each few rows while they are in cache. */
void hg_change_and_pack_by_row(hg_compute *compute, const hg_matrix *matrix, hg_loop_body *change,
                               void *context);
/* Brings `by_row` up to date with some rows, which are listed in ascending order. */
void hg_pack_changed_rows(hg_compute *compute, const hg_matrix *matrix, const int32_t *rows,
                          size_t count);

#endif
