#include "stream/json.h"

#include <ctype.h>
#include <math.h>
#include <stdckdint.h>
#include <utf8proc.h>

static const char ESCAPE_LETTERS[] = "\"\\bfnrt/", ESCAPED_BYTES[] = "\"\\\b\f\n\r\t/";

typedef struct {
    const char *at, *end;
    hg_buffer *packed, scratch;
    const char *fault;
} parser;

/* The length of the prefix that is printable ASCII and no quote or backslash. */
static size_t plain_prefix(const char *bytes, size_t size)
{
    typedef signed char block [[gnu::vector_size(16)]];
    size_t at = 0;
    for (; size - at >= sizeof(block); at += sizeof(block)) {
        block b;
        uint64_t found[2];
        memcpy(&b, bytes + at, sizeof b);
        b = (b < ' ') | (b == '"') | (b == '\\') | (b == 0x7f);
        memcpy(found, &b, sizeof found);
        if (found[0] | found[1])
            break;
    }
    while (at < size && (signed char)bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\' &&
           bytes[at] != 0x7f)
        at++;
    return at;
}

static bool refuse(parser *p, const char *fault)
{
    p->fault = fault;
    return false;
}

static void skip_space(parser *p)
{
    while (p->at < p->end && (*p->at == ' ' || *p->at == '\t' || *p->at == '\n' || *p->at == '\r'))
        p->at++;
}

static inline bool take(parser *p, const char *word)
{
    size_t size = strlen(word);
    bool found = (size_t)(p->end - p->at) >= size && memcmp(p->at, word, size) == 0;
    p->at += found ? size : 0;
    return found;
}

static inline bool take_mark(parser *p, const char *mark)
{
    skip_space(p);
    return take(p, mark);
}

/* The code unit of a "uXXXX", or -1. */
static int32_t take_code_unit(parser *p)
{
    if (!take(p, "u") || p->end - p->at < 4)
        return -1;
    int32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        int digit = tolower((unsigned char)*p->at++);
        if (!isxdigit(digit))
            return -1;
        unit = unit * 16 + (digit <= '9' ? digit - '0' : digit - 'a' + 10);
    }
    return unit;
}

static bool parse_escape(parser *p)
{
    const char *letter = p->at < p->end && *p->at ? strchr(ESCAPE_LETTERS, *p->at) : nullptr;
    if (letter) {
        hg_buffer_add_byte(&p->scratch, ESCAPED_BYTES[letter - ESCAPE_LETTERS]);
        p->at++;
        return true;
    }
    int32_t code = take_code_unit(p);
    if (code < 0)
        return refuse(p, "an unknown escape");
    if (code >= 0xd800 && code < 0xe000) {
        int32_t low = code < 0xdc00 && take(p, "\\") ? take_code_unit(p) : -1;
        if (low < 0xdc00 || low >= 0xe000)
            return refuse(p, "half of a surrogate pair");
        code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
    }
    utf8proc_uint8_t *room = (utf8proc_uint8_t *)hg_buffer_room(&p->scratch, 4);
    p->scratch.size += (size_t)utf8proc_encode_char(code, room);
    return true;
}

/* From after the opening quote. */
static bool parse_string(parser *p)
{
    p->scratch.size = 0;
    for (const char *start = p->at;;) {
        p->at += plain_prefix(p->at, (size_t)(p->end - p->at));
        if (p->at == p->end)
            return refuse(p, "a string that does not end");
        hg_str run = {start, (size_t)(p->at - start)};
        char stop = *p->at++;
        if (stop == '\\') {
            hg_buffer_add(&p->scratch, run);
            if (!parse_escape(p))
                return false;
            start = p->at;
        } else if (stop == '"') {
            if (p->scratch.size)
                hg_buffer_add(&p->scratch, run);
            hg_pack_text(p->packed, p->scratch.size ? hg_buffer_str(&p->scratch) : run);
            return true;
        }
    }
}

static bool take_digits(parser *p)
{
    const char *start = p->at;
    while (p->at < p->end && *p->at >= '0' && *p->at <= '9')
        p->at++;
    return p->at > start;
}

static void pack_whole_number(hg_buffer *packed, hg_str digits)
{
    bool negative = digits.data[0] == '-', overflow = false;
    int64_t value = 0;
    for (size_t i = negative; i < digits.size && !overflow; i++) {
        int digit = digits.data[i] - '0';
        overflow = ckd_mul(&value, value, 10) || ckd_add(&value, value, negative ? -digit : digit);
    }
    if (overflow)
        hg_pack_text(packed, digits);
    else if (negative && !value)
        hg_pack_double(packed, -0.0);
    else
        hg_pack_int(packed, value);
}

static bool parse_number(parser *p)
{
    const char *start = p->at;
    take(p, "-");
    if (!take(p, "0") && !take_digits(p))
        return refuse(p, "expected a value");
    bool fraction = take(p, "."), valid = !fraction || take_digits(p);
    bool exponent = take(p, "e") || take(p, "E");
    if (exponent && !take(p, "+"))
        take(p, "-");
    if (!valid || (exponent && !take_digits(p)))
        return refuse(p, "expected a digit");
    hg_str digits = {start, (size_t)(p->at - start)};
    double real;
    if (!fraction && !exponent)
        pack_whole_number(p->packed, digits);
    else if (hg_str_to_real(digits, &real))
        hg_pack_double(p->packed, real);
    else
        hg_pack_text(p->packed, digits);
    return true;
}

/* The count is known only now. One byte was kept for it, which suits up to 15 items. */
static void insert_count(parser *p, size_t start, size_t count, bool map)
{
    hg_buffer *head = &p->scratch, *packed = p->packed;
    head->size = 0;
    (map ? hg_pack_map : hg_pack_array)(head, count);
    if (head->size > 1) {
        hg_buffer_room(packed, head->size);
        memmove(packed->data + start + head->size, packed->data + start + 1,
                packed->size - start - 1);
        packed->size += head->size - 1;
    }
    memcpy(packed->data + start, head->data, head->size);
}

static bool parse_value(parser *p, int depth);

static bool parse_key(parser *p)
{
    if (!take_mark(p, "\""))
        return refuse(p, "expected a name in double quotes");
    return parse_string(p) && (take_mark(p, ":") || refuse(p, "expected a colon"));
}

static bool parse_items(parser *p, bool map, int depth)
{
    if (depth == HG_MAX_NESTING)
        return refuse(p, "nesting beyond the limit of 32 levels");
    size_t start = p->packed->size, count = 0;
    hg_buffer_add_byte(p->packed, 0);
    for (; !(map ? take_mark(p, "}") : take_mark(p, "]")); count++) {
        if (count && !take(p, ","))
            return refuse(p, "expected a comma or a closing bracket");
        if ((map && !parse_key(p)) || !parse_value(p, depth + 1))
            return false;
    }
    insert_count(p, start, count, map);
    return true;
}

static bool parse_value(parser *p, int depth)
{
    if (take_mark(p, "\""))
        return parse_string(p);
    if (take(p, "{") || take(p, "["))
        return parse_items(p, p->at[-1] == '{', depth);
    if (take(p, "true"))
        hg_pack_bool(p->packed, true);
    else if (take(p, "false"))
        hg_pack_bool(p->packed, false);
    else if (take(p, "null") || take(p, "NaN") || take(p, "Infinity") || take(p, "-Infinity"))
        hg_pack_nil(p->packed);
    else
        return parse_number(p);
    return true;
}

int hg_pack_json(hg_buffer *packed, hg_str json, hg_error *err)
{
    parser p = {.at = json.data, .end = json.data + json.size, .packed = packed};
    if (parse_value(&p, 0)) {
        skip_space(&p);
        p.fault = p.at < p.end ? "more text after the value" : nullptr;
    }
    hg_buffer_free(&p.scratch);
    if (p.fault)
        return hg_fail(err, "not valid JSON: %s at byte %td", p.fault, p.at - json.data + 1);
    return 0;
}

void hg_text_show_json(hg_str text, hg_buffer *json)
{
    hg_buffer_add_byte(json, '"');
    size_t start = 0;
    for (size_t at = 0; (at += plain_prefix(text.data + at, text.size - at)) < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        bool c1_control = byte == 0xc2 && (unsigned char)text.data[at + 1] < 0xa0;
        if (byte >= 0x80 && !c1_control)
            continue;
        hg_buffer_add(json, hg_str_slice(text, start, at));
        const char *escaped = byte ? strchr(ESCAPED_BYTES, byte) : nullptr;
        at += c1_control;
        if (escaped)
            hg_buffer_add(json,
                          (hg_str){(char[]){'\\', ESCAPE_LETTERS[escaped - ESCAPED_BYTES]}, 2});
        else
            hg_buffer_printf(json, "\\u%04x", (unsigned char)text.data[at]);
        start = at + 1;
    }
    hg_buffer_add(json, hg_str_slice(text, start, text.size));
    hg_buffer_add_byte(json, '"');
}

void hg_value_show_json(hg_str *cursor, hg_buffer *json)
{
    hg_value value = hg_value_next(cursor);
    if (value.type == HG_TEXT) {
        hg_text_show_json(value.text, json);
    } else if (value.type >= HG_ARRAY) {
        bool map = value.type == HG_MAP;
        hg_buffer_add_byte(json, map ? '{' : '[');
        for (size_t i = 0; i < value.count << map; i++) {
            if (i)
                hg_buffer_add_byte(json, map && i % 2 ? ':' : ',');
            hg_value_show_json(cursor, json);
        }
        hg_buffer_add_byte(json, map ? '}' : ']');
    } else if (value.type == HG_NIL || !isfinite(value.real)) {
        hg_buffer_add(json, hg_str_of("null"));
    } else {
        hg_value_show(value, json);
    }
}
