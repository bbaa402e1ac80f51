#include "compute/convolution.h"

#include "compute/kernels.h"

static size_t windows_of(hg_convolution c)
{
    return c.positions - c.taps + 1;
}

void hg_convolve(hg_compute *compute, hg_convolution c, const float *x, float *y)
{
    size_t size = c.taps * c.channels;
    float *across = hg_scratch_floats(&compute->operands[HG_FILTERS], size * c.outputs);
    for (size_t o = 0; o < c.outputs; o++)
        for (size_t i = 0; i < size; i++)
            across[i * c.outputs + o] = c.weights[o * size + i];
    hg_small_product p = {.rows = windows_of(c),
                          .columns = c.outputs,
                          .depth = size,
                          .row_step = c.channels,
                          .depth_step = 1,
                          .right = across,
                          .right_stride = c.outputs,
                          .addend = c.bias,
                          .out_stride = c.outputs};
    for (size_t i = 0; i < c.count; i++) {
        p.left = x + i * c.positions * c.channels;
        p.out = y + i * p.rows * c.outputs;
        compute->kernels->multiply_small(&p);
    }
}

/* sums[size][outputs] += windowsᵀ · dy, for one map whose windows begin `step` apart. */
static void add_over_windows(hg_compute *compute, hg_convolution c, const float *windows,
                             size_t size, size_t step, const float *dy, float *sums)
{
    compute->kernels->multiply_small(&(hg_small_product){.rows = size,
                                                         .columns = c.outputs,
                                                         .depth = windows_of(c),
                                                         .left = windows,
                                                         .row_step = 1,
                                                         .depth_step = step,
                                                         .right = dy,
                                                         .right_stride = c.outputs,
                                                         .addend = sums,
                                                         .addend_stride = c.outputs,
                                                         .out = sums,
                                                         .out_stride = c.outputs});
}

void hg_convolve_learn(hg_compute *compute, hg_convolution c, const float *x, const float *dy,
                       float *dweights, float *dbias)
{
    static const float one = 1;
    size_t size = c.taps * c.channels;
    float *across = hg_scratch_floats(&compute->operands[HG_FILTERS], size * c.outputs);
    memset(across, 0, size * c.outputs * sizeof *across);
    for (size_t i = 0; i < c.count; i++, dy += windows_of(c) * c.outputs) {
        add_over_windows(compute, c, x + i * c.positions * c.channels, size, c.channels, dy,
                         across);
        add_over_windows(compute, c, &one, 1, 0, dy, dbias);
    }
    for (size_t o = 0; o < c.outputs; o++)
        for (size_t i = 0; i < size; i++)
            dweights[o * size + i] += across[i * c.outputs + o];
}

void hg_convolve_back(hg_compute *compute, hg_convolution c, const float *dy, float *dx)
{
    hg_small_product p = {.rows = windows_of(c),
                          .columns = c.channels,
                          .depth = c.outputs,
                          .row_step = c.outputs,
                          .depth_step = 1,
                          .right_stride = c.taps * c.channels,
                          .addend_stride = c.channels,
                          .out_stride = c.channels};
    for (size_t i = 0; i < c.count; i++, dx += c.positions * c.channels) {
        memset(dx, 0, c.positions * c.channels * sizeof *dx);
        p.left = dy + i * p.rows * c.outputs;
        for (size_t tap = 0; tap < c.taps; tap++) {
            p.right = c.weights + tap * c.channels;
            p.addend = p.out = dx + tap * c.channels;
            compute->kernels->multiply_small(&p);
        }
    }
}
