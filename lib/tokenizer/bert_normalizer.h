/* BERT's text normalisation, keeping track of where each byte came from. */
#ifndef HG_TOKENIZER_BERT_NORMALIZER_H
#define HG_TOKENIZER_BERT_NORMALIZER_H

#include "base/buffer.h"

typedef struct {
    bool clean, pad_chinese, strip_accents, lowercase;
} hg_bert_normalizer;

/* Start it zeroed and reuse it. */
typedef struct {
    hg_buffer text;
    HG_VECTOR(uint32_t) origins; /* for each byte, where its character began in the input */
    HG_VECTOR(struct hg_decomposed) pending;
    HG_VECTOR(uint32_t) pending_origins;
} hg_normal_text;

void hg_bert_normalize(hg_bert_normalizer settings, hg_str text, hg_normal_text *normal);
void hg_normal_text_free(hg_normal_text *normal);

#endif
