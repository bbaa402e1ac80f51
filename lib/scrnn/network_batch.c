#include "scrnn/network.h"

#include "compute/rowwise.h"

enum { INPUTS, MIRRORED, STATES, DSTATES, LOGITS };
/* Enough to use each weight well, and few enough for the logits to stay in cache. */
constexpr int PREDICTED_AT_ONCE = 96;

static void make_room(hg_scrnn_batch *batch, size_t rows, size_t steps, size_t carried)
{
    hg_reserve(&batch->starts, steps + 2);
    hg_reserve(&batch->previous, rows);
    hg_reserve(&batch->mirror, rows);
    hg_reserve(&batch->row_of_word, rows);
    batch->rows = rows;
    batch->inputs =
        hg_scratch_floats(&batch->memory[INPUTS], (rows + 1) * 3 * batch->network->alphabet.count);
    batch->timeline = (hg_timeline){steps, carried, batch->starts.items, batch->previous.items};
}

void hg_scrnn_arrange(hg_scrnn_batch *batch, const size_t *lengths, size_t count)
{
    size_t rows = 0, steps = 0;
    for (size_t i = 0; i < count; i++) {
        rows += lengths[i];
        steps = HG_MAX(steps, lengths[i]);
    }
    make_room(batch, rows, steps, 0);
    /* A counting sort by step: starts[step + 1] moves from that step's first row to the next's. */
    size_t *starts = memset(batch->starts.items, 0, (steps + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        for (size_t step = 0; step < lengths[i]; step++)
            starts[step + 2]++;
    for (size_t step = 2; step < steps + 2; step++)
        starts[step] += starts[step - 1];
    int32_t *row = batch->row_of_word.items;
    for (size_t i = 0; i < count; row += lengths[i++]) {
        for (size_t step = 0; step < lengths[i]; step++) {
            row[step] = (int32_t)starts[step + 1]++;
            batch->previous.items[row[step]] = step ? hg_state_of_row(0, (size_t)row[step - 1]) : 0;
        }
        for (size_t step = 0; step < lengths[i]; step++)
            batch->mirror.items[row[step]] = row[lengths[i] - 1 - step];
    }
}

void hg_scrnn_arrange_lanes(hg_scrnn_batch *batch, size_t lanes, size_t steps)
{
    make_room(batch, lanes * steps, steps, lanes);
    for (size_t step = 0; step <= steps; step++)
        batch->starts.items[step] = step * lanes;
    for (size_t row = 0; row < batch->rows; row++)
        batch->previous.items[row] = (int32_t)(1 + row);
}

/* The backward direction reads each sentence reversed, on the same timeline. */
static size_t row_for(const hg_scrnn_batch *batch, size_t way, size_t row)
{
    return way ? (size_t)batch->mirror.items[row] : row;
}

const float *hg_scrnn_read(hg_scrnn_batch *batch)
{
    const hg_scrnn *network = batch->network;
    const float *hidden[2] = {hg_lstm_forward(batch->compute, network->lstm[0], &batch->timeline,
                                              batch->inputs, &batch->runs[0])};
    if (network->directions == 1)
        return hidden[0];
    size_t width = 3 * network->alphabet.count, units = network->units;
    float *mirrored = hg_scratch_floats(&batch->memory[MIRRORED], batch->rows * width);
    hg_gather_rows(batch->compute, batch->inputs, width, batch->mirror.items, batch->rows, nullptr,
                   mirrored);
    hidden[1] = hg_lstm_forward(batch->compute, network->lstm[1], &batch->timeline, mirrored,
                                &batch->runs[1]);
    float *states = hg_scratch_floats(&batch->memory[STATES], batch->rows * 2 * units);
    for (size_t row = 0; row < batch->rows; row++)
        for (size_t way = 0; way < 2; way++)
            memcpy(states + (2 * row + way) * units, hidden[way] + row_for(batch, way, row) * units,
                   units * sizeof *states);
    return states;
}

void hg_scrnn_read_back(hg_scrnn_batch *batch, const float *dstates)
{
    const hg_scrnn *network = batch->network;
    size_t units = network->units, ways = network->directions;
    float *dh = hg_scratch_floats(&batch->memory[DSTATES], batch->rows * units);
    for (size_t way = 0; way < ways; way++) {
        for (size_t row = 0; row < batch->rows; row++)
            memcpy(dh + row_for(batch, way, row) * units, dstates + (ways * row + way) * units,
                   units * sizeof *dh);
        hg_lstm_backward(batch->compute, network->lstm[way], &batch->timeline,
                         batch->memory[way ? MIRRORED : INPUTS].data, dh, &batch->runs[way]);
    }
}

/* hg_top_class in lanes: over a vocabulary, the plain loop would cost more than the product. */
HG_VECTORISED static int32_t first_of_largest(const float *x, size_t count)
{
    constexpr int BLOCK = 64;
    size_t best = 0;
    for (size_t begin = 0; begin < count; begin += BLOCK) {
        int above = count - begin < BLOCK;
        for (size_t i = 0; count - begin >= BLOCK && i < BLOCK; i++)
            above |= x[begin + i] > x[best];
        for (size_t i = begin; above && i < HG_MIN(count, begin + BLOCK); i++)
            best = x[i] > x[best] ? i : best;
    }
    return (int32_t)best;
}

void hg_scrnn_predict(hg_scrnn_batch *batch, int32_t *words)
{
    if (!batch->rows)
        return;
    const float *states = hg_scrnn_read(batch);
    hg_linear output = batch->network->output;
    size_t width = output.weight->matrix.columns, classes = output.weight->matrix.rows;
    float *logits = hg_scratch_floats(&batch->memory[LOGITS], PREDICTED_AT_ONCE * classes);
    for (size_t first = 0; first < batch->rows; first += PREDICTED_AT_ONCE) {
        size_t count = HG_MIN(batch->rows - first, PREDICTED_AT_ONCE);
        hg_linear_forward(batch->compute, output, states + first * width, count, nullptr, logits);
        for (size_t row = 0; row < count; row++)
            words[first + row] = first_of_largest(logits + row * classes, classes);
    }
}

void hg_scrnn_batch_free(hg_scrnn_batch *batch)
{
    free(batch->starts.items);
    free(batch->previous.items);
    free(batch->mirror.items);
    free(batch->row_of_word.items);
    hg_lstm_run_free(&batch->runs[0]);
    hg_lstm_run_free(&batch->runs[1]);
    hg_scratch_free(batch->memory, HG_COUNT(batch->memory));
}
