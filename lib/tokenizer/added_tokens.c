#include "tokenizer/added_tokens.h"

#include "tokenizer/token_characters.h"

void hg_added_tokens_add(hg_added_tokens *added, hg_str pattern, hg_added_token token)
{
    if (!pattern.size || (size_t)hg_dictionary_add(&added->patterns, pattern) < added->tokens.count)
        return;
    hg_push(&added->tokens, token);
    added->starts[(uint8_t)*pattern.data] = true;

    size_t place = 0, count = added->sizes.count;
    while (place < count && added->sizes.items[place] > pattern.size)
        place++;
    if (place < count && added->sizes.items[place] == pattern.size)
        return;
    hg_push(&added->sizes, 0);
    size_t *sizes = added->sizes.items;
    memmove(sizes + place + 1, sizes + place, (count - place) * sizeof *sizes);
    sizes[place] = pattern.size;
}

/* The token whose pattern is the longest that `rest` starts with, or nullptr. */
static const hg_added_token *match(const hg_added_tokens *added, hg_str rest, size_t *size)
{
    for (size_t i = 0; i < added->sizes.count; i++) {
        *size = added->sizes.items[i];
        if (*size > rest.size)
            continue;
        int32_t number = hg_dictionary_find(&added->patterns, hg_str_slice(rest, 0, *size));
        if (number >= 0)
            return &added->tokens.items[number];
    }
    return nullptr;
}

static bool is_word_character(hg_str text, size_t at)
{
    return hg_char_flags(hg_utf8_char_at(text, at).point) & HG_CHAR_WORD;
}

static bool is_space(hg_str text, size_t at)
{
    return hg_is_white_space(hg_utf8_char_at(text, at).point);
}

hg_piece hg_added_tokens_find(const hg_added_tokens *added, hg_str text, size_t from)
{
    for (size_t begin = added->tokens.count ? from : text.size, size; begin < text.size; begin++) {
        if (!added->starts[(uint8_t)text.data[begin]])
            continue;
        const hg_added_token *token = match(added, hg_str_slice(text, begin, text.size), &size);
        if (!token)
            continue;
        size_t end = begin + size;
        if (token->single_word && ((begin && is_word_character(text, hg_utf8_back(text, begin))) ||
                                   (end < text.size && is_word_character(text, end)))) {
            begin = end - 1;
            continue;
        }
        while (token->strip_left && begin > from && is_space(text, hg_utf8_back(text, begin)))
            begin = hg_utf8_back(text, begin);
        while (token->strip_right && end < text.size && is_space(text, end))
            end += hg_utf8_char_at(text, end).size;
        return (hg_piece){token->id, (uint32_t)HG_MAX(begin, from), (uint32_t)end};
    }
    return (hg_piece){-1, (uint32_t)text.size, (uint32_t)text.size};
}

void hg_added_tokens_free(hg_added_tokens *added)
{
    hg_dictionary_free(&added->patterns);
    free(added->tokens.items);
    free(added->sizes.items);
}
