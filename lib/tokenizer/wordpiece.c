/* WordPiece: splits a word into the longest pieces in the vocabulary. */
#include "tokenizer/private.h"

#include "base/utf8.h"

/* Marks every piece of a word but the first. */
#define CONTINUATION "##"

constexpr int MARK_SIZE = sizeof CONTINUATION - 1;
constexpr int DEFAULT_LONGEST_WORD = 100;
constexpr int MAX_LONGEST_WORD = 1000;

/* The longest token that `rest` starts with. Its id is -1 if there is none. */
static hg_piece longest_piece(const hg_token_table *table, hg_str rest, bool continues)
{
    char marked[MARK_SIZE + HG_MAX_TOKEN_BYTES];
    size_t size = HG_MIN(rest.size, table->longest), mark = continues ? MARK_SIZE : 0;
    if (continues) {
        memcpy(marked, CONTINUATION, MARK_SIZE);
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

static bool is_longer(hg_str word, size_t characters)
{
    if (word.size <= characters)
        return false;
    size_t at = 0;
    for (; at < word.size && characters > 0; characters--)
        at += hg_utf8_char_at(word, at).size;
    return at < word.size;
}

static void encode_word(const hg_tokenizer *tokenizer, hg_str text, hg_word_span word,
                        struct hg_token_scratch *, hg_pieces *pieces)
{
    size_t first = pieces->count;
    bool too_long = is_longer(hg_str_slice(text, word.begin, word.end), tokenizer->longest_word);
    uint32_t at = word.begin;
    while (at < word.end && !too_long) {
        hg_piece piece =
            longest_piece(&tokenizer->table, hg_str_slice(text, at, word.end), at > word.begin);
        if (piece.id < 0)
            break;
        hg_push(pieces, (hg_piece){piece.id, at, at + piece.end});
        at += piece.end;
    }
    if (at < word.end) {
        pieces->count = first;
        hg_push(pieces, (hg_piece){tokenizer->roles[HG_UNKNOWN], word.begin, word.end});
    }
}

static bool begins_word(hg_str token)
{
    return token.size <= MARK_SIZE || !hg_str_starts(token, CONTINUATION);
}

static void decode(hg_str token, hg_buffer *text)
{
    hg_buffer_add(text, hg_str_slice(token, begins_word(token) ? 0 : MARK_SIZE, token.size));
}

static int set_up(hg_tokenizer *t, const hg_tokenizer_source *source, hg_error *err)
{
    const json_t *prefix = hg_pipeline_setting(source, "model", "continuing_subword_prefix");
    if (prefix && !hg_str_is(hg_json_str(prefix), CONTINUATION))
        return hg_fail(err, "tokenizer.json: continuing_subword_prefix must be " CONTINUATION);
    const json_t *longest = source->generic
                                ? hg_pipeline_setting(source, "model", "max_input_chars_per_word")
                                : nullptr;
    double longest_word = longest ? json_number_value(longest) : DEFAULT_LONGEST_WORD;
    if (longest_word < 1 || longest_word > MAX_LONGEST_WORD)
        return hg_fail(err, "tokenizer.json: max_input_chars_per_word must be from 1 to %d",
                       MAX_LONGEST_WORD);
    t->longest_word = (size_t)longest_word;
    return hg_token_table_read(&t->table, source, err);
}

const hg_token_model hg_wordpiece_model = {
    .type = "WordPiece",
    .set_up = set_up,
    .encode_word = encode_word,
    .begins_word = begins_word,
    .decode = decode,
};
