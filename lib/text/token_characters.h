/* Characters as the reference tokenizer classes them. Its parts know different versions of Unicode,
 * some older than the system's and some newer, so the classes are recorded from it. */
#ifndef HG_TEXT_TOKEN_CHARACTERS_H
#define HG_TEXT_TOKEN_CHARACTERS_H

#include <utf8proc.h>

#include "base/str.h"

enum {
    HG_CHAR_DROPPED = 1,     /* by BERT's cleaning */
    HG_CHAR_PUNCTUATION = 2, /* BERT makes it a word of its own */
    HG_CHAR_ACCENT = 4,
    HG_CHAR_CHINESE = 8,
    HG_CHAR_IN_NFD = 16, /* it decomposes or combines */
    HG_CHAR_WORD = 32,   /* a single-word token may not touch it */
    HG_CHAR_LETTER = 64,
    HG_CHAR_NUMBER = 128,
};

unsigned hg_char_flags(int32_t point);

typedef struct {
    int32_t point;
    uint32_t size;
} hg_utf8_char;

/* The character at a place within `text`. An invalid byte reads as U+FFFD. */
static inline hg_utf8_char hg_utf8_char_at(hg_str text, size_t at)
{
    const uint8_t *bytes = (const uint8_t *)text.data + at;
    if (*bytes < 0x80)
        return (hg_utf8_char){*bytes, 1};
    int32_t point;
    utf8proc_ssize_t size = utf8proc_iterate(bytes, (utf8proc_ssize_t)(text.size - at), &point);
    return size > 0 ? (hg_utf8_char){point, (uint32_t)size} : (hg_utf8_char){0xfffd, 1};
}

static inline bool hg_utf8_continues(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Where the character that ends at `end` begins. `end` is above 0. */
static inline size_t hg_utf8_back(hg_str text, size_t end)
{
    size_t at = end - 1;
    while (at > 0 && end - at < 4 && hg_utf8_continues(text.data[at]))
        at--;
    return at;
}

/* Unicode's White_Space property. */
static inline bool hg_is_white_space(int32_t point)
{
    if (point < 0x85)
        return point == ' ' || (point >= '\t' && point <= '\r');
    utf8proc_category_t category = utf8proc_category(point);
    return point == 0x85 || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

#endif
