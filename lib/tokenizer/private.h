/* A tokenizer's insides, shared by the code that loads it and the code that runs it. */
#ifndef HG_TOKENIZER_PRIVATE_H
#define HG_TOKENIZER_PRIVATE_H

#include "tokenizer/added_tokens.h"
#include "tokenizer/bert_normalizer.h"
#include "tokenizer/bpe.h"
#include "tokenizer/tokenizer.h"
#include "tokenizer/wordpiece.h"

typedef enum { HG_CLS, HG_SEP, HG_UNKNOWN, HG_PAD, HG_MASK, HG_TOKEN_ROLES } hg_token_role;

struct hg_tokenizer {
    uint64_t serial;      /* no other tokenizer of this process has had it */
    hg_token_table table; /* without the added tokens */
    hg_token_table added_table;
    hg_added_tokens raw_added, normal_added; /* found before and after normalisation */
    int32_t roles[HG_TOKEN_ROLES];           /* ids; -1 for one that is not needed and not there */
    HG_VECTOR(int32_t) special;
    size_t limit;
    bool cut_left;

    hg_bert_normalizer normalizer;
    hg_wordpiece wordpiece;

    bool byte_level; /* RoBERTa's way: these members apply instead of the two above */
    hg_bpe bpe;
    bool trim_offsets, keep_first_space;
};

#endif
