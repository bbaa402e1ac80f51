#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static hg_notice_handler *notice_handler;
static void *notice_context;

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

void hg_on_notice(hg_notice_handler *handler, void *context)
{
    notice_handler = handler;
    notice_context = context;
}

void hg_notice(const char *format, ...)
{
    char message[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (notice_handler)
        notice_handler(message, notice_context);
}
