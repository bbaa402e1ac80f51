/* Reads the long flat lists in tokenizer files in place. For BERT and RoBERTa, jansson takes two to
 * three times as long to build a tree of tokenizer.json as the whole load takes this way, and every
 * run would wait for it.
 *
 * Each function with a cursor skips white space, and moves the cursor past what it reads. */
#ifndef HG_TOKENIZER_JSON_SCAN_H
#define HG_TOKENIZER_JSON_SCAN_H

#include "base/buffer.h"

bool hg_scan_byte(hg_str *cursor, char byte);
/* *value points into the text or, if it had escapes, into `decoded`. */
bool hg_scan_string(hg_str *cursor, hg_buffer *decoded, hg_str *value);
/* A whole number without a sign. */
bool hg_scan_count(hg_str *cursor, int64_t *value);
/* The text of the first object or array under the key `name` at that depth of nesting (1 for the
 * document's own keys), or a nullptr string. It is not checked. */
hg_str hg_scan_member(hg_str document, const char *name, size_t depth);

#endif
