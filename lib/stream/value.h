/* MessagePack values, read in place: a field that no filter touches is never unpacked. */
#ifndef HG_STREAM_VALUE_H
#define HG_STREAM_VALUE_H

#include "base/buffer.h"

constexpr int HG_MAX_NESTING = 32;

typedef enum { HG_NIL, HG_BOOL, HG_INT, HG_FLOAT, HG_DOUBLE, HG_TEXT, HG_ARRAY, HG_MAP } hg_type;

typedef struct {
    hg_type type;
    int64_t integer; /* HG_BOOL, HG_INT */
    double real;     /* those two, HG_FLOAT and HG_DOUBLE */
    hg_str text;     /* HG_TEXT */
    size_t count;    /* HG_ARRAY: items; HG_MAP: pairs, whose keys are text */
} hg_value;

static inline bool hg_value_is_number(hg_value value)
{
    return value.type >= HG_BOOL && value.type <= HG_DOUBLE;
}

/* The size of the whole value that starts `packed`, or 0 if it is cut short, nested too deeply, or
 * holds a type not listed above, text that is not UTF-8 or a key that is not text. The functions
 * below trust their input, so all bytes from outside pass through here first. */
size_t hg_value_check(hg_str packed);
/* Reads one value and moves past it. Of an array or map it reads the count: the contents follow. */
hg_value hg_value_next(hg_str *cursor);
/* Moves past one whole value and returns its bytes. */
hg_str hg_value_skip(hg_str *cursor);
/* Adds a number, truth value or text as a person would write it: the shortest digits that read
 * back the same. Adds nothing for the other types. */
void hg_value_show(hg_value value, hg_buffer *text);

void hg_pack_nil(hg_buffer *packed);
void hg_pack_bool(hg_buffer *packed, bool value);
void hg_pack_int(hg_buffer *packed, int64_t value);
void hg_pack_float(hg_buffer *packed, float value);
void hg_pack_double(hg_buffer *packed, double value);
void hg_pack_text(hg_buffer *packed, hg_str value);
/* The items, or the keys and values in turn, are packed next. */
void hg_pack_array(hg_buffer *packed, size_t count);
void hg_pack_map(hg_buffer *packed, size_t count);
/* Whole arrays. */
void hg_pack_ints(hg_buffer *packed, const int32_t *values, size_t count);
void hg_pack_floats(hg_buffer *packed, const float *values, size_t count);

#endif
