/* The end of a sublayer: LayerNorm(dropout(projection(x)) + the sublayer's input). */
#include "encoder/encoder_run.h"

hg_residual hg_residual_add(hg_parameters *set, const hg_config *config, size_t inputs,
                            const char *prefix, hg_residual_spec spec)
{
    size_t hidden_size = config->shape.hidden_size;
    hg_linear projection = hg_linear_add(set, inputs, hidden_size, "%s%s", prefix, spec.projection);
    hg_layer_norm norm = hg_layer_norm_add(set, hidden_size, config->epsilon, prefix, spec.norm);
    return (hg_residual){projection, norm, spec.drops};
}

static hg_dropout dropout_of(const hg_encoder_run *run, size_t layer, hg_residual_site site)
{
    return site.residual->drops ? hg_dropout_at(run, layer, site.dropout) : (hg_dropout){};
}

const float *hg_residual_forward(hg_encoder_run *run, size_t layer, hg_residual_site site,
                                 hg_left_rows x, const float *input)
{
    hg_compute *compute = run->compute;
    hg_layer_run *memory = hg_layer_memory(run, layer);
    float *sum = hg_layer_rows(run, memory, site.sum);
    float *output = hg_layer_rows(run, memory, site.output);
    hg_dropout dropout = dropout_of(run, layer, site);
    hg_linear_forward_rows(compute, site.residual->projection, x,
                           dropout.rate > 0 ? nullptr : input, sum);
    if (dropout.rate > 0)
        hg_drop(compute, dropout, sum, input, sum,
                x.count * run->encoder->config->shape.hidden_size);
    hg_layer_norm_forward(compute, site.residual->norm, sum, x.count, output);
    return output;
}

void hg_residual_backward(hg_encoder_run *run, size_t layer, hg_residual_site site, const float *x,
                          float *d, float *dx)
{
    hg_compute *compute = run->compute;
    const hg_layer_run *memory = hg_layer_memory(run, layer);
    size_t rows = memory->rows;
    hg_layer_norm_backward(compute, site.residual->norm, hg_kept_rows(memory, site.sum), rows, d);
    hg_dropout dropout = dropout_of(run, layer, site);
    float *dprojected = d;
    if (dropout.rate > 0) {
        dprojected = hg_shared_rows(run, HG_D_DROPPED, rows);
        hg_drop(compute, dropout, d, nullptr, dprojected,
                rows * run->encoder->config->shape.hidden_size);
    }
    hg_linear_backward(compute, site.residual->projection, x, dprojected, rows, nullptr, dx);
}
