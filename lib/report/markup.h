/* Text inside HTML and SVG. */
#ifndef HG_REPORT_MARKUP_H
#define HG_REPORT_MARKUP_H

#include "base/buffer.h"

/* Adds any bytes so that they stay text, in an element or a quoted attribute. Characters that
 * cannot be seen, or that would reorder their neighbours, are spelt out as ‹U+200B›. */
void hg_markup_text(hg_buffer *out, hg_str text);
/* Adds <tag>text</tag>. */
void hg_markup_element(hg_buffer *out, const char *tag, hg_str text);

#endif
