#include "nn/layer_norm.h"

#include "compute/rowwise.h"

hg_layer_norm hg_layer_norm_add(hg_parameters *set, size_t width, float epsilon, const char *prefix,
                                const char *name)
{
    hg_parameter *scale =
        hg_parameters_add(set, HG_VECTOR_ROLE, 1, width, "%s%s.weight", prefix, name);
    hg_parameter *shift =
        hg_parameters_add(set, HG_VECTOR_ROLE, 1, width, "%s%s.bias", prefix, name);
    return (hg_layer_norm){scale, shift, epsilon};
}

static hg_norm values_of(hg_layer_norm norm)
{
    return (hg_norm){norm.scale->matrix.values, norm.shift->matrix.values,
                     norm.scale->matrix.columns, norm.epsilon};
}

void hg_layer_norm_forward(hg_compute *compute, hg_layer_norm norm, const float *x, size_t rows,
                           float *y)
{
    hg_normalise(compute, values_of(norm), x, y, rows);
}

void hg_layer_norm_backward(hg_compute *compute, hg_layer_norm norm, const float *x, size_t rows,
                            float *dy)
{
    hg_normalise_back(compute, values_of(norm), x, dy, rows, norm.scale->gradient,
                      norm.shift->gradient);
}
