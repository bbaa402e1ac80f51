#include "tokenizer/json_scan.h"

#include "base/json.h"

constexpr int MAX_DIGITS = 18;

static void advance(hg_str *cursor, size_t size)
{
    *cursor = hg_str_slice(*cursor, size, cursor->size);
}

static void skip_space(hg_str *cursor)
{
    const char *at = cursor->data, *end = at + cursor->size;
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    advance(cursor, (size_t)(at - cursor->data));
}

bool hg_scan_byte(hg_str *cursor, char byte)
{
    skip_space(cursor);
    if (!cursor->size || *cursor->data != byte)
        return false;
    advance(cursor, 1);
    return true;
}

/* The place of the quote that closes a string begun before `at`, or text.size or more. */
static size_t closing_quote(hg_str text, size_t at, bool *escaped)
{
    for (; at < text.size && text.data[at] != '"'; at++)
        if (text.data[at] == '\\') {
            *escaped = true;
            at++;
        }
    return at;
}

bool hg_scan_string(hg_str *cursor, hg_buffer *decoded, hg_str *value)
{
    if (!hg_scan_byte(cursor, '"'))
        return false;
    bool escaped = false;
    size_t end = closing_quote(*cursor, 0, &escaped);
    if (end >= cursor->size)
        return false;
    *value = hg_str_slice(*cursor, 0, end);
    advance(cursor, end + 1);
    if (!escaped)
        return true;
    json_t *string =
        json_loadb(value->data - 1, end + 2, JSON_DECODE_ANY | JSON_ALLOW_NUL, nullptr);
    if (!string)
        return false;
    decoded->size = 0;
    hg_buffer_add(decoded, hg_json_str(string));
    *value = hg_buffer_str(decoded);
    json_decref(string);
    return true;
}

bool hg_scan_count(hg_str *cursor, int64_t *value)
{
    skip_space(cursor);
    size_t digits = 0, most = HG_MIN(cursor->size, (size_t)MAX_DIGITS);
    for (*value = 0; digits < most && cursor->data[digits] >= '0' && cursor->data[digits] <= '9';)
        *value = *value * 10 + (cursor->data[digits++] - '0');
    advance(cursor, digits);
    return digits > 0;
}

hg_str hg_scan_member(hg_str document, const char *name, size_t depth)
{
    hg_str last_string = {};
    const char *begin = nullptr;
    bool escaped;
    for (size_t at = 0, level = 0; at < document.size; at++) {
        char c = document.data[at];
        if (c == '"') {
            size_t first = at + 1;
            at = closing_quote(document, first, &escaped);
            last_string = hg_str_slice(document, first, HG_MIN(at, document.size));
        } else if (c == '{' || c == '[') {
            if (level++ == depth && hg_str_is(last_string, name))
                begin = document.data + at;
        } else if ((c == '}' || c == ']') && --level == depth && begin) {
            return (hg_str){begin, (size_t)(document.data + at + 1 - begin)};
        }
    }
    return (hg_str){};
}
