/* Steps through UTF-8 text. */
#ifndef HG_BASE_UTF8_H
#define HG_BASE_UTF8_H

#include <utf8proc.h>

#include "base/str.h"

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

/* The code point at *at, which it moves past. */
static inline int32_t hg_utf8_next(hg_str text, size_t *at)
{
    hg_utf8_char c = hg_utf8_char_at(text, *at);
    *at += c.size;
    return c.point;
}

static inline hg_str hg_without_byte_order_mark(hg_str text)
{
    return hg_str_starts(text, "\xef\xbb\xbf") ? hg_str_slice(text, 3, text.size) : text;
}

#endif
