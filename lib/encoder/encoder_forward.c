#include "encoder/encoder_run.h"

static void index_sequence(hg_encoder_run *run, hg_sequence sequence)
{
    const hg_config *config = run->encoder->config;
    int32_t start = (int32_t)run->tokens.count, position = config->first_position;
    for (size_t i = 0; i < sequence.length; i++) {
        int32_t token = sequence.tokens[i];
        hg_push(&run->tokens, token);
        bool unplaced = config->family->positions_follow_padding && token == config->padding_token;
        hg_push(&run->positions, unplaced ? token : position++);
        hg_push(&run->segments, config->reads_segments ? sequence.segments[i] : 0);
    }
    if (run->reading == HG_READS_FIRST)
        hg_push(&run->read_rows, start);
    for (size_t i = 0; run->reading == HG_READS_CHOSEN && i < sequence.chosen_count; i++)
        hg_push(&run->read_rows, start + sequence.chosen[i]);
    hg_push(&run->starts, (int32_t)run->tokens.count);
    hg_push(&run->read_starts, (int32_t)run->read_rows.count);
}

static void embed(hg_encoder_run *run)
{
    run->tokens.count = run->positions.count = run->segments.count = 0;
    run->starts.count = run->read_rows.count = run->read_starts.count = 0;
    hg_push(&run->starts, 0);
    hg_push(&run->read_starts, 0);
    for (size_t i = 0; i < run->pass.count; i++)
        index_sequence(run, run->pass.sequences[i]);

    const hg_encoder *encoder = run->encoder;
    hg_compute *compute = run->compute;
    size_t rows = run->tokens.count, hidden_size = encoder->config->shape.hidden_size;
    float *sum = hg_shared_rows(run, HG_EMBEDDED, rows);
    float *input = hg_shared_rows(run, HG_FIRST_INPUT, rows);
    hg_gather_rows(compute, encoder->words->matrix.values, hidden_size, run->tokens.items, rows,
                   run->pass.word_shift, sum);
    if (encoder->segments)
        hg_gather_rows(compute, encoder->segments->matrix.values, hidden_size, run->segments.items,
                       rows, sum, sum);
    hg_gather_rows(compute, encoder->positions->matrix.values, hidden_size, run->positions.items,
                   rows, sum, sum);
    hg_layer_norm_forward(compute, encoder->embedding_norm, sum, rows, input);
    hg_drop(compute, hg_dropout_at(run, 0, HG_ON_EMBEDDINGS), input, nullptr, input,
            rows * hidden_size);
}

/* The residual stream stays in one buffer, and so in cache, unless something will read an earlier
 * state of it: LayerNorm's inputs for a backward pass or for dropout, its outputs for learning. */
static bool changes_in_place(const hg_encoder_run *run, enum hg_layer_buffer buffer)
{
    if (buffer == HG_ATTENDED || buffer == HG_FEED_FORWARD)
        return !run->pass.backward_follows && !run->pass.dropout;
    return (buffer == HG_NORMED || buffer == HG_OUTPUT) &&
           !(run->pass.backward_follows && run->encoder->layers->intermediate.weight->gradient);
}

static float *layer_rows(hg_encoder_run *run, hg_layer_run *memory, enum hg_layer_buffer buffer)
{
    const hg_shape *shape = &run->encoder->config->shape;
    if (changes_in_place(run, buffer))
        return hg_shared_rows(run, HG_STATES, HG_MAX(run->tokens.count, run->read_rows.count));
    size_t rows = buffer == HG_KEYS || buffer == HG_VALUES ? run->tokens.count : memory->rows;
    return hg_scratch_floats(
        &memory->buffers[buffer],
        rows * (buffer == HG_INTERMEDIATE ? shape->intermediate_size : shape->hidden_size));
}

static const float *gather_read_rows(hg_encoder_run *run, const float *states, float *into)
{
    hg_gather_rows(run->compute, states, run->encoder->config->shape.hidden_size,
                   run->read_rows.items, run->read_rows.count, nullptr, into);
    return into;
}

static void attend(hg_encoder_run *run, size_t number, hg_layer_run *memory, const float *input)
{
    const hg_shape *shape = &run->encoder->config->shape;
    const hg_layer *layer = &run->encoder->layers[number];
    const hg_pass *pass = &run->pass;
    hg_compute *compute = run->compute;
    memory->narrowed =
        number + 1 == shape->layers && run->reading != HG_READS_ALL && !pass->skip_nothing;
    memory->rows = memory->narrowed ? run->read_rows.count : run->tokens.count;
    memory->input = memory->query_input = input;

    float *queries = layer_rows(run, memory, HG_QUERIES), *keys = layer_rows(run, memory, HG_KEYS);
    float *values = layer_rows(run, memory, HG_VALUES);
    if (memory->narrowed)
        memory->query_input = gather_read_rows(run, input, layer_rows(run, memory, HG_QUERY_INPUT));
    /* In the order of the packed weights, so that each product fetches the next one's first. */
    hg_left_rows rows =
        hg_left_rows_of(compute, memory->query_input, memory->rows, shape->hidden_size);
    hg_linear_forward_rows(compute, layer->query, rows, nullptr, queries);
    if (memory->narrowed)
        rows = hg_left_rows_of(compute, input, run->tokens.count, shape->hidden_size);
    hg_linear_forward_rows(compute, layer->key, rows, nullptr, keys);
    hg_linear_forward_rows(compute, layer->value, rows, nullptr, values);

    /* A closed gate's gradient needs its head, and so may a pass that reuses the first layer. */
    bool all_needed = pass->backward_follows || pass->skip_nothing || number == 0;
    memory->attention = (hg_attention){
        .batch = {pass->count, shape->heads, shape->hidden_size, run->starts.items,
                  memory->narrowed ? run->read_starts.items : run->starts.items,
                  shape->layers * shape->heads},
        .queries = queries,
        .keys = keys,
        .values = values,
        .score_gates = hg_layer_gates(run, number, HG_GATE_SCORES),
        .needed = all_needed ? nullptr : hg_layer_gates(run, number, HG_GATE_OUTPUTS),
        .dropout = hg_dropout_at(run, number, HG_ON_SCORES),
    };
    hg_attend(compute, &memory->attention, layer_rows(run, memory, HG_HEAD_OUTPUTS));
}

const float *hg_gated_heads(hg_encoder_run *run, size_t layer, const hg_layer_run *memory)
{
    const float *gates = hg_layer_gates(run, layer, HG_GATE_OUTPUTS);
    const float *head_outputs = memory->buffers[HG_HEAD_OUTPUTS].data;
    if (!gates)
        return head_outputs;
    float *gated = hg_shared_rows(run, HG_GATED, memory->rows);
    hg_gate_heads(run->compute, memory->attention.batch, gates, head_outputs, gated);
    return gated;
}

/* sum = dropout(linear(x)) + residual. */
static void project(hg_compute *compute, hg_linear linear, hg_dropout dropout, hg_left_rows x,
                    const float *residual, float *sum)
{
    hg_linear_forward_rows(compute, linear, x, dropout.rate > 0 ? nullptr : residual, sum);
    if (dropout.rate > 0)
        hg_drop(compute, dropout, sum, residual, sum, x.count * linear.weight->matrix.rows);
}

/* The output may take the place of the input, which has been read for the last time by then. */
static const float *feed_forward(hg_encoder_run *run, size_t number, hg_layer_run *memory)
{
    const hg_config *config = run->encoder->config;
    const hg_layer *layer = &run->encoder->layers[number];
    hg_compute *compute = run->compute;
    size_t rows = memory->rows;
    float *attended = layer_rows(run, memory, HG_ATTENDED),
          *feed_forward_sum = layer_rows(run, memory, HG_FEED_FORWARD);
    float *normed = layer_rows(run, memory, HG_NORMED),
          *output = layer_rows(run, memory, HG_OUTPUT);
    float *activated = hg_shared_rows(run, HG_ACTIVATED, rows);
    float *intermediate =
        run->pass.backward_follows ? layer_rows(run, memory, HG_INTERMEDIATE) : activated;

    hg_left_rows x = hg_left_rows_of(compute, hg_gated_heads(run, number, memory), rows,
                                     config->shape.hidden_size);
    project(compute, layer->attention_output, hg_dropout_at(run, number, HG_ON_ATTENDED), x,
            memory->query_input, attended);
    hg_layer_norm_forward(compute, layer->attention_norm, attended, rows, normed);
    hg_linear_forward(compute, layer->intermediate, normed, rows, nullptr, intermediate);
    x = hg_left_rows_activated(compute, config->activation, intermediate, rows,
                               config->shape.intermediate_size, activated);
    project(compute, layer->output, hg_dropout_at(run, number, HG_ON_FEED_FORWARD), x, normed,
            feed_forward_sum);
    hg_layer_norm_forward(compute, layer->output_norm, feed_forward_sum, rows, output);
    return output;
}

static void report_first_tokens(hg_encoder_run *run, size_t number, const hg_layer_run *memory,
                                const float *states)
{
    const hg_shape *shape = &run->encoder->config->shape;
    for (size_t i = 0; i < run->pass.count; i++)
        hg_gather_rows(run->compute, states, shape->hidden_size,
                       &memory->attention.batch.query_starts[i], 1, nullptr,
                       run->pass.first_tokens + (i * shape->layers + number) * shape->hidden_size);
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
        embed(run);

    const float *states = run->shared[HG_FIRST_INPUT].data;
    for (size_t number = 0; number < run->encoder->config->shape.layers; number++) {
        /* With nothing to keep, the later layers share one set of buffers, which stays in cache. */
        hg_layer_run *memory = &run->layers[pass->backward_follows ? number : HG_MIN(number, 1)];
        hg_compute_use_idle_threads(run->compute);
        if (number > 0 || !reuse)
            attend(run, number, memory, states);
        states = feed_forward(run, number, memory);
        if (pass->first_tokens)
            report_first_tokens(run, number, memory, states);
    }
    *rows = reading == HG_READS_ALL ? run->tokens.count : run->read_rows.count;
    if (reading == HG_READS_ALL || !pass->skip_nothing)
        return states;
    return gather_read_rows(run, states, hg_shared_rows(run, HG_READ_STATES, *rows));
}
