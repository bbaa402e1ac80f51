#include "tokenizer/wordpiece.h"

#include "tokenizer/token_characters.h"

constexpr int MARK_SIZE = sizeof HG_CONTINUATION - 1;

/* The longest token that `rest` starts with. Its id is -1 if there is none. */
static hg_piece longest_piece(const hg_token_table *table, hg_str rest, bool continues)
{
    char marked[MARK_SIZE + HG_MAX_TOKEN_BYTES];
    size_t size = HG_MIN(rest.size, table->longest), mark = continues ? MARK_SIZE : 0;
    if (continues) {
        memcpy(marked, HG_CONTINUATION, MARK_SIZE);
        memcpy(marked + MARK_SIZE, rest.data, size);
    }
    for (; size > 0; size--) {
        if (size < rest.size && hg_utf8_continues(rest.data[size]))
            continue;
        hg_str token = {continues ? marked : rest.data, mark + size};
        int32_t id = hg_token_table_find(table, token);
        if (id >= 0)
            return (hg_piece){id, 0, (uint32_t)size};
    }
    return (hg_piece){.id = -1};
}

static void add_word(const hg_wordpiece *model, hg_str text, uint32_t begin, uint32_t end,
                     size_t characters, hg_word_cache *cache, hg_pieces *pieces)
{
    if (begin == end)
        return;
    hg_word_place place;
    hg_word_cache_locate(cache, text, begin, end, &place);
    if (hg_word_cache_recall(&place, pieces))
        return;
    uint32_t at = begin;
    while (at < end && characters <= model->longest_word) {
        hg_piece piece = longest_piece(model->table, hg_str_slice(text, at, end), at > begin);
        if (piece.id < 0)
            break;
        hg_push(pieces, (hg_piece){piece.id, at, at + piece.end});
        at += piece.end;
    }
    if (at < end) {
        pieces->count = place.first_piece;
        hg_push(pieces, (hg_piece){model->unknown, begin, end});
    }
    hg_word_cache_keep(&place, pieces);
}

static bool is_ascii_alphanumeric(char byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26 || (unsigned)(byte - '0') < 10;
}

void hg_wordpiece_encode(const hg_wordpiece *model, hg_str text, size_t enough,
                         hg_word_cache *cache, hg_pieces *pieces)
{
    uint32_t begin = 0, at = 0;
    size_t later_bytes = 0; /* in this word, those that do not begin a character */
    while (pieces->count <= enough) {
        while (at < text.size && is_ascii_alphanumeric(text.data[at]))
            at++;
        hg_utf8_char c = at < text.size ? hg_utf8_char_at(text, at) : (hg_utf8_char){' ', 1};
        bool space = hg_is_white_space(c.point);
        if (space || (hg_char_flags(c.point) & HG_CHAR_PUNCTUATION)) {
            add_word(model, text, begin, at, at - begin - later_bytes, cache, pieces);
            if (at == text.size)
                return;
            if (!space)
                add_word(model, text, at, at + c.size, 1, cache, pieces);
            begin = at + c.size;
            later_bytes = 0;
        } else {
            later_bytes += c.size - 1;
        }
        at += c.size;
    }
}
