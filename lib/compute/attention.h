/* Multi-head attention and head gates on a ragged batch: rows of all sequences, end to end. */
#ifndef HG_COMPUTE_ATTENTION_H
#define HG_COMPUTE_ATTENTION_H

#include "compute/rowwise.h"

typedef struct {
    size_t sequences, heads, hidden_size; /* a row holds all heads side by side */
    /* Where each sequence's rows begin, and lastly their total. There may be fewer queries. */
    const int32_t *key_starts, *query_starts;
    size_t gate_stride; /* gates and their gradients are at [sequence * gate_stride + head] */
} hg_ragged;

typedef struct {
    hg_ragged batch;
    const float *queries, *keys, *values;
    const float *score_gates; /* scale each head's scores, unless nullptr */
    const float *needed;      /* unless nullptr, a head with 0 here gives zeros at no cost */
    hg_dropout dropout;
} hg_attention;

typedef struct {
    float *queries, *keys, *values;
    float *score_gates; /* may be nullptr */
} hg_attention_gradients;

void hg_attend(hg_compute *compute, const hg_attention *attention, float *head_outputs);
/* Sets the gradients. It computes the probabilities again, which spares keeping length² of them. */
void hg_attend_back(hg_compute *compute, const hg_attention *attention, const float *dhead_outputs,
                    const hg_attention_gradients *gradients);

/* gated = head_outputs · gate, head by head, over the query rows. */
void hg_gate_heads(hg_compute *compute, hg_ragged batch, const float *gates,
                   const float *head_outputs, float *gated);
/* Sets dgates, unless nullptr, and turns dgated into dhead_outputs. */
void hg_gate_heads_back(hg_compute *compute, hg_ragged batch, const float *gates,
                        const float *head_outputs, float *dgated, float *dgates);

#endif
