/* The inner loop of reading MessagePack, inline for the few callers that see every value. */
#ifndef HG_STREAM_HEAD_H
#define HG_STREAM_HEAD_H

#include "base/ascii.h"
#include "stream/value.h"

typedef struct {
    hg_type type;
    uint64_t bits; /* the number, or the size or count of what follows */
} hg_value_head;

/* For a first byte from 0xc0 to 0xdf, which *at is already past. */
static inline bool hg_read_wide_head(uint8_t first, const uint8_t **at, const uint8_t *end,
                                     hg_value_head *head)
{
    /* The type, and how many bytes of number follow. */
    static const struct {
        bool known, is_signed;
        uint8_t type, width;
    } forms[32] = {
        [0x00] = {true, false, HG_NIL, 0},    [0x02] = {true, false, HG_BOOL, 0},
        [0x03] = {true, false, HG_BOOL, 0},   [0x0a] = {true, false, HG_FLOAT, 4},
        [0x0b] = {true, false, HG_DOUBLE, 8}, [0x0c] = {true, false, HG_INT, 1},
        [0x0d] = {true, false, HG_INT, 2},    [0x0e] = {true, false, HG_INT, 4},
        [0x0f] = {true, false, HG_INT, 8},    [0x10] = {true, true, HG_INT, 1},
        [0x11] = {true, true, HG_INT, 2},     [0x12] = {true, true, HG_INT, 4},
        [0x13] = {true, true, HG_INT, 8},     [0x19] = {true, false, HG_TEXT, 1},
        [0x1a] = {true, false, HG_TEXT, 2},   [0x1b] = {true, false, HG_TEXT, 4},
        [0x1c] = {true, false, HG_ARRAY, 2},  [0x1d] = {true, false, HG_ARRAY, 4},
        [0x1e] = {true, false, HG_MAP, 2},    [0x1f] = {true, false, HG_MAP, 4},
    };
    unsigned form = first & 0x1fU, width = forms[form].width;
    if (!forms[form].known || (size_t)(end - *at) < width)
        return false;
    uint64_t bits = forms[form].is_signed && **at >= 0x80 ? UINT64_MAX : first == 0xc3;
    for (unsigned i = 0; i < width; i++)
        bits = bits << 8 | *(*at)++;
    *head = (hg_value_head){forms[form].type, bits};
    return first != 0xcf || bits <= INT64_MAX;
}

/* Moves *at past a value's head. False if there is no known, whole one before `end`. */
[[gnu::always_inline]] static inline bool hg_read_head(const uint8_t **at, const uint8_t *end,
                                                       hg_value_head *head)
{
    if (*at == end)
        return false;
    uint8_t first = *(*at)++;
    if (first >= 0xa0 && first < 0xc0)
        *head = (hg_value_head){HG_TEXT, first & 0x1fU};
    else if (first < 0x80 || first >= 0xe0)
        *head = (hg_value_head){HG_INT, (uint64_t)(int64_t)(int8_t)first};
    else if (first < 0xa0)
        *head = (hg_value_head){first < 0x90 ? HG_MAP : HG_ARRAY, first & 0x0fU};
    else
        return hg_read_wide_head(first, at, end, head);
    return true;
}

/* Where the contents of an array or map at this depth end, or nullptr if they are malformed. */
const uint8_t *hg_check_contents(const uint8_t *at, const uint8_t *end, hg_value_head head,
                                 int depth);

/* The same for a whole value, whose head it gives too. */
[[gnu::always_inline]] static inline const uint8_t *
hg_check_value(const uint8_t *at, const uint8_t *end, int depth, hg_value_head *head)
{
    if (!hg_read_head(&at, end, head))
        return nullptr;
    if (head->type != HG_TEXT)
        return head->type >= HG_ARRAY ? hg_check_contents(at, end, *head, depth) : at;
    hg_str text = {(const char *)at, head->bits};
    bool valid = text.size <= (size_t)(end - at) &&
                 (hg_is_ascii(text) || hg_str_valid_utf8(text) == text.size);
    return valid ? at + text.size : nullptr;
}

/* Of a checked value. nullptr if it is not a text. */
static inline hg_str hg_text_in(hg_str packed)
{
    const uint8_t *at = (const uint8_t *)packed.data;
    hg_value_head head;
    bool text = hg_read_head(&at, at + packed.size, &head) && head.type == HG_TEXT;
    return text ? (hg_str){(const char *)at, head.bits} : (hg_str){};
}

#endif
