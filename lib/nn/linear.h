/* y = x · Wᵀ + b, with W as [outputs][inputs], like PyTorch's. */
#ifndef HG_NN_LINEAR_H
#define HG_NN_LINEAR_H

#include "nn/parameters.h"

typedef struct {
    hg_parameter *weight, *bias; /* the bias may be nullptr */
} hg_linear;

/* Adds NAME.weight and NAME.bias. */
[[gnu::format(printf, 4, 5)]] hg_linear hg_linear_add(hg_parameters *set, size_t inputs,
                                                      size_t outputs, const char *name_format, ...);
/* `addend` may be nullptr, or y itself. */
void hg_linear_forward(hg_compute *compute, hg_linear linear, const float *x, size_t rows,
                       const float *addend, float *y);
/* The same, when several layers read one x. */
void hg_linear_forward_rows(hg_compute *compute, hg_linear linear, hg_left_rows x,
                            const float *addend, float *y);
/* dx = dy · W + addend, unless dx is nullptr. Unless the layer is frozen, also adds to its
 * gradients, for which it reads x. */
void hg_linear_backward(hg_compute *compute, hg_linear linear, const float *x, const float *dy,
                        size_t rows, const float *addend, float *dx);

#endif
