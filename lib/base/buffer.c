#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <utf8proc.h>

void hg_buffer_printf(hg_buffer *buffer, const char *format, ...)
{
    for (size_t room = 64;;) {
        va_list values;
        va_start(values, format);
        int written = vsnprintf(hg_buffer_room(buffer, room), room, format, values);
        va_end(values);
        size_t size = written < 0 ? 0 : (size_t)written;
        if (size < room) {
            buffer->size += size;
            return;
        }
        room = size + 1;
    }
}

void hg_buffer_add_visible(hg_buffer *buffer, hg_str s)
{
    for (size_t at = 0; at < s.size;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)s.data + at,
                                                 (utf8proc_ssize_t)(s.size - at), &code);
        if (size > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC) {
            hg_buffer_add(buffer, hg_str_slice(s, at, at + (size_t)size));
            at += (size_t)size;
        } else {
            hg_buffer_printf(buffer, "\\x%02x", (unsigned char)s.data[at++]);
        }
    }
}

void hg_buffer_free(hg_buffer *buffer)
{
    free(buffer->data);
    *buffer = (hg_buffer){};
}
