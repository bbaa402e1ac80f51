#include "table/formula.h"

#include "base/utf8.h"

/* East Asian spreadsheets take full-width signs for the ASCII ones. 0 if there is no such twin. */
static char ascii_twin(int32_t point)
{
    constexpr int FULL_WIDTH_SHIFT = 0xff01 - '!';
    if (point >= 0x80 && utf8proc_category(point) == UTF8PROC_CATEGORY_ZS)
        return ' ';
    int32_t twin = point > 0xff00 ? point - FULL_WIDTH_SHIFT : point;
    return twin < 0x80 ? (char)twin : 0;
}

bool hg_is_formula(hg_str text)
{
    for (size_t at = 0; at < text.size;) {
        hg_str rest = hg_str_slice(text, at, text.size);
        char first = ascii_twin(hg_utf8_next(text, &at));
        double number;
        if (first != '\'' && first != ' ')
            return first && strchr("=+-@\t\r\n", first) && !hg_str_to_real(rest, &number);
    }
    return false;
}

hg_str hg_without_shield(hg_str cell)
{
    return hg_str_starts(cell, "'") && hg_is_formula(cell) ? hg_str_slice(cell, 1, cell.size)
                                                           : cell;
}
