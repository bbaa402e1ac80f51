/* One direction of an LSTM layer, with PyTorch's formulae, over a ragged batch. */
#ifndef HG_NN_LSTM_H
#define HG_NN_LSTM_H

#include "nn/linear.h"

/* Each gives the input, forget, cell and output gates, in that order. */
typedef struct {
    hg_linear input, recurrent;
} hg_lstm;

/* The rows of a batch, in order of time. States are numbered: 0 is all zeros, the next `carried`
 * are the last ones of the batch before, and one for each row follows. */
typedef struct {
    size_t steps, carried;
    const size_t *starts;    /* the first row of each step, then the number of rows */
    const int32_t *previous; /* the state that each row continues */
} hg_timeline;

static inline int32_t hg_state_of_row(size_t carried, size_t row)
{
    return (int32_t)(1 + carried + row);
}

/* What a forward pass leaves for the backward pass and the next batch. Start it zeroed. */
typedef struct {
    hg_scratch memory[9];
    size_t rows, carried;
} hg_lstm_run;

/* Adds NAME.input and NAME.recurrent. */
hg_lstm hg_lstm_add(hg_parameters *set, size_t inputs, size_t units, const char *name);
/* Returns h[rows][units], which lasts until the next call. Carried states that the batch before did
 * not leave are zeros. */
const float *hg_lstm_forward(hg_compute *compute, hg_lstm lstm, const hg_timeline *timeline,
                             const float *x, hg_lstm_run *run);
/* Adds to the layer's gradients, given dh[rows][units]. Nothing flows into carried states. */
void hg_lstm_backward(hg_compute *compute, hg_lstm lstm, const hg_timeline *timeline,
                      const float *x, const float *dh, hg_lstm_run *run);
void hg_lstm_run_free(hg_lstm_run *run);

#endif
