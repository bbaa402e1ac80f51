#include "numbers.h"

#include <math.h>

static hg_random generator = {7};
static HG_VECTOR(float *) blocks;

float *random_floats(size_t count, double spread)
{
    float *values = hg_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(spread * (2 * hg_random_unit(&generator) - 1));
    hg_push(&blocks, values);
    return values;
}

float *copy_of(const float *values, size_t count)
{
    return memcpy(random_floats(count, 0), values, count * sizeof *values);
}

void assert_near(const float *values, const double *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i] - expected[i]) <= tolerance))
            fail_msg("value %zu of %zu is %.9g, not %.9g", i, count, values[i], expected[i]);
}

double plain_activation(hg_activation kind, double x)
{
    const double values[] = {
        [HG_GELU] = x * erfc(-x / sqrt(2)) / 2,
        [HG_GELU_TANH] = x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2,
        [HG_RELU] = fmax(x, 0),
        [HG_TANH] = tanh(x),
        [HG_SIGMOID] = 1 / (1 + exp(-x)),
    };
    return values[kind];
}

void with_each_table(hg_precision precision, void (*check)(hg_compute *compute))
{
    const hg_kernels *usable[HG_KERNEL_TABLES + 1];
    hg_usable_kernels(usable);
    for (size_t i = 0; usable[i]; i++)
        for (size_t threads = 1; threads <= 3; threads += 2) {
            hg_compute *compute = hg_compute_new(precision);
            compute->kernels = usable[i];
            hg_compute_use_threads(compute, threads);
            check(compute);
            hg_compute_free(compute);
            while (blocks.count)
                free(blocks.items[--blocks.count]);
        }
}
