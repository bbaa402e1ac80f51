/* The lists of [offset, before, after] in which attacks and correctors say what they changed. */
#ifndef HG_STREAM_EDITS_H
#define HG_STREAM_EDITS_H

#include "stream/value.h"

typedef struct {
    size_t offset; /* in bytes, in the text before any of the edits */
    hg_str before, after;
} hg_text_edit;

void hg_pack_edit(hg_buffer *packed, hg_text_edit edit);
/* False if the next value is not an edit. Whether it fits a text is for the caller to check. */
bool hg_edit_next(hg_str *cursor, hg_text_edit *edit);

#endif
