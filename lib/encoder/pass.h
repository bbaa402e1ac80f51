/* What one pass through a model is asked to do. */
#ifndef HG_ENCODER_PASS_H
#define HG_ENCODER_PASS_H

#include <stddef.h>
#include <stdint.h>

/* Ids must fit the model: see hg_model_check_sequence. */
typedef struct {
    const int32_t *tokens, *segments;
    size_t length;
    const int32_t *chosen; /* for a masked-word head: the places to predict, ascending */
    size_t chosen_count;
} hg_sequence;

typedef enum : int {
    HG_GATE_OUTPUTS, /* g · softmax(QKᵀ/√d) · V */
    HG_GATE_SCORES,  /* softmax(g · QKᵀ/√d) · V */
} hg_gating;

typedef struct {
    const hg_sequence *sequences;
    size_t count;
    const float *gates; /* [count][layers][heads], or nullptr for all ones */
    hg_gating gating;
    bool backward_follows; /* the model must have been loaded for it */
    bool word_gradient;    /* the backward pass must reach the word embeddings */
    bool same_sequences;   /* as in this session's last pass, whose first layer is then reused */
    bool skip_nothing;     /* turns off the exact shortcuts, so that tests can compare */
    /* Unless nullptr, gets them from each layer's output: [count][layers][hidden size]. */
    float *first_tokens;

    const struct hg_head *head; /* nullptr for the model's own */
    const float *word_shift;    /* unless nullptr, added to each token's word embedding */
    bool dropout;
    uint64_t dropout_seed; /* the same seed and sequences give the same masks */
} hg_pass;

/* Past this many tokens a pass gets no faster, and only takes more memory. */
constexpr int HG_BATCH_TOKENS = 384;

/* How many of the sequences, at least one, make a pass of up to `tokens`. */
static inline size_t hg_sequences_within(const hg_sequence *sequences, size_t count, size_t tokens)
{
    size_t taken = 1;
    for (size_t used = sequences[0].length; taken < count; taken++)
        if ((used += sequences[taken].length) > tokens)
            break;
    return taken;
}

#endif
