/* LayerNorm with its two parameters. */
#ifndef HG_NN_LAYER_NORM_H
#define HG_NN_LAYER_NORM_H

#include "nn/parameters.h"

typedef struct {
    hg_parameter *scale, *shift;
    float epsilon;
} hg_layer_norm;

/* Adds PREFIXNAME.weight and PREFIXNAME.bias. */
hg_layer_norm hg_layer_norm_add(hg_parameters *set, size_t width, float epsilon, const char *prefix,
                                const char *name);
void hg_layer_norm_forward(hg_compute *compute, hg_layer_norm norm, const float *x, size_t rows,
                           float *y);
/* Turns dy into dx and, unless the layer is frozen, adds to its gradients. */
void hg_layer_norm_backward(hg_compute *compute, hg_layer_norm norm, const float *x, size_t rows,
                            float *dy);

#endif
