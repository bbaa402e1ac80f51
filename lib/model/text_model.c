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

double hg_text_model_slope(const hg_text_model *m, const float *gradient, hg_token_span span)
{
    size_t hidden_size = hg_text_model_hidden_size(m);
    double squares = 0;
    for (size_t i = span.begin * hidden_size; i < span.end * hidden_size; i++)
        squares += (double)gradient[i] * gradient[i];
    return isfinite(squares) ? sqrt(squares) : 0;
}

/* Empty unless the token is a word of more than one character. Lasts as long as `text` is kept. */
static hg_str word_of(const hg_text_model *m, int32_t id, hg_buffer *text)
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

void hg_text_model_add_vectors(const hg_text_model *m, hg_vectors *vectors)
{
    const float *table = hg_model_word_vectors(m->model);
    size_t hidden_size = hg_text_model_hidden_size(m);
    hg_buffer text = {};
    /* A cased vocabulary has "Fine" and "fine": the second is the one to keep. */
    for (int capitals = 0; capitals < 2; capitals++)
        for (size_t id = 0; id < hg_tokenizer_size(m->tokenizer); id++) {
            hg_str word = word_of(m, (int32_t)id, &text);
            if (word.size && (hg_case_of(word) != HG_LOWER_CASE) == capitals)
                hg_vectors_add(vectors, word, table + id * hidden_size, hidden_size);
        }
    hg_buffer_free(&text);
}

static double cosine(const float *a, const float *b, size_t hidden_size)
{
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < hidden_size; i++) {
        ab += (double)a[i] * b[i];
        aa += (double)a[i] * a[i];
        bb += (double)b[i] * b[i];
    }
    return ab / sqrt(aa * bb);
}

void hg_text_model_compare(hg_text_model *m, const hg_str *texts, size_t count, hg_arena *arena,
                           double *cosines)
{
    hg_sequence *sequences = hg_arena_alloc(arena, count + 1, sizeof *sequences);
    for (size_t i = 0; i <= count; i++)
        sequences[i] = hg_sequence_copy(arena, hg_text_model_encode(m, (hg_str[2]){texts[i]}));
    size_t hidden_size = m->model->head->outputs;
    float *vectors = hg_alloc((count + 1) * hidden_size, sizeof *vectors);
    hg_session_predict(m->session, sequences, count + 1, vectors);
    for (size_t i = 0; i < count; i++)
        cosines[i] = cosine(vectors, vectors + (i + 1) * hidden_size, hidden_size);
    free(vectors);
}

/* The tokens around the bytes, with one mask for those in between. */
static hg_sequence mask(hg_text_model *m, hg_str text, size_t begin, size_t end, hg_arena *arena,
                        int32_t *place)
{
    hg_tokenize(m->tokenizer, (hg_str[2]){text}, INT32_MAX, &m->tokens);
    const int32_t *ids = m->tokens.ids.items, *offsets = m->tokens.offsets.items;
    size_t last = m->tokens.ids.count - 1, first = 1;
    while (first < last && (size_t)offsets[2 * first + 1] <= begin)
        first++;
    size_t after = first;
    while (after < last && (size_t)offsets[2 * after] < end)
        after++;
    size_t reach = HG_MIN(HG_MASK_CONTEXT, (HG_MAX(hg_tokenizer_limit(m->tokenizer), 3) - 3) / 2);
    size_t before = HG_MIN(first - 1, reach), behind = HG_MIN(last - after, reach);
    size_t length = before + behind + 3;
    int32_t *tokens = hg_arena_alloc(arena, 2 * length, sizeof *tokens);
    memset(tokens + length, 0, length * sizeof *tokens);
    tokens[0] = ids[0];
    memcpy(tokens + 1, ids + first - before, before * sizeof *ids);
    *place = (int32_t)before + 1;
    tokens[*place] = hg_tokenizer_mask(m->tokenizer);
    memcpy(tokens + *place + 1, ids + after, behind * sizeof *ids);
    tokens[length - 1] = ids[last];
    return (hg_sequence){.tokens = tokens,
                         .segments = tokens + length,
                         .length = length,
                         .chosen = place,
                         .chosen_count = 1};
}

static int by_logit(const void *left, const void *right, void *context)
{
    const float *logits = context;
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    int order = HG_ORDER(logits[b], logits[a]);
    return order ? order : a - b;
}

void hg_text_model_fill_in(hg_text_model *m, hg_str text, size_t begin, size_t end, size_t count,
                           hg_arena *arena, hg_dictionary *found)
{
    int32_t place;
    hg_sequence sequence = mask(m, text, begin, end, arena, &place);
    const float *logits =
        hg_session_forward(m->session, &(hg_pass){.sequences = &sequence, .count = 1});
    size_t size = hg_tokenizer_size(m->tokenizer);
    int32_t *ids = hg_alloc(size, sizeof *ids);
    for (size_t i = 0; i < size; i++)
        ids[i] = (int32_t)i;
    qsort_r(ids, size, sizeof *ids, by_logit, (void *)logits);
    hg_buffer token = {};
    for (size_t i = 0; i < size && found->keys.count < count; i++) {
        hg_str word = word_of(m, ids[i], &token);
        if (word.size)
            hg_dictionary_add(found, hg_word_in_case(arena, word, HG_LOWER_CASE));
    }
    hg_buffer_free(&token);
    free(ids);
}
