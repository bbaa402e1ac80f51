/* What the tokenizer's stages hand to each other. */
#ifndef HG_TEXT_PIECES_H
#define HG_TEXT_PIECES_H

#include <utf8proc.h>

#include "base/str.h"

/* A token and the bytes it stands for. */
typedef struct {
    int32_t id;
    uint32_t begin, end;
} hg_piece;

typedef HG_VECTOR(hg_piece) hg_pieces;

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
