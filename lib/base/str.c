#include "base/str.h"

#include <ctype.h>
#include <math.h>
#include <utf8proc.h>
#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#define XXH_DISPATCH_DISABLE_REPLACE
#include <xxh_x86dispatch.h>
#endif

#include "base/ascii.h"

bool hg_str_alike(hg_str a, hg_str b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (tolower((unsigned char)a.data[i]) != tolower((unsigned char)b.data[i]))
            return false;
    return true;
}

int hg_str_compare(hg_str a, hg_str b)
{
    size_t shared = HG_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : HG_ORDER(a.size, b.size);
}

bool hg_str_starts(hg_str s, const char *prefix)
{
    size_t size = strlen(prefix);
    return s.size >= size && hg_str_is((hg_str){s.data, size}, prefix);
}

bool hg_str_ends(hg_str s, const char *suffix)
{
    size_t size = strlen(suffix);
    return s.size >= size && hg_str_is(hg_str_slice(s, s.size - size, s.size), suffix);
}

bool hg_str_among(hg_str s, const char *names)
{
    for (hg_str rest = hg_str_of(names), name; hg_str_split(&rest, ' ', &name);)
        if (hg_str_equal(s, name))
            return true;
    return false;
}

hg_str hg_str_trim(hg_str s)
{
    while (s.size && isspace((unsigned char)s.data[0]))
        s = hg_str_slice(s, 1, s.size);
    while (s.size && isspace((unsigned char)s.data[s.size - 1]))
        s.size--;
    return s;
}

bool hg_str_split(hg_str *rest, char separator, hg_str *part)
{
    if (!rest->data)
        return false;
    const char *found = memchr(rest->data, separator, rest->size);
    *part = (hg_str){rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = found ? hg_str_slice(*rest, part->size + 1, rest->size) : (hg_str){};
    return true;
}

hg_str hg_str_copy(hg_arena *arena, hg_str s)
{
    char *copy = hg_arena_alloc(arena, s.size + 1, 1);
    if (s.size)
        memcpy(copy, s.data, s.size);
    copy[s.size] = '\0';
    return (hg_str){copy, s.size};
}

bool hg_str_to_real(hg_str s, double *value)
{
    char digits[64], *end;
    s = hg_str_trim(s);
    if (s.size == 0 || s.size >= sizeof digits)
        return false;
    memcpy(digits, s.data, s.size);
    digits[s.size] = '\0';
    if (strspn(digits, "0123456789+-.eE") != s.size)
        return false;
    *value = strtod(digits, &end);
    return *end == '\0' && isfinite(*value);
}

size_t hg_str_valid_utf8(hg_str s)
{
    if (hg_is_ascii(s))
        return s.size;
    size_t at = 0;
    while (at < s.size) {
        if (s.size - at >= 8 && !(hg_eight_bytes(s.data + at) & HG_HIGH_BITS)) {
            at += 8;
        } else if ((unsigned char)s.data[at] < 0x80) {
            at++;
        } else {
            utf8proc_int32_t code;
            utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)s.data + at,
                                                     (utf8proc_ssize_t)(s.size - at), &code);
            if (size <= 0)
                break;
            at += (size_t)size;
        }
    }
    return at;
}

uint64_t hg_str_hash(hg_str s, uint64_t seed)
{
#ifdef XXH_DISPATCH_DISABLE_REPLACE
    if (s.size > 4096) /* the same hash on the widest vectors, where the library has that */
        return XXH3_64bits_withSeed_dispatch(s.data, s.size, seed);
#endif
    return XXH3_64bits_withSeed(s.data, s.size, seed);
}
