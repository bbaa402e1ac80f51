/* Runs a model on ragged batches. One session a thread; sessions share their model. */
#ifndef HG_BERT_SESSION_H
#define HG_BERT_SESSION_H

#include "bert/model.h"

typedef struct hg_session hg_session;

/* Ids must fit the model: see hg_model_check_sequence. */
typedef struct {
    const int32_t *tokens, *segments;
    size_t length;
} hg_sequence;

typedef enum {
    HG_GATE_OUTPUTS, /* g · softmax(QKᵀ/√d) · V */
    HG_GATE_SCORES,  /* softmax(g · QKᵀ/√d) · V */
} hg_gating;

typedef struct {
    const hg_sequence *sequences;
    size_t count;
    const float *gates; /* [count][layers][heads], or NULL for all ones */
    hg_gating gating;
    bool backward_follows; /* the model must have been loaded for it */
    bool same_sequences;   /* as in this session's last pass, whose first layer is then reused */
    bool skip_nothing;     /* turns off the exact shortcuts, so that tests can compare */
    float *first_tokens;   /* unless NULL, gets each layer's output there: [count][layers][width] */
} hg_pass;

/* Past this many tokens a pass gets no faster, and only takes more memory. */
enum { HG_BATCH_TOKENS = 384 };

hg_session *hg_session_new(const hg_model *model);
hg_compute *hg_session_compute(hg_session *session);
/* Accepts NULL. */
void hg_session_free(hg_session *session);

/* Returns logits[count][outputs], which last until the next pass. */
const float *hg_session_forward(hg_session *session, const hg_pass *pass);
/* Sets dgates[count][layers][heads]. The pass's sequences and gates must still be as they were. */
void hg_session_backward(hg_session *session, const float *dlogits, float *dgates);
/* Fills logits[count][outputs] for any number of sequences, in passes of a good size. */
void hg_session_predict(hg_session *session, const hg_sequence *sequences, size_t count,
                        float *logits);

HG_MUST_USE int hg_model_check_sequence(const hg_model *model, hg_sequence sequence, hg_error *err);

#endif
