/* A block's second sublayer. */
#include "encoder/encoder_run.h"

hg_feed_forward hg_feed_forward_add(hg_parameters *set, const hg_config *config, const char *prefix)
{
    const hg_feed_forward_spec *spec = &config->family->block->feed_forward;
    const hg_shape *shape = &config->shape;
    hg_linear intermediate = hg_linear_add(set, shape->hidden_size, shape->intermediate_size,
                                           "%s%s", prefix, spec->intermediate);
    return (hg_feed_forward){intermediate, hg_residual_add(set, config, shape->intermediate_size,
                                                           prefix, spec->residual)};
}

static hg_residual_site residual_site(const hg_feed_forward *weights)
{
    return (hg_residual_site){&weights->residual, HG_ON_FEED_FORWARD, HG_FEED_FORWARD_SUM,
                              HG_OUTPUT};
}

const float *hg_feed_forward_forward(hg_encoder_run *run, size_t layer, const float *input)
{
    const hg_config *config = run->encoder->config;
    const hg_feed_forward *weights = &run->encoder->layers[layer].feed_forward;
    hg_layer_run *memory = hg_layer_memory(run, layer);
    float *activated = hg_shared_rows(run, HG_ACTIVATED, memory->rows);
    float *intermediate =
        run->pass.backward_follows ? hg_layer_rows(run, memory, HG_INTERMEDIATE) : activated;
    hg_linear_forward(run->compute, weights->intermediate, input, memory->rows, nullptr,
                      intermediate);
    hg_left_rows x =
        hg_left_rows_activated(run->compute, config->activation, intermediate, memory->rows,
                               config->shape.intermediate_size, activated);
    return hg_residual_forward(run, layer, residual_site(weights), x, input);
}

void hg_feed_forward_backward(hg_encoder_run *run, size_t layer, float *d)
{
    const hg_config *config = run->encoder->config;
    const hg_feed_forward *weights = &run->encoder->layers[layer].feed_forward;
    const hg_layer_run *memory = hg_layer_memory(run, layer);
    hg_compute *compute = run->compute;
    size_t rows = memory->rows, count = rows * config->shape.intermediate_size;
    const float *intermediate = hg_kept_rows(memory, HG_INTERMEDIATE);
    float *activated = hg_shared_rows(run, HG_ACTIVATED, rows);
    float *dintermediate = hg_shared_rows(run, HG_D_INTERMEDIATE, rows);
    if (weights->residual.projection.weight->gradient) /* cheaper to compute again than to keep */
        hg_activate(compute, config->activation, intermediate, activated, count);
    hg_residual_backward(run, layer, residual_site(weights), activated, d, dintermediate);
    hg_activate_back(compute, config->activation, intermediate, dintermediate, count);
    hg_linear_backward(compute, weights->intermediate, hg_kept_rows(memory, HG_ATTENDED),
                       dintermediate, rows, d, d);
}
