/* Operations on each element or row. Outputs may be the same memory as inputs. */
#ifndef HG_COMPUTE_ROWWISE_H
#define HG_COMPUTE_ROWWISE_H

#include "compute/compute.h"

typedef enum { HG_GELU, HG_GELU_TANH, HG_RELU, HG_TANH, HG_SIGMOID } hg_activation;

void hg_activate(hg_compute *compute, hg_activation kind, const float *x, float *y, size_t count);
/* dy *= f'(x), where x was the forward pass's input. */
void hg_activate_back(hg_compute *compute, hg_activation kind, const float *x, float *dy,
                      size_t count);

typedef struct {
    const float *scale, *shift;
    size_t width;
    float epsilon;
} hg_norm;

/* LayerNorm. */
void hg_normalise(hg_compute *compute, hg_norm norm, const float *x, float *y, size_t rows);
/* Turns dy into dx. Adds to dscale and dshift unless they are nullptr. */
void hg_normalise_back(hg_compute *compute, hg_norm norm, const float *x, float *dy, size_t rows,
                       float *dscale, float *dshift);

/* The mask is a function of the seed and the element's place, so it is never stored. */
typedef struct {
    float rate;
    uint64_t seed;
} hg_dropout;

/* y = x * mask / (1 - rate) + addend, which may be nullptr. Without an addend, it is its own
 * backward pass. */
void hg_drop(hg_compute *compute, hg_dropout dropout, const float *x, const float *addend, float *y,
             size_t count);

void hg_softmax(hg_compute *compute, const float *x, float *y, size_t rows, size_t width);
/* sums[width] += every row of x. */
void hg_sum_rows(hg_compute *compute, const float *x, size_t rows, size_t width, float *sums);

/* out[i] = table[indices[i]] + addend[i], in rows. The addend may be nullptr. */
void hg_gather_rows(hg_compute *compute, const float *table, size_t width, const int32_t *indices,
                    size_t count, const float *addend, float *out);
/* table[indices[i]] += x[i]: the backward pass of hg_gather_rows. */
void hg_scatter_rows(hg_compute *compute, const float *x, size_t width, const int32_t *indices,
                     size_t count, float *table);
void hg_clear(hg_compute *compute, float *x, size_t count);

#endif
