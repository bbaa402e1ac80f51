/* JSON to MessagePack and back, with no tree in between. */
#ifndef HG_STREAM_JSON_H
#define HG_STREAM_JSON_H

#include "stream/value.h"

/* Appends the one JSON value in `json`, which must be UTF-8. Python's NaN and Infinity become nil,
 * and a whole number too large for 64 bits becomes text, so that no digit is lost. */
[[nodiscard]] int hg_pack_json(hg_buffer *packed, hg_str json, hg_error *err);
/* Adds the value at *cursor as compact JSON and moves past it. Control characters are escaped, and
 * a number that is not finite is null. */
void hg_value_show_json(hg_str *cursor, hg_buffer *json);
void hg_text_show_json(hg_str text, hg_buffer *json);

#endif
