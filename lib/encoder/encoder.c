#include "encoder/encoder_run.h"

static hg_layer add_layer(hg_parameters *set, const hg_config *config, size_t number)
{
    const hg_layer_names *names = config->family->layer;
    size_t hidden_size = config->shape.hidden_size, intermediate = config->shape.intermediate_size;
    char *at = hg_format("%s.%s.%zu.", config->family->type, names->stack, number);
    hg_layer layer;
    layer.query = hg_linear_add(set, hidden_size, hidden_size, "%s%s", at, names->query);
    layer.key = hg_linear_add(set, hidden_size, hidden_size, "%s%s", at, names->key);
    layer.value = hg_linear_add(set, hidden_size, hidden_size, "%s%s", at, names->value);
    layer.attention_output =
        hg_linear_add(set, hidden_size, hidden_size, "%s%s", at, names->attention_output);
    layer.attention_norm =
        hg_layer_norm_add(set, hidden_size, config->epsilon, at, names->attention_norm);
    layer.intermediate =
        hg_linear_add(set, hidden_size, intermediate, "%s%s", at, names->intermediate);
    layer.output = hg_linear_add(set, intermediate, hidden_size, "%s%s", at, names->output);
    layer.output_norm =
        hg_layer_norm_add(set, hidden_size, config->epsilon, at, names->output_norm);
    free(at);
    return layer;
}

static hg_parameter *add_table(hg_parameters *set, const hg_config *config, const char *name,
                               size_t rows)
{
    return hg_parameters_add(set, HG_TABLE_ROLE, rows, config->shape.hidden_size,
                             "%s.embeddings.%s_embeddings.weight", config->family->type, name);
}

hg_encoder hg_encoder_add(hg_parameters *set, const hg_config *config)
{
    const hg_shape *shape = &config->shape;
    hg_encoder encoder = {.config = config};
    encoder.words = add_table(set, config, "word", shape->vocabulary);
    encoder.positions =
        add_table(set, config, "position", shape->positions + (size_t)config->first_position);
    if (shape->segment_types)
        encoder.segments = add_table(set, config, "token_type", shape->segment_types);
    encoder.embedding_norm = hg_layer_norm_add(set, shape->hidden_size, config->epsilon,
                                               config->family->type, ".embeddings.LayerNorm");
    encoder.layers = hg_parameters_own(set, shape->layers, sizeof *encoder.layers);
    for (size_t i = 0; i < shape->layers; i++)
        encoder.layers[i] = add_layer(set, config, i);
    return encoder;
}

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
