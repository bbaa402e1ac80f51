#include "model/text_model.h"

#include <math.h>

#include "words/words.h"

int hg_text_model_open(hg_text_model *m, const hg_model_request *request, hg_error *err)
{
    *m = (hg_text_model){};
    if (!(m->model = hg_model_load(request, err)) ||
        !(m->tokenizer = hg_tokenizer_load(m->model->folder, err)))
        return -1;
    if (request->purpose == HG_AS_MASKED_LM && hg_tokenizer_mask(m->tokenizer) < 0)
        return hg_fail(err, "%s: its tokenizer has no mask token", request->name);
    if (hg_tokenizer_size(m->tokenizer) > m->model->shape.vocabulary)
        return hg_fail(err, "%s: its tokenizer has more tokens than the model", request->name);
    m->session = hg_session_new(m->model);
    return 0;
}

hg_text_model hg_text_model_copy(const hg_text_model *m)
{
    return (hg_text_model){.model = m->model,
                           .tokenizer = m->tokenizer,
                           .is_copy = true,
                           .session = m->model ? hg_session_new(m->model) : nullptr};
}

void hg_text_model_free(hg_text_model *m)
{
    hg_session_free(m->session);
    hg_tokens_free(&m->tokens);
    if (!m->is_copy) {
        hg_tokenizer_free(m->tokenizer);
        hg_model_free(m->model);
    }
    *m = (hg_text_model){};
}

hg_sequence hg_text_model_encode(hg_text_model *m, const hg_str texts[2])
{
    hg_tokenize(m->tokenizer, texts, hg_tokenizer_limit(m->tokenizer), &m->tokens);
    return (hg_sequence){.tokens = m->tokens.ids.items,
                         .segments = m->tokens.segments.items,
                         .length = m->tokens.ids.count};
}

double hg_text_model_gradient_norm(const hg_text_model *m, const float *gradient,
                                   hg_token_span span)
{
    size_t hidden_size = hg_text_model_hidden_size(m);
    double squares = 0;
    for (size_t i = span.begin * hidden_size; i < span.end * hidden_size; i++)
        squares += (double)gradient[i] * gradient[i];
    return isfinite(squares) ? sqrt(squares) : 0;
}

hg_str hg_text_model_word(const hg_text_model *m, int32_t id, hg_buffer *text)
{
    text->size = 0;
    if (!hg_token_is_special(m->tokenizer, id) && hg_token_begins_word(m->tokenizer, id))
        hg_token_text(m->tokenizer, id, text);
    hg_str word = hg_buffer_str(text);
    uint8_t starts[HG_LONGEST_WORD + 1];
    bool whole = hg_str_valid_utf8(word) == word.size && hg_is_word(word) && hg_has_letter(word) &&
                 hg_word_characters(word, starts) > 1;
    return whole ? word : hg_str_of("");
}
