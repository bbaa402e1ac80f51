/* The writing half of value.h, on msgpack-c's encoder. */
#include "stream/value.h"

#include <msgpack/pack_define.h>
#include <msgpack/timestamp.h>

/* Instantiated over hg_buffer, the encoder appends inline instead of through a callback. */
#define msgpack_pack_inline_func(name) [[maybe_unused]] static inline int encode##name
#define msgpack_pack_inline_func_cint msgpack_pack_inline_func
#define msgpack_pack_inline_func_fixint(name) msgpack_pack_inline_func(_fix##name)
#define msgpack_pack_user hg_buffer *
#define msgpack_pack_append_buffer(buffer, bytes, size)                                            \
    return hg_buffer_add(buffer, (hg_str){(const char *)(bytes), size}), 0
/* The template calls this one of its functions by the library's name for it. */
#define msgpack_pack_ext encode_ext
#include <msgpack/pack_template.h>

void hg_pack_nil(hg_buffer *packed)
{
    encode_nil(packed);
}

void hg_pack_bool(hg_buffer *packed, bool value)
{
    (value ? encode_true : encode_false)(packed);
}

void hg_pack_int(hg_buffer *packed, int64_t value)
{
    encode_int64(packed, value);
}

void hg_pack_float(hg_buffer *packed, float value)
{
    encode_float(packed, value);
}

void hg_pack_double(hg_buffer *packed, double value)
{
    encode_double(packed, value);
}

void hg_pack_text(hg_buffer *packed, hg_str value)
{
    encode_str(packed, value.size);
    hg_buffer_add(packed, value);
}

void hg_pack_array(hg_buffer *packed, size_t count)
{
    encode_array(packed, count);
}

void hg_pack_map(hg_buffer *packed, size_t count)
{
    encode_map(packed, count);
}

[[gnu::flatten]] void hg_pack_ints(hg_buffer *packed, const int32_t *values, size_t count)
{
    encode_array(packed, count);
    constexpr int LONGEST_INT = 5;
    char *at = hg_buffer_room(packed, count * LONGEST_INT);
    for (size_t i = 0; i < count; i++) {
        /* With its room in plain sight, the compiler drops the encoder's checks. */
        hg_buffer one = {at, 0, LONGEST_INT};
        encode_int32(&one, values[i]);
        at += one.size;
    }
    packed->size = (size_t)(at - packed->data);
}

void hg_pack_floats(hg_buffer *packed, const float *values, size_t count)
{
    encode_array(packed, count);
    for (size_t i = 0; i < count; i++)
        encode_float(packed, values[i]);
}
