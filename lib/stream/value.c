#include "stream/value.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "stream/head.h"

const uint8_t *hg_check_contents(const uint8_t *at, const uint8_t *end, hg_value_head head,
                                 int depth)
{
    bool map = head.type == HG_MAP;
    if (depth == HG_MAX_NESTING)
        return nullptr;
    for (uint64_t i = 0; i < head.bits << map; i++) {
        hg_value_head item;
        at = hg_check_value(at, end, depth + 1, &item);
        if (!at || (map && i % 2 == 0 && item.type != HG_TEXT))
            return nullptr;
    }
    return at;
}

size_t hg_value_check(hg_str packed)
{
    const uint8_t *start = (const uint8_t *)packed.data,
                  *end = hg_check_value(start, start + packed.size, 0, &(hg_value_head){});
    return end ? (size_t)(end - start) : 0;
}

hg_value hg_value_next(hg_str *cursor)
{
    const uint8_t *start = (const uint8_t *)cursor->data, *at = start;
    hg_value_head head = {HG_NIL, 0};
    hg_read_head(&at, start + cursor->size, &head);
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
    hg_value_head head;
    for (uint64_t left = 1; left && hg_read_head(&at, start + cursor->size, &head); left--)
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
        if ((single ? (double)strtof(digits, nullptr) : strtod(digits, nullptr)) == real)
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
