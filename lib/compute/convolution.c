#include "compute/convolution.h"

#include "compute/kernels.h"

static size_t windows_of(hg_convolution c)
{
    return c.positions - c.taps + 1;
}

void hg_convolve(hg_compute *compute, hg_convolution c, const float *x, float *y)
{
    size_t size = c.taps * c.channels, outputs = c.outputs, windows = windows_of(c);
    float *across = hg_scratch_floats(&compute->operands[HG_FILTERS], size * outputs);
    for (size_t o = 0; o < outputs; o++)
        for (size_t i = 0; i < size; i++)
            across[i * outputs + o] = c.weights[o * size + i];
    for (size_t i = 0; i < c.count; i++)
        compute->kernels->multiply_small(&(hg_small_product){
            windows, outputs, size, x + i * c.positions * c.channels, c.channels, 1, across,
            outputs, c.bias, 0, y + i * windows * outputs, outputs});
}

void hg_convolve_learn(hg_compute *compute, hg_convolution c, const float *x, const float *dy,
                       float *dweights, float *dbias)
{
    static const float one = 1;
    size_t size = c.taps * c.channels, outputs = c.outputs, windows = windows_of(c);
    float *across = hg_scratch_floats(&compute->operands[HG_FILTERS], size * outputs);
    memset(across, 0, size * outputs * sizeof *across);
    for (size_t i = 0; i < c.count; i++, x += c.positions * c.channels, dy += windows * outputs) {
        compute->kernels->multiply_small(&(hg_small_product){size, outputs, windows, x, 1,
                                                             c.channels, dy, outputs, across,
                                                             outputs, across, outputs});
        compute->kernels->multiply_small(
            &(hg_small_product){1, outputs, windows, &one, 0, 0, dy, outputs, dbias, 0, dbias, 0});
    }
    for (size_t o = 0; o < outputs; o++)
        for (size_t i = 0; i < size; i++)
            dweights[o * size + i] += across[i * outputs + o];
}

void hg_convolve_back(hg_compute *compute, hg_convolution c, const float *dy, float *dx)
{
    size_t channels = c.channels, windows = windows_of(c);
    for (size_t i = 0; i < c.count; i++, dx += c.positions * channels, dy += windows * c.outputs) {
        memset(dx, 0, c.positions * channels * sizeof *dx);
        for (size_t at = 0; at < c.taps * channels; at += channels)
            compute->kernels->multiply_small(
                &(hg_small_product){windows, channels, c.outputs, dy, c.outputs, 1, c.weights + at,
                                    c.taps * channels, dx + at, channels, dx + at, channels});
    }
}
