/* Each step turns `d`, the gradient of its output, into the gradient of its input. */
#include "encoder/encoder_run.h"

static const float *kept(const hg_layer_run *memory, enum hg_layer_buffer buffer)
{
    return memory->buffers[buffer].data;
}

/* Back through dropout(linear(x)), leaving d alone for the residual branch. */
static void project_back(hg_encoder_run *run, hg_linear linear, hg_dropout dropout, const float *x,
                         size_t rows, const float *d, float *dx)
{
    if (dropout.rate > 0) {
        float *dropped = hg_shared_rows(run, HG_D_DROPPED, rows);
        hg_drop(run->compute, dropout, d, nullptr, dropped, rows * linear.weight->matrix.rows);
        d = dropped;
    }
    hg_linear_backward(run->compute, linear, x, d, rows, nullptr, dx);
}

static void feed_forward_back(hg_encoder_run *run, size_t number, float *d, float *dhead_outputs)
{
    const hg_config *config = run->encoder->config;
    const hg_layer *layer = &run->encoder->layers[number];
    const hg_layer_run *memory = &run->layers[number];
    hg_compute *compute = run->compute;
    size_t rows = memory->rows, inner_count = rows * config->shape.intermediate_size;
    float *activated = hg_shared_rows(run, HG_ACTIVATED, rows);
    float *dinner = hg_shared_rows(run, HG_D_INTERMEDIATE, rows);
    bool learning = layer->output.weight->gradient != nullptr;

    hg_layer_norm_backward(compute, layer->output_norm, kept(memory, HG_FEED_FORWARD), rows, d);
    if (learning) /* cheaper to compute again than to keep */
        hg_activate(compute, config->activation, kept(memory, HG_INTERMEDIATE), activated,
                    inner_count);
    project_back(run, layer->output, hg_dropout_at(run, number, HG_ON_FEED_FORWARD), activated,
                 rows, d, dinner);
    hg_activate_back(compute, config->activation, kept(memory, HG_INTERMEDIATE), dinner,
                     inner_count);
    hg_linear_backward(compute, layer->intermediate, kept(memory, HG_NORMED), dinner, rows, d, d);

    hg_layer_norm_backward(compute, layer->attention_norm, kept(memory, HG_ATTENDED), rows, d);
    project_back(run, layer->attention_output, hg_dropout_at(run, number, HG_ON_ATTENDED),
                 learning ? hg_gated_heads(run, number, memory) : nullptr, rows, d, dhead_outputs);
}

/* From the rows that were read to all rows. */
static float *widen(hg_encoder_run *run, const float *d)
{
    size_t hidden_size = run->encoder->config->shape.hidden_size;
    float *all = hg_shared_rows(run, HG_D_WIDENED, run->tokens.count);
    hg_clear(run->compute, all, run->tokens.count * hidden_size);
    hg_scatter_rows(run->compute, d, hidden_size, run->read_rows.items, run->read_rows.count, all);
    return all;
}

/* Returns the gradient of the layer's input, which is only made if `to_input`. */
static float *layer_back(hg_encoder_run *run, size_t number, float *d, float *dgates, bool to_input)
{
    const hg_layer *layer = &run->encoder->layers[number];
    const hg_layer_run *memory = &run->layers[number];
    const hg_attention *attention = &memory->attention;
    hg_compute *compute = run->compute;
    size_t rows = memory->rows, tokens = run->tokens.count;
    float *dhead_outputs = hg_shared_rows(run, HG_D_HEAD_OUTPUTS, rows);
    hg_compute_use_idle_threads(compute);
    feed_forward_back(run, number, d, dhead_outputs);

    const float *gates = hg_layer_gates(run, number, HG_GATE_OUTPUTS);
    if (gates)
        hg_gate_heads_back(compute, attention->batch, gates, kept(memory, HG_HEAD_OUTPUTS),
                           dhead_outputs, dgates);
    if (!to_input && !attention->score_gates)
        return nullptr;
    hg_attention_gradients g = {
        hg_shared_rows(run, HG_D_QUERIES, rows), hg_shared_rows(run, HG_D_KEYS, tokens),
        hg_shared_rows(run, HG_D_VALUES, tokens), attention->score_gates ? dgates : nullptr};
    hg_attend_back(compute, attention, dhead_outputs, &g);
    if (!to_input)
        return nullptr;

    hg_linear_backward(compute, layer->query, memory->query_input, g.queries, rows, d, d);
    if (memory->narrowed)
        d = widen(run, d);
    hg_linear_backward(compute, layer->key, memory->input, g.keys, tokens, d, d);
    hg_linear_backward(compute, layer->value, memory->input, g.values, tokens, d, d);
    return d;
}

/* As in transformers, the padding token's row learns nothing from being looked up. */
static void table_back(hg_encoder_run *run, hg_parameter *table, const hg_indices *indices,
                       int32_t padding_row, const float *d)
{
    if (!table || !table->gradient)
        return;
    size_t hidden_size = table->matrix.columns;
    for (size_t begin = 0, end = 0; begin < indices->count; begin = ++end) {
        while (end < indices->count && indices->items[end] != padding_row)
            end++;
        hg_scatter_rows(run->compute, d + begin * hidden_size, hidden_size, indices->items + begin,
                        end - begin, table->gradient);
    }
}

static void embed_back(hg_encoder_run *run, float *d)
{
    const hg_encoder *encoder = run->encoder;
    size_t rows = run->tokens.count;
    hg_drop(run->compute, hg_dropout_at(run, 0, HG_ON_EMBEDDINGS), d, nullptr, d,
            rows * encoder->config->shape.hidden_size);
    hg_layer_norm_backward(run->compute, encoder->embedding_norm, run->shared[HG_EMBEDDED].data,
                           rows, d);
    table_back(run, encoder->words, &run->tokens, encoder->config->padding_token, d);
    table_back(run, encoder->positions, &run->positions, encoder->config->first_position - 1, d);
    table_back(run, encoder->segments, &run->segments, -1, d);
}

const float *hg_encoder_backward(hg_encoder_run *run, const float *dstates, float *dgates)
{
    const hg_shape *shape = &run->encoder->config->shape;
    const hg_pass *pass = &run->pass;
    float *d;
    if (run->reading != HG_READS_ALL && pass->skip_nothing) {
        d = widen(run, dstates);
    } else {
        size_t rows = run->layers[shape->layers - 1].rows;
        d = hg_shared_rows(run, HG_D_STATES, rows);
        hg_drop(run->compute, (hg_dropout){}, dstates, nullptr, d, rows * shape->hidden_size);
    }

    bool to_words = pass->word_gradient || pass->skip_nothing || run->encoder->words->gradient;
    for (size_t number = shape->layers; number--;)
        d = layer_back(run, number, d, dgates ? dgates + number * shape->heads : nullptr,
                       number > 0 || to_words);
    if (to_words)
        embed_back(run, d);
    return d;
}
