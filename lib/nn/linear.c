#include "nn/linear.h"

#include <stdarg.h>
#include <stdio.h>

#include "compute/rowwise.h"

hg_linear hg_linear_add(hg_parameters *set, size_t inputs, size_t outputs, const char *name_format,
                        ...)
{
    char name[HG_MAX_NAME];
    va_list values;
    va_start(values, name_format);
    vsnprintf(name, sizeof name, name_format, values);
    va_end(values);
    hg_parameter *weight =
        hg_parameters_add(set, HG_MATRIX_ROLE, outputs, inputs, "%s.weight", name);
    return (hg_linear){weight, hg_parameters_add(set, HG_VECTOR_ROLE, 1, outputs, "%s.bias", name)};
}

void hg_linear_forward_rows(hg_compute *compute, hg_linear linear, hg_left_rows x,
                            const float *addend, float *y)
{
    const float *bias = linear.bias ? linear.bias->matrix.values : nullptr;
    hg_multiply(compute, x, &linear.weight->matrix, bias, addend, y);
}

void hg_linear_forward(hg_compute *compute, hg_linear linear, const float *x, size_t rows,
                       const float *addend, float *y)
{
    hg_left_rows left = hg_left_rows_of(compute, x, rows, linear.weight->matrix.columns);
    hg_linear_forward_rows(compute, linear, left, addend, y);
}

void hg_linear_backward(hg_compute *compute, hg_linear linear, const float *x, const float *dy,
                        size_t rows, const float *addend, float *dx)
{
    const hg_matrix *weights = &linear.weight->matrix;
    if (linear.weight->gradient)
        hg_multiply_outer(compute, dy, x, rows, weights, linear.weight->gradient);
    if (linear.bias && linear.bias->gradient)
        hg_sum_rows(compute, dy, rows, weights->rows, linear.bias->gradient);
    if (dx)
        hg_multiply_back(compute, hg_left_rows_of(compute, dy, rows, weights->rows), weights,
                         addend, dx);
}
