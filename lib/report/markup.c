#include "report/markup.h"

#include "base/utf8.h"

static bool is_hidden(utf8proc_int32_t point)
{
    utf8proc_category_t category = utf8proc_category(point);
    return (category == UTF8PROC_CATEGORY_CC && point != '\n' && point != '\t') ||
           category == UTF8PROC_CATEGORY_CF || point == 0xfffe || point == 0xffff;
}

void hg_markup_text(hg_buffer *out, hg_str text)
{
    for (size_t at = 0; at < text.size;) {
        size_t start = at;
        int32_t point = hg_utf8_next(text, &at);
        if (point == 0xfffd)
            hg_buffer_printf(out, "\ufffd");
        else if (is_hidden(point))
            hg_buffer_printf(out, "‹U+%04X›", (unsigned)point);
        else if (point < 0x80 && strchr("&<>\"'", point))
            hg_buffer_printf(out, "&#%d;", point);
        else
            hg_buffer_add(out, hg_str_slice(text, start, at));
    }
}

void hg_markup_element(hg_buffer *out, const char *tag, hg_str text)
{
    hg_buffer_printf(out, "<%s>", tag);
    hg_markup_text(out, text);
    hg_buffer_printf(out, "</%s>", tag);
}
