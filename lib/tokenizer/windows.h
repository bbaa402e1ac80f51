/* The two halves of hg_tokenize. Texts are encoded once, and any number of windows may then be cut
 * from their pieces, each at the cost of its own length. */
#ifndef HG_TOKENIZER_WINDOWS_H
#define HG_TOKENIZER_WINDOWS_H

#include "tokenizer/tokenizer.h"

/* Some of a text's pieces, in a row. */
typedef struct {
    size_t first, count;
} hg_stretch;

/* Keeps the texts' pieces in the scratch memory of `tokens`, and gives their `counts`: 0 for an
 * absent second text. May stop early in a text that has more than `enough`. */
void hg_encode_pieces(const hg_tokenizer *tokenizer, const hg_str texts[2], size_t enough,
                      hg_tokens *tokens, size_t counts[2]);

/* How many of a window's tokens are put around its texts. */
size_t hg_window_overhead(const hg_tokenizer *tokenizer, bool pair);
/* Makes `tokens` a stretch of each of the texts that it last encoded, with the special tokens
 * around. It is `truncated` if that leaves a piece out. */
void hg_cut_window(const hg_tokenizer *tokenizer, const hg_str texts[2],
                   const hg_stretch stretches[2], hg_tokens *tokens);

#endif
