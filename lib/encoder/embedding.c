/* From token ids to the first layer's input, and back. */
#include "encoder/encoder_run.h"

static hg_parameter *add_table(hg_parameters *set, const hg_config *config, const char *name,
                               size_t rows)
{
    return hg_parameters_add(set, HG_TABLE_ROLE, rows, config->shape.hidden_size, "%s.%s.weight",
                             config->family->tensor_prefix, name);
}

void hg_embedding_add(hg_parameters *set, hg_encoder *encoder)
{
    const hg_config *config = encoder->config;
    const hg_embedding_spec *spec = config->family->embedding;
    const hg_shape *shape = &config->shape;
    encoder->words = add_table(set, config, spec->words, shape->vocabulary);
    encoder->positions =
        add_table(set, config, spec->positions, shape->positions + (size_t)config->first_position);
    if (shape->segment_types)
        encoder->segments = add_table(set, config, spec->segments, shape->segment_types);
    char *prefix = hg_format("%s.", config->family->tensor_prefix);
    encoder->embedding_norm =
        hg_layer_norm_add(set, shape->hidden_size, config->epsilon, prefix, spec->norm);
    free(prefix);
}

static void index_sequence(hg_encoder_run *run, hg_sequence sequence)
{
    const hg_config *config = run->encoder->config;
    int32_t start = (int32_t)run->tokens.count, position = config->first_position;
    bool skips_padding = config->family->numbering == HG_POSITIONS_AFTER_PADDING;
    for (size_t i = 0; i < sequence.length; i++) {
        int32_t token = sequence.tokens[i];
        hg_push(&run->tokens, token);
        bool unplaced = skips_padding && token == config->padding_token;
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

void hg_embedding_forward(hg_encoder_run *run)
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

void hg_embedding_backward(hg_encoder_run *run, float *d)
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
