/* A growable byte string. Start it zeroed; set size to 0 to reuse it. */
#ifndef HG_BASE_BUFFER_H
#define HG_BASE_BUFFER_H

#include "base/error.h"
#include "base/str.h"

typedef struct {
    char *data;
    size_t size, capacity;
} hg_buffer;

/* Room for `more` bytes after the end. The caller adds what it wrote to size. */
static inline char *hg_buffer_room(hg_buffer *buffer, size_t more)
{
    if (!buffer->data || more > buffer->capacity - buffer->size)
        buffer->data = (char *)hg_grow(buffer->data, &buffer->capacity, buffer->size + more, 1);
    return buffer->data + buffer->size;
}

static inline void hg_buffer_add(hg_buffer *buffer, hg_str s)
{
    if (s.size)
        memcpy(hg_buffer_room(buffer, s.size), s.data, s.size);
    buffer->size += s.size;
}

static inline void hg_buffer_add_byte(hg_buffer *buffer, char byte)
{
    *hg_buffer_room(buffer, 1) = byte;
    buffer->size++;
}

static inline hg_str hg_buffer_str(const hg_buffer *buffer)
{
    return buffer->data ? hg_str_at(buffer->data, buffer->size) : hg_str_of("");
}

/* Leaves a NUL after the end. */
[[gnu::format(printf, 2, 3)]] void hg_buffer_printf(hg_buffer *buffer, const char *format, ...);
/* Adds s with control characters and invalid bytes as \xNN, so that a terminal only shows it. */
void hg_buffer_add_visible(hg_buffer *buffer, hg_str s);
void hg_buffer_free(hg_buffer *buffer);

#endif
