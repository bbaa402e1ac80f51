/* Tokens such as [SEP] that are found whole in a text before the rest is split. */
#ifndef HG_TOKENIZER_ADDED_TOKENS_H
#define HG_TOKENIZER_ADDED_TOKENS_H

#include "base/dictionary.h"
#include "tokenizer/pieces.h"

typedef struct {
    int32_t id;
    bool single_word;             /* not matched inside a word */
    bool strip_left, strip_right; /* takes the white space on that side with it */
    bool normalized;              /* looked for after normalisation */
    bool special;
} hg_added_token;

/* Start it zeroed. */
typedef struct {
    hg_dictionary patterns;
    HG_VECTOR(hg_added_token) tokens; /* by number in `patterns` */
    HG_VECTOR(size_t) sizes;          /* distinct, longest first */
    bool starts[256];
} hg_added_tokens;

/* Ignores an empty pattern, and one that it has. */
void hg_added_tokens_add(hg_added_tokens *added, hg_str pattern, hg_added_token token);
/* The leftmost and longest match at or after `from`. Without one, an id of -1 at the text's end. */
hg_piece hg_added_tokens_find(const hg_added_tokens *added, hg_str text, size_t from);
void hg_added_tokens_free(hg_added_tokens *added);

#endif
