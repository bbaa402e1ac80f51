/* Task heads: from the encoder's final states to outputs. */
#ifndef HG_ENCODER_HEAD_H
#define HG_ENCODER_HEAD_H

#include "encoder/encoder.h"
#include "stream/labels.h"

typedef enum : int {
    HG_CLASSIFICATION,
    HG_ANSWER_NETWORK, /* pair classification by the stochastic answer network */
    HG_REGRESSION,
    HG_RANKING,
    HG_TAGGING,      /* a class for every token */
    HG_MASKED_WORDS, /* a logit for every word of the vocabulary, at each chosen place */
    HG_EMBEDDING,    /* the mean of the final states; it has no weights */
} hg_task_kind;

/* In that order, as config.json and task files spell them. */
#define HG_TASK_KINDS "classification|answer-network|regression|ranking|tagging|masked-words"

typedef struct {
    const char *name; /* "" for a folder's only task, whose tensors have transformers' names */
    hg_task_kind kind;
    hg_labels labels; /* one an output, for the kinds that have classes */
    float dropout;
} hg_task_spec;

typedef struct {
    hg_parameter *summary;
    hg_linear probe, from_input, from_state;
} hg_answer_weights;

typedef struct hg_head {
    hg_task_spec task;
    size_t outputs;
    const struct hg_head_type *type;
    const hg_encoder *encoder;
    hg_linear hidden, output; /* `hidden` may have no weight, and `norm` no scale */
    hg_activation activation;
    hg_layer_norm norm;
    hg_answer_weights answer;
    size_t first_parameter, end_parameter; /* its own in the set, without a shared pooler */
} hg_head;

/* One pass through a head. The arena's memory must last until the backward pass. */
typedef struct {
    const hg_head *head;
    const hg_pass *pass;
    hg_compute *compute;
    hg_arena *arena;
    const float *states;
    size_t rows;
    void *kept; /* what the forward pass leaves for the backward pass */
} hg_head_run;

typedef struct hg_head_type {
    hg_reading reading;
    /* One row of outputs a sequence, or one a state for tagging and masked words. */
    const float *(*forward)(hg_head_run *run);
    /* Returns the states' gradient, and adds to the gradients of unfrozen weights. */
    const float *(*backward)(hg_head_run *run, const float *doutputs);
} hg_head_type;

/* Adds the head's parameters to the set, which also owns the head. Tasks that read the first token
 * share `pooler`, as in MT-DNN: it is added if it has no weight yet. Borrows the task's strings. */
hg_head *hg_head_add(hg_parameters *set, const hg_encoder *encoder, hg_linear *pooler,
                     hg_task_spec task);
/* What the names of a task's tensors start with. The caller frees it. */
char *hg_task_prefix(const char *task);
const char *hg_task_kind_name(hg_task_kind kind);

static inline bool hg_kind_classifies(hg_task_kind kind)
{
    return kind == HG_CLASSIFICATION || kind == HG_ANSWER_NETWORK;
}

static inline bool hg_kind_has_labels(hg_task_kind kind)
{
    return hg_kind_classifies(kind) || kind == HG_TAGGING;
}

/* For the heads themselves. */
float *hg_head_floats(const hg_head_run *run, size_t rows, size_t columns);
hg_dropout hg_head_dropout(const hg_head_run *run, uint64_t site);

#endif
