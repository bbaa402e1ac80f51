/* A local model behind its own tokenizer, for one thread. */
#ifndef HG_MODEL_TEXT_MODEL_H
#define HG_MODEL_TEXT_MODEL_H

#include "model/session.h"
#include "model/subject.h"

typedef struct {
    hg_model *model;
    hg_tokenizer *tokenizer;
    bool is_copy;
    hg_session *session;
    hg_tokens tokens; /* of the text last encoded */
} hg_text_model;

/* Free it whether or not this succeeds. */
[[nodiscard]] int hg_text_model_open(hg_text_model *m, const hg_model_request *request,
                                     hg_error *err);
/* For another thread; it shares the weights and is freed first. Both accept a zeroed one. */
hg_text_model hg_text_model_copy(const hg_text_model *m);
void hg_text_model_free(hg_text_model *m);

/* Cut to the model's limit. Lasts until the next call. */
hg_sequence hg_text_model_encode(hg_text_model *m, const hg_str texts[2]);

static inline size_t hg_text_model_hidden_size(const hg_text_model *m)
{
    return m->model->encoder.words->matrix.columns;
}

/* The norm of gradient[tokens][hidden_size] over the span, or 0 if that is not finite. */
double hg_text_model_gradient_norm(const hg_text_model *m, const float *gradient,
                                   hg_token_span span);
/* Empty unless the token is a whole word of more than one character. It lies in `text`. */
hg_str hg_text_model_word(const hg_text_model *m, int32_t id, hg_buffer *text);

#endif
