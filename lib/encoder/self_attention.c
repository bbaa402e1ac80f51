/* A block's first sublayer, with a gate on each head. */
#include "encoder/encoder_run.h"

hg_self_attention hg_self_attention_add(hg_parameters *set, const hg_config *config,
                                        const char *prefix)
{
    const hg_attention_spec *spec = &config->family->block->attention;
    size_t hidden_size = config->shape.hidden_size;
    hg_self_attention weights;
    weights.query = hg_linear_add(set, hidden_size, hidden_size, "%s%s", prefix, spec->query);
    weights.key = hg_linear_add(set, hidden_size, hidden_size, "%s%s", prefix, spec->key);
    weights.value = hg_linear_add(set, hidden_size, hidden_size, "%s%s", prefix, spec->value);
    weights.residual = hg_residual_add(set, config, hidden_size, prefix, spec->residual);
    return weights;
}

static hg_residual_site residual_site(const hg_self_attention *weights)
{
    return (hg_residual_site){&weights->residual, HG_ON_ATTENTION, HG_ATTENTION_SUM, HG_ATTENDED};
}

/* The layer's gates if the pass applies them this way, or else nullptr. */
static const float *layer_gates(const hg_encoder_run *run, size_t layer, hg_gating gating)
{
    const hg_pass *pass = &run->pass;
    size_t heads = run->encoder->config->shape.heads;
    return pass->gates && pass->gating == gating ? pass->gates + layer * heads : nullptr;
}

void hg_self_attention_heads(hg_encoder_run *run, size_t layer, const float *input)
{
    const hg_shape *shape = &run->encoder->config->shape;
    const hg_self_attention *weights = &run->encoder->layers[layer].attention;
    const hg_pass *pass = &run->pass;
    hg_compute *compute = run->compute;
    hg_layer_run *memory = hg_layer_memory(run, layer);
    memory->narrowed =
        layer + 1 == shape->layers && run->reading != HG_READS_ALL && !pass->skip_nothing;
    memory->rows = memory->narrowed ? run->read_rows.count : run->tokens.count;
    memory->input = memory->query_input = input;

    float *queries = hg_layer_rows(run, memory, HG_QUERIES);
    float *keys = hg_layer_rows(run, memory, HG_KEYS);
    float *values = hg_layer_rows(run, memory, HG_VALUES);
    if (memory->narrowed)
        memory->query_input =
            hg_gather_read_rows(run, input, hg_layer_rows(run, memory, HG_QUERY_INPUT));
    /* In the order of the packed weights, so that each product fetches the next one's first. */
    hg_left_rows rows =
        hg_left_rows_of(compute, memory->query_input, memory->rows, shape->hidden_size);
    hg_linear_forward_rows(compute, weights->query, rows, nullptr, queries);
    if (memory->narrowed)
        rows = hg_left_rows_of(compute, input, run->tokens.count, shape->hidden_size);
    hg_linear_forward_rows(compute, weights->key, rows, nullptr, keys);
    hg_linear_forward_rows(compute, weights->value, rows, nullptr, values);

    /* A closed gate's gradient needs its head, and so may a pass that reuses the first layer. */
    bool all_needed = pass->backward_follows || pass->skip_nothing || layer == 0;
    memory->attention = (hg_attention){
        .batch = {pass->count, shape->heads, shape->hidden_size, run->starts.items,
                  memory->narrowed ? run->read_starts.items : run->starts.items,
                  shape->layers * shape->heads},
        .queries = queries,
        .keys = keys,
        .values = values,
        .score_gates = layer_gates(run, layer, HG_GATE_SCORES),
        .needed = all_needed ? nullptr : layer_gates(run, layer, HG_GATE_OUTPUTS),
        .dropout = hg_dropout_at(run, layer, HG_ON_SCORES),
    };
    hg_attend(compute, &memory->attention, hg_layer_rows(run, memory, HG_HEAD_OUTPUTS));
}

/* What the output projection reads. */
static const float *gated_heads(hg_encoder_run *run, size_t layer)
{
    const hg_layer_run *memory = hg_layer_memory(run, layer);
    const float *gates = layer_gates(run, layer, HG_GATE_OUTPUTS);
    const float *head_outputs = hg_kept_rows(memory, HG_HEAD_OUTPUTS);
    if (!gates)
        return head_outputs;
    float *gated = hg_shared_rows(run, HG_GATED, memory->rows);
    hg_gate_heads(run->compute, memory->attention.batch, gates, head_outputs, gated);
    return gated;
}

const float *hg_self_attention_output(hg_encoder_run *run, size_t layer)
{
    const hg_layer_run *memory = hg_layer_memory(run, layer);
    hg_left_rows x = hg_left_rows_of(run->compute, gated_heads(run, layer), memory->rows,
                                     run->encoder->config->shape.hidden_size);
    return hg_residual_forward(run, layer, residual_site(&run->encoder->layers[layer].attention), x,
                               memory->query_input);
}

float *hg_self_attention_backward(hg_encoder_run *run, size_t layer, float *d, float *dgates,
                                  bool to_input)
{
    const hg_self_attention *weights = &run->encoder->layers[layer].attention;
    const hg_layer_run *memory = hg_layer_memory(run, layer);
    const hg_attention *attention = &memory->attention;
    hg_compute *compute = run->compute;
    size_t rows = memory->rows, tokens = run->tokens.count;
    float *dhead_outputs = hg_shared_rows(run, HG_D_HEAD_OUTPUTS, rows);
    bool learning = weights->residual.projection.weight->gradient != nullptr;
    hg_residual_backward(run, layer, residual_site(weights),
                         learning ? gated_heads(run, layer) : nullptr, d, dhead_outputs);

    const float *gates = layer_gates(run, layer, HG_GATE_OUTPUTS);
    if (gates)
        hg_gate_heads_back(compute, attention->batch, gates, hg_kept_rows(memory, HG_HEAD_OUTPUTS),
                           dhead_outputs, dgates);
    if (!to_input && !attention->score_gates)
        return nullptr;
    hg_attention_gradients g = {
        hg_shared_rows(run, HG_D_QUERIES, rows), hg_shared_rows(run, HG_D_KEYS, tokens),
        hg_shared_rows(run, HG_D_VALUES, tokens), attention->score_gates ? dgates : nullptr};
    hg_attend_back(compute, attention, dhead_outputs, &g);
    if (!to_input)
        return nullptr;

    hg_linear_backward(compute, weights->query, memory->query_input, g.queries, rows, d, d);
    if (memory->narrowed)
        d = hg_scatter_read_rows(run, d);
    hg_linear_backward(compute, weights->key, memory->input, g.keys, tokens, d, d);
    hg_linear_backward(compute, weights->value, memory->input, g.values, tokens, d, d);
    return d;
}
