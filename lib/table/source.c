#include "table/source.h"

#include <utf8proc.h>

#include "base/ascii.h"

/* Each ASCII letter in lower case and each digit as it is; 0 for the rest. */
static const char folded[128] = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                "0123456789\0\0\0\0\0\0"
                                "\0abcdefghijklmnopqrstuvwxyz\0\0\0\0\0"
                                "\0abcdefghijklmnopqrstuvwxyz\0\0\0\0";

static bool carries_meaning(utf8proc_int32_t code)
{
    char kind = utf8proc_category_string(code)[0];
    utf8proc_category_t category = utf8proc_category(code);
    return kind != 'P' && kind != 'Z' && category != UTF8PROC_CATEGORY_CC &&
           category != UTF8PROC_CATEGORY_CF;
}

static inline bool keep_ascii(char byte, char *kept)
{
    return (*kept = folded[(unsigned char)byte]) != 0;
}

static hg_str essence(hg_str text, hg_buffer *scratch)
{
    char *kept = hg_buffer_room(scratch, 2 * text.size + 4); /* lower case can be longer */
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        if (text.size - at >= 8 && !(hg_eight_bytes(text.data + at) & HG_HIGH_BITS)) {
#pragma GCC unroll 8
            for (size_t i = 0; i < 8; i++)
                size += keep_ascii(text.data[at++], kept + size);
            continue;
        }
        if ((unsigned char)text.data[at] < 0x80) {
            size += keep_ascii(text.data[at++], kept + size);
            continue;
        }
        utf8proc_int32_t code;
        at += (size_t)utf8proc_iterate((const utf8proc_uint8_t *)text.data + at,
                                       (utf8proc_ssize_t)(text.size - at), &code);
        if (carries_meaning(code))
            size += (size_t)utf8proc_encode_char(utf8proc_tolower(utf8proc_toupper(code)),
                                                 (utf8proc_uint8_t *)kept + size);
    }
    return size ? (hg_str){kept, size} : hg_str_trim(text); /* ":)" is not ":(" */
}

void hg_source_of(const hg_str texts[2], hg_buffer *scratch, char source[HG_SOURCE_SIZE])
{
    uint64_t hash = 0;
    for (size_t i = 0; i < 2 && texts[i].data; i++)
        hash = hg_str_hash(essence(texts[i], scratch), hash);
    for (size_t i = HG_SOURCE_SIZE; i-- > 0; hash >>= 4)
        source[i] = "0123456789abcdef"[hash & 15];
}
