#include "encoder/encoder_run.h"

hg_encoder_run *hg_encoder_run_new(const hg_encoder *encoder, hg_compute *compute)
{
    hg_encoder_run *run = hg_alloc(1, sizeof *run);
    run->encoder = encoder;
    run->compute = compute;
    run->layers = hg_alloc(encoder->config->shape.layers, sizeof *run->layers);
    return run;
}

void hg_encoder_run_free(hg_encoder_run *run)
{
    for (size_t i = 0; i < run->encoder->config->shape.layers; i++)
        hg_scratch_free(run->layers[i].buffers, HG_LAYER_BUFFERS);
    hg_scratch_free(run->shared, HG_SHARED_BUFFERS);
    free(run->tokens.items);
    free(run->positions.items);
    free(run->segments.items);
    free(run->starts.items);
    free(run->read_rows.items);
    free(run->read_starts.items);
    free(run->layers);
    free(run);
}

/* The residual stream stays in one buffer, and so in cache, unless something will read an earlier
 * state of it: LayerNorm's inputs for a backward pass or for dropout, its outputs for learning. */
static bool changes_in_place(const hg_encoder_run *run, enum hg_layer_buffer buffer)
{
    if (buffer == HG_ATTENTION_SUM || buffer == HG_FEED_FORWARD_SUM)
        return !run->pass.backward_follows && !run->pass.dropout;
    return (buffer == HG_ATTENDED || buffer == HG_OUTPUT) &&
           !(run->pass.backward_follows &&
             run->encoder->layers->feed_forward.intermediate.weight->gradient);
}

float *hg_layer_rows(hg_encoder_run *run, hg_layer_run *memory, enum hg_layer_buffer buffer)
{
    const hg_shape *shape = &run->encoder->config->shape;
    if (changes_in_place(run, buffer))
        return hg_shared_rows(run, HG_STATES, HG_MAX(run->tokens.count, run->read_rows.count));
    size_t rows = buffer == HG_KEYS || buffer == HG_VALUES ? run->tokens.count : memory->rows;
    return hg_scratch_floats(
        &memory->buffers[buffer],
        rows * (buffer == HG_INTERMEDIATE ? shape->intermediate_size : shape->hidden_size));
}

const float *hg_gather_read_rows(hg_encoder_run *run, const float *states, float *into)
{
    hg_gather_rows(run->compute, states, run->encoder->config->shape.hidden_size,
                   run->read_rows.items, run->read_rows.count, nullptr, into);
    return into;
}

float *hg_scatter_read_rows(hg_encoder_run *run, const float *d)
{
    size_t hidden_size = run->encoder->config->shape.hidden_size;
    float *all = hg_shared_rows(run, HG_D_ALL_ROWS, run->tokens.count);
    hg_clear(run->compute, all, run->tokens.count * hidden_size);
    hg_scatter_rows(run->compute, d, hidden_size, run->read_rows.items, run->read_rows.count, all);
    return all;
}
