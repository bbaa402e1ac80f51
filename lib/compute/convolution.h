/* A convolution along one axis, in floats, with no padding. Maps are [count][positions][channels],
 * so each window lies in one piece and is read in place. */
#ifndef HG_COMPUTE_CONVOLUTION_H
#define HG_COMPUTE_CONVOLUTION_H

#include "compute/compute.h"

typedef struct {
    size_t count, positions, channels; /* of the input */
    size_t outputs, taps;              /* outputs must be a multiple of 16 */
    const float *weights, *bias;       /* [outputs][taps][channels] and [outputs] */
} hg_convolution;

/* Sets y[count][positions - taps + 1][outputs]. */
void hg_convolve(hg_compute *compute, hg_convolution c, const float *x, float *y);
/* Adds to the gradients of the weights and the bias. */
void hg_convolve_learn(hg_compute *compute, hg_convolution c, const float *x, const float *dy,
                       float *dweights, float *dbias);
/* Sets dx. The channels must be a multiple of 16. */
void hg_convolve_back(hg_compute *compute, hg_convolution c, const float *dy, float *dx);

#endif
