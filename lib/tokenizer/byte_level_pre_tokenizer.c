/* GPT-2's words, which keep the space before them. */
#include "tokenizer/private.h"

#include "base/ascii.h"

typedef enum { LETTER, NUMBER, SPACE, OTHER } character_class;

static bool is_ascii_letter(int32_t point)
{
    return (unsigned)((point | 0x20) - 'a') < 26;
}

/* Of the character at *at, which it moves past. */
static inline character_class take_class(hg_str text, size_t *at)
{
    hg_utf8_char c = hg_utf8_char_at(text, *at);
    *at += c.size;
    if (is_ascii_letter(c.point))
        return LETTER;
    if (hg_is_white_space(c.point))
        return SPACE;
    if (c.point < 0x80)
        return c.point >= '0' && c.point <= '9' ? NUMBER : OTHER;
    unsigned flags = hg_char_flags(c.point);
    return flags & HG_CHAR_LETTER ? LETTER : flags & HG_CHAR_NUMBER ? NUMBER : OTHER;
}

/* Where the ASCII letters from `at` on end, or sooner. One look takes in most words. */
static size_t skip_letters(hg_str text, size_t at)
{
    if (text.size - at < sizeof(hg_sixteen))
        return at;
    hg_sixteen small = hg_sixteen_bytes(text.data + at) | 0x20;
    hg_sixteen others = (small < 'a') | (small > 'z');
    uint64_t first = le64toh(hg_eight_bytes((const char *)&others));
    uint64_t second = le64toh(hg_eight_bytes((const char *)&others + 8)) | (uint64_t)1 << 63;
    return at + (size_t)(first ? __builtin_ctzll(first) : 64 + __builtin_ctzll(second)) / 8;
}

/* A word is a contraction's ending, or a run of one class of character after an optional space. */
static size_t word_end(hg_str text, size_t begin)
{
    static const char *const endings[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
    for (size_t i = 0; text.data[begin] == '\'' && i < HG_COUNT(endings); i++)
        if (hg_str_starts(hg_str_slice(text, begin, text.size), endings[i]))
            return begin + strlen(endings[i]);

    size_t last = begin + (text.data[begin] == ' ' && begin + 1 < text.size), end = last;
    size_t letters = skip_letters(text, end);
    if (letters > end && text.data[letters] == ' ')
        return letters;
    character_class run = take_class(text, &end);
    end = HG_MAX(end, letters);
    while (run == LETTER && end < text.size && is_ascii_letter((uint8_t)text.data[end]))
        end++;
    for (size_t next = end; end < text.size && take_class(text, &next) == run; end = next)
        last = end;
    /* White space leaves its last character to what follows. */
    return run == SPACE && end < text.size && last > begin ? last : end;
}

static size_t split(hg_str text, uint32_t *from, hg_word_cache *cache,
                    hg_word_place places[static HG_WORDS_AT_ONCE])
{
    uint32_t at = *from;
    size_t count = 0;
    for (; count < HG_WORDS_AT_ONCE && at < text.size; count++) {
        hg_word_span word = {at, (uint32_t)word_end(text, at)};
        hg_word_cache_locate(cache, text, word, &places[count]);
        at = word.end;
    }
    *from = at;
    return count;
}

static int set_up(hg_tokenizer *t, const hg_tokenizer_source *source, hg_error *err)
{
    if (json_is_false(hg_pipeline_setting(source, "pre_tokenizer", "use_regex")))
        return hg_fail(err, "tokenizer.json: use_regex must be true");
    const char *key = "add_prefix_space";
    t->add_prefix_space =
        hg_tokenizer_switch(source, key, hg_pipeline_setting(source, "pre_tokenizer", key), false);
    return 0;
}

const hg_pre_tokenizer hg_byte_level_pre_tokenizer = {
    .type = "ByteLevel",
    .set_up = set_up,
    .split = split,
};
