/* A tokenizer's insides, shared by its stages, the code that loads them and the code that runs
 * them. */
#ifndef HG_TOKENIZER_PRIVATE_H
#define HG_TOKENIZER_PRIVATE_H

#include "tokenizer/added_tokens.h"
#include "tokenizer/bpe.h"
#include "tokenizer/stages.h"

typedef struct {
    bool clean, pad_chinese, strip_accents, lowercase;
} hg_bert_normalization;

struct hg_tokenizer {
    uint64_t serial; /* no other tokenizer of this process has had it */
    const hg_tokenizer_kind *kind;
    hg_token_table table; /* without the added tokens */
    hg_token_table added_table;
    hg_added_tokens raw_added, normal_added; /* found before and after normalisation */
    int32_t roles[HG_TOKEN_ROLES];           /* ids; -1 for one that is not needed and not there */
    HG_VECTOR(int32_t) special;
    size_t limit;
    bool cut_left;

    /* What the stages set up, in their order. Those of other kinds stay zero. */
    hg_bert_normalization normalization;
    bool add_prefix_space;
    size_t longest_word; /* in characters; to WordPiece a longer one is unknown */
    hg_bpe bpe;
    bool trim_offsets, keep_first_space;
};

struct hg_token_scratch {
    hg_word_cache *cache;
    uint64_t cached_for; /* a tokenizer's serial */
    hg_normal_text normal;
    hg_buffer prefixed;
    hg_bpe_scratch bpe;
    hg_pieces pieces[2]; /* of the texts last encoded */
};

#endif
