#include "words/words.h"

#include "base/utf8.h"
#include "words/typing.h"

typedef enum { OUTSIDE, JOINER, ACCENT, DIGIT, LETTER } role;

static const uint8_t ascii_roles[128] = {
    ['a' ... 'z'] = LETTER, ['A' ... 'Z'] = LETTER, ['0' ... '9'] = DIGIT,
    ['\''] = JOINER,        ['`'] = JOINER,         ['-'] = JOINER,
    ['_'] = JOINER,         ['*'] = JOINER,         ['@'] = JOINER,
};

static role role_beyond_ascii(int32_t code)
{
    utf8proc_category_t category = utf8proc_category(code);
    if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO)
        return LETTER;
    if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME)
        return ACCENT;
    char imitated = hg_lookalike_source(code);
    if (imitated)
        return ascii_roles[(uint8_t)imitated];
    if (category == UTF8PROC_CATEGORY_ND)
        return DIGIT;
    return code == 0x2019 || hg_is_invisible(code) ? JOINER : OUTSIDE;
}

static inline role next_role(hg_str text, size_t *at)
{
    uint8_t byte = (uint8_t)text.data[*at];
    if (byte >= 0x80)
        return role_beyond_ascii(hg_utf8_next(text, at));
    ++*at;
    return ascii_roles[byte];
}

/* Empty once there are no more. */
static inline hg_str next_word(hg_str text, size_t *at)
{
    size_t begin = *at;
    while (*at < text.size && next_role(text, at) < DIGIT)
        begin = *at;
    size_t end = *at;
    for (role next; *at < text.size && (next = next_role(text, at)) != OUTSIDE;)
        if (next != JOINER)
            end = *at;
    return hg_str_slice(text, begin, end);
}

void hg_words_split(hg_str text, hg_words *words)
{
    size_t at = 0;
    for (hg_str word; at < text.size && (word = next_word(text, &at)).size;)
        hg_push(words, word);
}

char hg_outline_of(int32_t code, char before)
{
    if (code < 0x80)
        return (char)(hg_is_space(code) ? ' ' : code);
    switch (role_beyond_ascii(code)) {
    case LETTER:
        return utf8proc_isupper(code) ? 'X' : 'x';
    case DIGIT:
        return '0';
    case ACCENT:
        return hg_is_alphanumeric(before) ? 'x' : ',';
    case JOINER:
        return '\'';
    default:
        return utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ? ' ' : ',';
    }
}

void hg_split_at_spaces(hg_str text, hg_words *words)
{
    for (size_t begin = 0, end = 0; begin < text.size; begin = ++end) {
        while (end < text.size && !hg_is_space(text.data[end]))
            end++;
        if (end > begin)
            hg_push(words, hg_str_slice(text, begin, end));
    }
}

bool hg_is_placeholder(hg_str word)
{
    for (size_t i = 0; i < word.size; i++)
        if (hg_is_digit(word.data[i]))
            return true;
    return hg_str_is(word, "<unk>");
}

static inline char in_small(char c)
{
    return (char)(hg_is_capital(c) ? c - 'A' + 'a' : c);
}

bool hg_word_among(hg_str word, const char *list)
{
    if (!word.size || !*word.data)
        return false;
    for (const char *item = list; (item = strchr(item, in_small(*word.data))); item++) {
        if (item > list && item[-1] != ' ')
            continue;
        size_t same = 0;
        while (same < word.size && (uint8_t)item[same] > ' ' &&
               item[same] == in_small(word.data[same]))
            same++;
        if (same == word.size && (uint8_t)item[same] <= ' ')
            return true;
    }
    return false;
}

bool hg_is_word(hg_str text)
{
    size_t at = 0;
    return text.size && next_word(text, &at).size == text.size;
}

bool hg_has_letter(hg_str word)
{
    for (size_t at = 0; at < word.size;)
        if (next_role(word, &at) == LETTER)
            return true;
    return false;
}

size_t hg_word_characters(hg_str word, uint8_t starts[HG_LONGEST_WORD + 1])
{
    size_t count = 0;
    if (word.size > HG_LONGEST_WORD)
        return 0;
    for (size_t at = 0; at < word.size;) {
        size_t start = at;
        int32_t code = hg_utf8_next(word, &at);
        if (code < 0x80 || !count || (role_beyond_ascii(code) != ACCENT && !hg_is_invisible(code)))
            starts[count++] = (uint8_t)start;
    }
    starts[count] = (uint8_t)word.size;
    return count;
}

size_t hg_word_distance(hg_str a, hg_str b)
{
    /* What both start or end with costs nothing, and is most of a typo. */
    for (; a.size && b.size && *a.data == *b.data && !(*a.data & 0x80); a.size--, b.size--) {
        a.data++;
        b.data++;
    }
    while (a.size && b.size && a.data[a.size - 1] == b.data[b.size - 1] &&
           !(a.data[a.size - 1] & 0x80)) {
        a.size--;
        b.size--;
    }
    if (HG_MAX(a.size, b.size) > HG_LONGEST_WORD)
        return HG_MAX(a.size, b.size);
    int32_t codes[HG_LONGEST_WORD];
    uint8_t row[HG_LONGEST_WORD + 1] = {};
    size_t length = 0;
    for (size_t at = 0; at < b.size; length++) {
        codes[length] = hg_utf8_next(b, &at);
        row[length + 1] = (uint8_t)(length + 1);
    }
    for (size_t at = 0; at < a.size;) {
        int32_t code = hg_utf8_next(a, &at);
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t replaced = diagonal + (code != codes[j]);
            diagonal = row[j + 1];
            row[j + 1] = (uint8_t)HG_MIN(replaced, HG_MIN(row[j], diagonal) + 1);
        }
    }
    return row[length];
}

hg_letter_case hg_case_of(hg_str word)
{
    size_t capitals = 0, small = 0;
    bool opens_with_capital = false;
    for (size_t at = 0; at < word.size;) {
        bool first = at == 0;
        utf8proc_category_t category = utf8proc_category(hg_utf8_next(word, &at));
        capitals += category == UTF8PROC_CATEGORY_LU;
        small += category == UTF8PROC_CATEGORY_LL;
        opens_with_capital |= first && capitals;
    }
    if (capitals > 1 && !small)
        return HG_UPPER_CASE;
    return opens_with_capital ? HG_TITLE_CASE : HG_LOWER_CASE;
}

hg_str hg_word_in_case(hg_arena *arena, hg_str word, hg_letter_case wanted)
{
    constexpr int MOST_GROWTH = 3;
    uint8_t *bytes = hg_arena_alloc(arena, word.size + 1, MOST_GROWTH);
    size_t size = 0;
    for (size_t at = 0; at < word.size;) {
        bool capital = wanted == HG_UPPER_CASE || (wanted == HG_TITLE_CASE && at == 0);
        int32_t code = hg_utf8_next(word, &at);
        code = capital ? utf8proc_toupper(code) : utf8proc_tolower(code);
        size += (size_t)utf8proc_encode_char(code, bytes + size);
    }
    return (hg_str){(const char *)bytes, size};
}

void hg_spell(hg_str word, hg_spelling *spelling)
{
    spelling->count = 0;
    for (size_t at = 0; word.size <= HG_LONGEST_WORD && at < word.size;)
        spelling->codes[spelling->count++] = hg_utf8_next(word, &at);
}
