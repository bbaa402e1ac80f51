/* Splits normalised text into words, and those into the longest pieces in the vocabulary. */
#ifndef HG_TOKENIZER_WORDPIECE_H
#define HG_TOKENIZER_WORDPIECE_H

#include "tokenizer/token_table.h"
#include "tokenizer/word_cache.h"

/* Marks every piece of a word but the first. */
#define HG_CONTINUATION "##"

typedef struct {
    const hg_token_table *table;
    int32_t unknown;
    size_t longest_word; /* in characters; a longer one is unknown */
} hg_wordpiece;

/* Appends the pieces of `text`. May stop once there are more than `enough` in all. */
void hg_wordpiece_encode(const hg_wordpiece *model, hg_str text, size_t enough,
                         hg_word_cache *cache, hg_pieces *pieces);

#endif
