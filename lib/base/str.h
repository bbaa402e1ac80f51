/* Borrowed byte strings. They may hold NUL and need not end with one. */
#ifndef HG_BASE_STR_H
#define HG_BASE_STR_H

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    const char *data;
    size_t size;
} hg_str;

typedef HG_VECTOR(const char *) hg_strings;

/* The two printf arguments for "%.*s". HG_BRIEF caps users' text in a message. */
#define HG_SHOW(s) (int)(s).size, (s).data
#define HG_BRIEF(s) (int)HG_MIN((s).size, 80), (s).data

/* For installed headers, since C++ has no compound literals. */
static inline hg_str hg_str_at(const char *data, size_t size)
{
    hg_str s = {data, size};
    return s;
}

static inline hg_str hg_str_of(const char *text)
{
    return hg_str_at(text, strlen(text));
}

static inline hg_str hg_str_slice(hg_str s, size_t begin, size_t end)
{
    return hg_str_at(s.data + begin, end - begin);
}

static inline bool hg_str_equal(hg_str a, hg_str b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool hg_str_is(hg_str s, const char *text)
{
    return hg_str_equal(s, hg_str_of(text));
}

/* Ignores ASCII case. */
bool hg_str_alike(hg_str a, hg_str b);
int hg_str_compare(hg_str a, hg_str b);
bool hg_str_starts(hg_str s, const char *prefix);
bool hg_str_ends(hg_str s, const char *suffix);
/* Whether it is one of the space-separated `names`. */
bool hg_str_among(hg_str s, const char *names);
/* Without ASCII white space at either end. */
hg_str hg_str_trim(hg_str s);
/* Moves the text up to the next separator from *rest to *part. False once nothing is left:
 * "a," gives "a" and "", and a nullptr string gives nothing. */
bool hg_str_split(hg_str *rest, char separator, hg_str *part);
/* The copy ends with a NUL that its size does not count. */
hg_str hg_str_copy(hg_arena *arena, hg_str s);
/* True only if all of s, padding aside, is one finite decimal number. */
bool hg_str_to_real(hg_str s, double *value);
/* The length of the longest prefix that is valid UTF-8. */
size_t hg_str_valid_utf8(hg_str s);
/* XXH3. Streams hold its values and seeds derive from them, so it may never change. */
uint64_t hg_str_hash(hg_str s, uint64_t seed);

#endif
