/* Runs a model on ragged batches. One session a thread; sessions share their model. */
#ifndef HG_MODEL_SESSION_H
#define HG_MODEL_SESSION_H

#include "model/model.h"

typedef struct hg_session hg_session;

hg_session *hg_session_new(const hg_model *model);
hg_compute *hg_session_compute(hg_session *session);
/* Accepts nullptr. */
void hg_session_free(hg_session *session);

/* How many rows of head->outputs numbers the head gives for the sequence: one, or one a token for
 * tagging, or one a chosen place for masked words. */
size_t hg_output_rows(const hg_head *head, hg_sequence sequence);

/* Returns the sequences' rows of logits, which last until the next pass. */
const float *hg_session_forward(hg_session *session, const hg_pass *pass);
/* Sets dgates[count][layers][heads], if the pass had gates. Its sequences and gates must still be
 * as they were. If it asked, returns the word embeddings' gradient: [tokens][hidden size]. */
const float *hg_session_backward(hg_session *session, const float *dlogits, float *dgates);
/* Fills the logits of any number of sequences, in passes of a good size. */
void hg_session_predict(hg_session *session, const hg_sequence *sequences, size_t count,
                        float *logits);

/* With tokens and segments that last as long as the arena. */
hg_sequence hg_sequence_copy(hg_arena *arena, hg_sequence sequence);
[[nodiscard]] int hg_model_check_sequence(const hg_model *model, hg_sequence sequence,
                                          hg_error *err);

#endif
