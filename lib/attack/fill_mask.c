#include "attack/fill_mask.h"

#include "words/words.h"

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

void hg_fill_mask(hg_text_model *m, hg_str text, size_t begin, size_t end, size_t count,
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
        hg_str word = hg_text_model_word(m, ids[i], &token);
        if (word.size)
            hg_dictionary_add(found, hg_word_in_case(arena, word, HG_LOWER_CASE));
    }
    hg_buffer_free(&token);
    free(ids);
}
