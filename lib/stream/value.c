#include "stream/value.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* What a first byte from 0xc0 to 0xdf announces: the type, and how many bytes of number follow. */
static const struct {
    bool known, is_signed;
    uint8_t type, width;
} wide_forms[32] = {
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

typedef struct {
    hg_type type;
    uint64_t bits; /* the number, or the size or count of what follows */
} value_head;

/* Moves *at past a value's head. False if there is no known, whole one before `end`. */
static inline bool read_head(const uint8_t **at, const uint8_t *end, value_head *head)
{
    if (*at == end)
        return false;
    uint8_t first = *(*at)++;
    if (first < 0x80 || first >= 0xe0) {
        *head = (value_head){HG_INT, (uint64_t)(int64_t)(int8_t)first};
    } else if (first >= 0xa0 && first < 0xc0) {
        *head = (value_head){HG_TEXT, first & 0x1fU};
    } else if (first < 0xa0) {
        *head = (value_head){first < 0x90 ? HG_MAP : HG_ARRAY, first & 0x0fU};
    } else {
        unsigned form = first & 0x1fU, width = wide_forms[form].width;
        if (!wide_forms[form].known || (size_t)(end - *at) < width)
            return false;
        uint64_t bits = wide_forms[form].is_signed && **at >= 0x80 ? UINT64_MAX : first == 0xc3;
        for (unsigned i = 0; i < width; i++)
            bits = bits << 8 | *(*at)++;
        *head = (value_head){wide_forms[form].type, bits};
        return first != 0xcf || bits <= INT64_MAX;
    }
    return true;
}

static bool check_values(const uint8_t **at, const uint8_t *end, uint64_t count, bool keyed,
                         int depth)
{
    for (uint64_t i = 0; i < count; i++) {
        value_head head;
        if (!read_head(at, end, &head) || (keyed && i % 2 == 0 && head.type != HG_TEXT))
            return false;
        if (head.type == HG_TEXT) {
            if (head.bits > (size_t)(end - *at) ||
                hg_str_valid_utf8((hg_str){(const char *)*at, head.bits}) != head.bits)
                return false;
            *at += head.bits;
        } else if (head.type >= HG_ARRAY) {
            bool map = head.type == HG_MAP;
            if (depth == HG_MAX_NESTING || !check_values(at, end, head.bits << map, map, depth + 1))
                return false;
        }
    }
    return true;
}

size_t hg_value_check(hg_str packed)
{
    const uint8_t *start = (const uint8_t *)packed.data, *at = start;
    return check_values(&at, start + packed.size, 1, false, 0) ? (size_t)(at - start) : 0;
}

hg_value hg_value_next(hg_str *cursor)
{
    const uint8_t *start = (const uint8_t *)cursor->data, *at = start;
    value_head head = {HG_NIL, 0};
    read_head(&at, start + cursor->size, &head);
    hg_value value = {.type = head.type};
    if (head.type == HG_TEXT) {
        value.text = (hg_str){(const char *)at, head.bits};
        at += head.bits;
    } else if (head.type == HG_FLOAT) {
        uint32_t bits = (uint32_t)head.bits;
        float real;
        memcpy(&real, &bits, sizeof real);
        value.real = real;
    } else if (head.type == HG_DOUBLE) {
        memcpy(&value.real, &head.bits, sizeof value.real);
    } else if (head.type >= HG_ARRAY) {
        value.count = head.bits;
    } else {
        value.integer = (int64_t)head.bits;
        value.real = (double)value.integer;
    }
    *cursor = hg_str_slice(*cursor, (size_t)(at - start), cursor->size);
    return value;
}

hg_str hg_value_skip(hg_str *cursor)
{
    const uint8_t *start = (const uint8_t *)cursor->data, *at = start;
    value_head head;
    for (uint64_t left = 1; left && read_head(&at, start + cursor->size, &head); left--)
        if (head.type == HG_TEXT)
            at += head.bits;
        else if (head.type >= HG_ARRAY)
            left += head.bits << (head.type == HG_MAP);
    hg_str whole = {cursor->data, (size_t)(at - start)};
    *cursor = hg_str_slice(*cursor, whole.size, cursor->size);
    return whole;
}

/* Adds `digits` with a point before the last `decimals` of them, and no zeros after those. */
static void show_decimal(bool negative, uint64_t digits, int decimals, hg_buffer *text)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char shown[32], *end = shown + sizeof shown, *at = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && decimals)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (negative)
        *--at = '-';
    hg_buffer_add(text, (hg_str){at, (size_t)(end - at)});
}

/* Without printf, for the numbers that most fields hold. Both terms of the quotient are exact, so
 * it is the number that a reader will get. */
static bool show_plain_real(double real, bool single, hg_buffer *text)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double size = fabs(real);
    if (!(size < 1e6) || (size != 0 && size < 1e-12))
        return false;
    int exponent = 5; /* of the first digit */
    while (size != 0 && (exponent >= 0 ? size < powers[exponent] : size * powers[-exponent] < 1))
        exponent--;
    for (int precision = single ? FLT_DIG : DBL_DIG;
         precision <= (single ? FLT_DECIMAL_DIG : DBL_DIG); precision++) {
        int decimals = precision - 1 - exponent;
        if (decimals >= (int)HG_COUNT(powers))
            return false;
        double digits = rint(size * powers[decimals]), read = digits / powers[decimals];
        if ((single ? (double)(float)read : read) != size)
            continue;
        if (digits >= powers[precision])
            return false;
        bool scientific = exponent < -4;
        show_decimal(signbit(real), (uint64_t)digits, scientific ? precision - 1 : decimals, text);
        if (scientific)
            hg_buffer_add(text, (hg_str){(char[]){'e', '-', (char)('0' - exponent / 10),
                                                  (char)('0' - exponent % 10)},
                                         4});
        return true;
    }
    return false;
}

static void show_real(double real, bool single, hg_buffer *text)
{
    if (show_plain_real(real, single, text))
        return;
    char digits[40];
    int most = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int precision = single ? FLT_DIG : DBL_DIG; precision <= most; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, real);
        if ((single ? (double)strtof(digits, NULL) : strtod(digits, NULL)) == real)
            break;
    }
    hg_buffer_add(text, hg_str_of(digits));
}

void hg_value_show(hg_value value, hg_buffer *text)
{
    if (value.type == HG_TEXT)
        hg_buffer_add(text, value.text);
    else if (value.type == HG_BOOL)
        hg_buffer_add(text, hg_str_of(value.integer ? "true" : "false"));
    else if (value.type == HG_INT)
        show_decimal(value.integer < 0,
                     value.integer < 0 ? -(uint64_t)value.integer : (uint64_t)value.integer, 0,
                     text);
    else if (hg_value_is_number(value))
        show_real(value.real, value.type == HG_FLOAT, text);
}
