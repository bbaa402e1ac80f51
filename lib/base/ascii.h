/* Tests on bytes, many at a time. */
#ifndef HG_BASE_ASCII_H
#define HG_BASE_ASCII_H

#include "base/str.h"

constexpr uint64_t HG_HIGH_BITS = 0x8080808080808080;

static inline uint64_t hg_eight_bytes(const char *bytes)
{
    uint64_t eight;
    memcpy(&eight, bytes, sizeof eight);
    return eight;
}

typedef signed char hg_sixteen [[gnu::vector_size(16)]];

static inline hg_sixteen hg_sixteen_bytes(const char *bytes)
{
    hg_sixteen sixteen;
    memcpy(&sixteen, bytes, sizeof sixteen);
    return sixteen;
}

static inline bool hg_any_of(hg_sixteen bytes)
{
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    return halves[0] | halves[1];
}

/* Overlapping loads take the place of a loop over the last bytes. */
static inline bool hg_is_ascii(hg_str s)
{
    uint64_t bits = 0;
    if (s.size >= 8) {
        bits = hg_eight_bytes(s.data + s.size - 8);
        for (size_t at = 0; at + 8 < s.size; at += 8)
            bits |= hg_eight_bytes(s.data + at);
    } else if (s.size >= 4) {
        uint32_t first, last;
        memcpy(&first, s.data, 4);
        memcpy(&last, s.data + s.size - 4, 4);
        bits = first | last;
    } else if (s.size) {
        bits = (uint8_t)(s.data[0] | s.data[s.size / 2] | s.data[s.size - 1]);
    }
    return !(bits & HG_HIGH_BITS);
}

#endif
