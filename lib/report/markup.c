#include "report/markup.h"

#include <utf8proc.h>

static bool is_hidden(utf8proc_int32_t point)
{
    utf8proc_category_t category = utf8proc_category(point);
    return (category == UTF8PROC_CATEGORY_CC && point != '\n' && point != '\t') ||
           category == UTF8PROC_CATEGORY_CF || point == 0xfffe || point == 0xffff;
}

void hg_markup_text(hg_buffer *out, hg_str text)
{
    while (text.size) {
        utf8proc_int32_t point;
        utf8proc_ssize_t size =
            utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)text.size, &point);
        if (size <= 0)
            hg_buffer_printf(out, "\ufffd");
        else if (is_hidden(point))
            hg_buffer_printf(out, "‹U+%04X›", (unsigned)point);
        else if (size == 1 && strchr("&<>\"'", point))
            hg_buffer_printf(out, "&#%d;", point);
        else
            hg_buffer_add(out, hg_str_slice(text, 0, (size_t)size));
        text = hg_str_slice(text, (size_t)HG_MAX(size, 1), text.size);
    }
}

void hg_markup_element(hg_buffer *out, const char *tag, hg_str text)
{
    hg_buffer_printf(out, "<%s>", tag);
    hg_markup_text(out, text);
    hg_buffer_printf(out, "</%s>", tag);
}
