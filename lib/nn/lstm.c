#include "nn/lstm.h"

#include "compute/rowwise.h"

enum { GATES, HIDDEN, CELLS, SQUASHED, HIDDEN_BEFORE, DHIDDEN, DCELLS, CARRY, STEP };

hg_lstm hg_lstm_add(hg_parameters *set, size_t inputs, size_t units, const char *name)
{
    hg_linear input = hg_linear_add(set, inputs, 4 * units, "%s.input", name);
    return (hg_lstm){input, hg_linear_add(set, units, 4 * units, "%s.recurrent", name)};
}

static size_t units_of(hg_lstm lstm)
{
    return lstm.recurrent.weight->matrix.columns;
}

/* Makes room for a table of states, and moves the last batch's final ones to its head. */
static float *begin_states(hg_lstm_run *run, size_t which, const hg_timeline *timeline,
                           size_t units)
{
    size_t carried = timeline->carried, size = carried * units * sizeof(float);
    float *carry = hg_scratch_floats(&run->memory[CARRY], (carried + 1) * units);
    const float *old = run->memory[which].data;
    if (carried && run->rows >= carried)
        memcpy(carry, old + (1 + run->carried + run->rows - carried) * units, size);
    else
        memset(carry, 0, size);
    size_t count = 1 + carried + timeline->starts[timeline->steps];
    float *states = hg_scratch_floats(&run->memory[which], count * units);
    memset(states, 0, units * sizeof *states);
    memcpy(states + units, carry, size);
    return states;
}

/* The cell gate comes as sigmoid(2x), from which tanh x is one step. */
HG_VECTORISED static void update_cell(const float *restrict gates, const float *restrict before,
                                      float *restrict cell, size_t units)
{
    for (size_t i = 0; i < units; i++)
        cell[i] = gates[units + i] * before[i] + gates[i] * (2 * gates[2 * units + i] - 1);
}

HG_VECTORISED static void multiply(const float *a, const float *b, float *restrict y, size_t count)
{
    for (size_t i = 0; i < count; i++)
        y[i] = a[i] * b[i];
}

HG_VECTORISED static void double_all(float *x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        x[i] *= 2;
}

const float *hg_lstm_forward(hg_compute *compute, hg_lstm lstm, const hg_timeline *timeline,
                             const float *x, hg_lstm_run *run)
{
    size_t units = units_of(lstm), rows = timeline->starts[timeline->steps];
    size_t head = (1 + timeline->carried) * units;
    float *hidden = begin_states(run, HIDDEN, timeline, units);
    float *cells = begin_states(run, CELLS, timeline, units);
    float *gates = hg_scratch_floats(&run->memory[GATES], rows * 4 * units);
    float *squashed = hg_scratch_floats(&run->memory[SQUASHED], rows * units);
    float *before = hg_scratch_floats(&run->memory[HIDDEN_BEFORE], rows * units);
    run->rows = rows;
    run->carried = timeline->carried;

    hg_linear_forward(compute, lstm.input, x, rows, nullptr, gates);
    for (size_t step = 0; step < timeline->steps; step++) {
        size_t first = timeline->starts[step], end = timeline->starts[step + 1];
        size_t count = end - first, at = first * units;
        float *now = gates + 4 * at;
        hg_gather_rows(compute, hidden, units, timeline->previous + first, count, nullptr,
                       before + at);
        hg_linear_forward(compute, lstm.recurrent, before + at, count, now, now);
        for (size_t row = first; row < end; row++)
            double_all(gates + (4 * row + 2) * units, units);
        hg_activate(compute, HG_SIGMOID, now, now, count * 4 * units);
        for (size_t row = first; row < end; row++)
            update_cell(gates + 4 * row * units, cells + (size_t)timeline->previous[row] * units,
                        cells + head + row * units, units);
        hg_activate(compute, HG_TANH, cells + head + at, squashed + at, count * units);
        for (size_t row = first; row < end; row++)
            multiply(gates + (4 * row + 3) * units, squashed + row * units,
                     hidden + head + row * units, units);
    }
    return hidden + head;
}

/* Turns one row's gates into the gradient of their inputs. */
HG_VECTORISED static void cell_back(float *restrict in, float *restrict forget,
                                    float *restrict fresh, float *restrict out,
                                    const float *restrict squashed, const float *restrict before,
                                    const float *restrict dh, const float *restrict dcell,
                                    float *restrict dbefore, size_t units)
{
    for (size_t i = 0; i < units; i++) {
        float dc = dcell[i] + dh[i] * out[i] * (1 - squashed[i] * squashed[i]);
        float candidate = 2 * fresh[i] - 1;
        dbefore[i] += dc * forget[i];
        fresh[i] = dc * in[i] * (1 - candidate * candidate);
        in[i] = dc * candidate * in[i] * (1 - in[i]);
        forget[i] = dc * before[i] * forget[i] * (1 - forget[i]);
        out[i] = dh[i] * squashed[i] * out[i] * (1 - out[i]);
    }
}

void hg_lstm_backward(hg_compute *compute, hg_lstm lstm, const hg_timeline *timeline,
                      const float *x, const float *dh, hg_lstm_run *run)
{
    size_t units = units_of(lstm), rows = run->rows, head = (1 + run->carried) * units;
    float *gates = run->memory[GATES].data;
    const float *cells = run->memory[CELLS].data, *squashed = run->memory[SQUASHED].data;
    float *dhidden = hg_scratch_floats(&run->memory[DHIDDEN], head + rows * units);
    float *dcells = hg_scratch_floats(&run->memory[DCELLS], head + rows * units);
    float *dbefore = hg_scratch_floats(&run->memory[STEP], rows * units);
    hg_clear(compute, dhidden, head);
    memcpy(dhidden + head, dh, rows * units * sizeof *dh);
    hg_clear(compute, dcells, head + rows * units);

    for (size_t step = timeline->steps; step--;) {
        size_t first = timeline->starts[step], count = timeline->starts[step + 1] - first;
        for (size_t row = first; row < first + count; row++) {
            size_t at = row * units, from = (size_t)timeline->previous[row] * units;
            float *g = gates + 4 * at;
            cell_back(g, g + units, g + 2 * units, g + 3 * units, squashed + at, cells + from,
                      dhidden + head + at, dcells + head + at, dcells + from, units);
        }
        if (!step)
            break;
        hg_multiply_back(compute,
                         hg_left_rows_of(compute, gates + 4 * first * units, count, 4 * units),
                         &lstm.recurrent.weight->matrix, nullptr, dbefore);
        hg_scatter_rows(compute, dbefore, units, timeline->previous + first, count, dhidden);
    }
    hg_linear_backward(compute, lstm.recurrent, run->memory[HIDDEN_BEFORE].data, gates, rows,
                       nullptr, nullptr);
    hg_linear_backward(compute, lstm.input, x, gates, rows, nullptr, nullptr);
}

void hg_lstm_run_free(hg_lstm_run *run)
{
    hg_scratch_free(run->memory, HG_COUNT(run->memory));
    *run = (hg_lstm_run){};
}
