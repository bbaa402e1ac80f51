#include "words/escapes.h"

#include "words/words.h"

constexpr int32_t SOME_LETTER = 0xe9;
constexpr int32_t SOME_SIGN = 0xfffd;
constexpr size_t LONGEST_NAME = 10;

static const struct {
    const char *name;
    int32_t point;
} entities[] = {
    {"amp", '&'},  {"lt", '<'},       {"gt", '>'},       {"quot", '"'},   {"apos", '\''},
    {"nbsp", ' '}, {"lsquo", 0x2018}, {"rsquo", 0x2019}, {"acute", 0xb4}, {"shy", 0xad},
};

/* -1 unless all are digits. */
static int32_t code_point(hg_str digits, int base)
{
    int64_t point = 0;
    for (size_t i = 0; i < digits.size; i++) {
        char c = digits.data[i];
        int digit = hg_is_digit(c) ? c - '0' : hg_is_letter(c) ? (c | 0x20) - 'a' + 10 : base;
        if (digit >= base)
            return -1;
        point = point * base + digit;
    }
    return !digits.size ? -1 : point > 0x10ffff ? SOME_SIGN : (int32_t)point;
}

static int32_t named(hg_str name)
{
    for (size_t i = 0; i < HG_COUNT(entities); i++)
        if (hg_str_alike(name, hg_str_of(entities[i].name)))
            return entities[i].point;
    hg_str mark = hg_str_slice(name, 1, name.size);
    return hg_word_among(mark, "acute grave uml circ tilde cedil ring slash caron elig zlig")
               ? SOME_LETTER
               : SOME_SIGN;
}

/* From after the ampersand. */
static hg_utf8_char read_entity(hg_str text)
{
    bool numeric = hg_str_starts(text, "#");
    size_t end = numeric;
    while (end < HG_MIN(text.size, LONGEST_NAME) && hg_is_alphanumeric(text.data[end]))
        end++;
    if (end < 2 || end == text.size || text.data[end] != ';')
        return (hg_utf8_char){};
    bool hex = numeric && (text.data[1] | 0x20) == 'x';
    hg_str name = hg_str_slice(text, (size_t)numeric + hex, end);
    int32_t point = numeric ? code_point(name, hex ? 16 : 10) : named(name);
    return point < 0 ? (hg_utf8_char){} : (hg_utf8_char){point, (uint32_t)end + 1};
}

/* From after the backslash. */
static hg_utf8_char read_backslashed(hg_str text)
{
    char kind = (char)(text.size ? text.data[0] : 0);
    if (kind == '"' || kind == '\'' || kind == '/')
        return (hg_utf8_char){kind, 1};
    if (kind == 'n' || kind == 'r' || kind == 't')
        return (hg_utf8_char){kind == 't' ? '\t' : '\n', 1};
    uint32_t size = kind == 'x' ? 3 : kind == 'u' ? 5 : kind == 'U' ? 9 : 0;
    int32_t point = size && size <= text.size ? code_point(hg_str_slice(text, 1, size), 16) : -1;
    return point < 0 ? (hg_utf8_char){} : (hg_utf8_char){point, size};
}

hg_utf8_char hg_escape_read(hg_str text)
{
    constexpr size_t MOST_BACKSLASHES = 4;
    hg_utf8_char c = {};
    size_t at = 0;
    /* Text that was escaped twice has \\n and &amp;#39; */
    while (at < HG_MIN(text.size, MOST_BACKSLASHES) && text.data[at] == '\\')
        at++;
    if (at) {
        c = read_backslashed(hg_str_slice(text, at, text.size));
    } else if (hg_str_starts(text, "&")) {
        c = read_entity(hg_str_slice(text, ++at, text.size));
        hg_utf8_char nested = read_entity(hg_str_slice(text, at + c.size, text.size));
        if (c.point == '&' && nested.size && nested.point != SOME_SIGN)
            c = (hg_utf8_char){nested.point, c.size + nested.size};
    } else { /* cleaning may have taken the ampersand */
        c = read_entity(text);
        if (c.point == SOME_SIGN || c.point == SOME_LETTER || c.point == 0xb4 || c.point == 0xad)
            c.size = 0;
    }
    return c.size ? (hg_utf8_char){c.point, c.size + (uint32_t)at} : (hg_utf8_char){};
}
