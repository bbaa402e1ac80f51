/* The order of the encoder's parts, forward and backward. */
#include "encoder/encoder_run.h"

hg_encoder hg_encoder_add(hg_parameters *set, const hg_config *config)
{
    const hg_family *family = config->family;
    hg_encoder encoder = {.config = config};
    hg_embedding_add(set, &encoder);
    encoder.layers = hg_parameters_own(set, config->shape.layers, sizeof *encoder.layers);
    for (size_t layer = 0; layer < config->shape.layers; layer++) {
        char *prefix = hg_format("%s.%s.%zu.", family->tensor_prefix, family->block->stack, layer);
        encoder.layers[layer].attention = hg_self_attention_add(set, config, prefix);
        encoder.layers[layer].feed_forward = hg_feed_forward_add(set, config, prefix);
        free(prefix);
    }
    return encoder;
}

static void report_first_tokens(hg_encoder_run *run, size_t layer, const float *states)
{
    const hg_shape *shape = &run->encoder->config->shape;
    const int32_t *starts = hg_layer_memory(run, layer)->attention.batch.query_starts;
    for (size_t i = 0; i < run->pass.count; i++)
        hg_gather_rows(run->compute, states, shape->hidden_size, &starts[i], 1, nullptr,
                       run->pass.first_tokens + (i * shape->layers + layer) * shape->hidden_size);
}

static bool first_layer_is_fixed(const hg_pass *pass)
{
    return !(pass->gates && pass->gating == HG_GATE_SCORES) && !pass->dropout &&
           !pass->word_shift && !pass->skip_nothing;
}

const float *hg_encoder_forward(hg_encoder_run *run, const hg_pass *pass, hg_reading reading,
                                size_t *rows)
{
    bool reuse = pass->same_sequences && run->first_layer_kept && first_layer_is_fixed(pass) &&
                 reading == run->reading && pass->count == run->pass.count;
    run->pass = *pass;
    run->reading = reading;
    run->first_layer_kept = first_layer_is_fixed(pass);
    if (!reuse)
        hg_embedding_forward(run);

    const float *states = run->shared[HG_FIRST_INPUT].data;
    for (size_t layer = 0; layer < run->encoder->config->shape.layers; layer++) {
        hg_compute_use_idle_threads(run->compute);
        if (layer > 0 || !reuse)
            hg_self_attention_heads(run, layer, states);
        states = hg_feed_forward_forward(run, layer, hg_self_attention_output(run, layer));
        if (pass->first_tokens)
            report_first_tokens(run, layer, states);
    }
    *rows = reading == HG_READS_ALL ? run->tokens.count : run->read_rows.count;
    if (reading == HG_READS_ALL || !pass->skip_nothing)
        return states;
    return hg_gather_read_rows(run, states, hg_shared_rows(run, HG_READ_STATES, *rows));
}

const float *hg_encoder_backward(hg_encoder_run *run, const float *dstates, float *dgates)
{
    const hg_shape *shape = &run->encoder->config->shape;
    const hg_pass *pass = &run->pass;
    float *d;
    if (run->reading != HG_READS_ALL && pass->skip_nothing) {
        d = hg_scatter_read_rows(run, dstates);
    } else {
        size_t rows = run->layers[shape->layers - 1].rows;
        d = hg_shared_rows(run, HG_D_STATES, rows);
        hg_drop(run->compute, (hg_dropout){}, dstates, nullptr, d, rows * shape->hidden_size);
    }

    bool to_words = pass->word_gradient || pass->skip_nothing || run->encoder->words->gradient;
    for (size_t layer = shape->layers; layer--;) {
        hg_compute_use_idle_threads(run->compute);
        hg_feed_forward_backward(run, layer, d);
        d = hg_self_attention_backward(
            run, layer, d, dgates ? dgates + layer * shape->heads : nullptr, layer > 0 || to_words);
    }
    if (to_words)
        hg_embedding_backward(run, d);
    return d;
}
