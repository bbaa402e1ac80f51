/* A local model behind its own tokenizer, for one thread: the victim, or one of an attack's aids.
 */
#ifndef HG_MODEL_TEXT_MODEL_H
#define HG_MODEL_TEXT_MODEL_H

#include "model/session.h"
#include "model/subject.h"
#include "words/vectors.h"

/* Tokens to each side of a mask. Those further off hardly change what fits. */
constexpr int HG_MASK_CONTEXT = 48;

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

/* Of a word's embedding. */
static inline size_t hg_text_model_hidden_size(const hg_text_model *m)
{
    return m->model->encoder.words->matrix.columns;
}

/* The length of gradient[tokens][width] over the span, or 0 if that is not finite. */
double hg_text_model_slope(const hg_text_model *m, const float *gradient, hg_token_span span);
/* Adds the embedding of each token that is a whole word. */
void hg_text_model_add_vectors(const hg_text_model *m, hg_vectors *vectors);
/* For an embedder: sets the cosine between the first text and each of the `count` after it. */
void hg_text_model_compare(hg_text_model *m, const hg_str *texts, size_t count, hg_arena *arena,
                           double *cosines);
/* For a masked-word model: adds the likeliest whole words for the bytes from `begin` to `end`, in
 * lower case, until `found` has `count`. */
void hg_text_model_fill_in(hg_text_model *m, hg_str text, size_t begin, size_t end, size_t count,
                           hg_arena *arena, hg_dictionary *found);

#endif
