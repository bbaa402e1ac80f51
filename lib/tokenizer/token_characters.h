/* Characters as the reference tokenizer classes them. Its parts know different versions of Unicode,
 * some older than the system's and some newer, so the classes are recorded from it. */
#ifndef HG_TOKENIZER_TOKEN_CHARACTERS_H
#define HG_TOKENIZER_TOKEN_CHARACTERS_H

#include "base/utf8.h"

enum : unsigned {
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

/* Unicode's White_Space property. */
static inline bool hg_is_white_space(int32_t point)
{
    if (point < 0x85)
        return point == ' ' || (point >= '\t' && point <= '\r');
    utf8proc_category_t category = utf8proc_category(point);
    return point == 0x85 || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

#endif
