/* The `source` of a text: what its copies share, whatever their case, punctuation and spacing. */
#ifndef HG_TABLE_SOURCE_H
#define HG_TABLE_SOURCE_H

#include "base/buffer.h"

constexpr int HG_SOURCE_SIZE = 16;

/* Writes hexadecimal digits, with no NUL. texts[1] may be a nullptr string. Splits follow from the
 * result, so it may never change. */
void hg_source_of(const hg_str texts[2], hg_buffer *scratch, char source[HG_SOURCE_SIZE]);

#endif
