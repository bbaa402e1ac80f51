#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"

void hg_error_set(hg_error *err, bool misuse, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    err->misuse = misuse;
}

void hg_error_prefix(hg_error *err, const char *format, ...)
{
    char place[sizeof err->message];
    va_list values;
    va_start(values, format);
    vsnprintf(place, sizeof place, format, values);
    va_end(values);
    hg_error cause = *err;
    hg_error_set(err, cause.misuse, "%s: %s", place, cause.message);
}

void hg_say(const char *format, ...)
{
    char message[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);

    hg_buffer line = {};
    hg_buffer_printf(&line, "%s: ", program_invocation_short_name);
    hg_buffer_add_visible(&line, hg_str_of(message));
    hg_buffer_add_byte(&line, '\n');
    fwrite(line.data, 1, line.size, stderr);
    hg_buffer_free(&line);
}
