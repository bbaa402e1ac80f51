/* Byte-level byte-pair encoding, as in GPT-2 and RoBERTa. Its vocabulary spells each byte as a
 * printable character. */
#ifndef HG_TOKENIZER_BPE_H
#define HG_TOKENIZER_BPE_H

#include "tokenizer/token_characters.h"
#include "tokenizer/token_table.h"

constexpr int HG_BPE_SPACE = 0x120; /* the character that spells a space */
constexpr int HG_BPE_MARK_BITS = 19;

typedef struct {
    const hg_token_table *table;
    int32_t byte_ids[256]; /* -1 if the vocabulary lacks the byte, which is then left out */
    /* A hash table that holds its keys itself: looking up pairs is most of the work. */
    struct hg_bpe_rule *rules;
    size_t rule_slots;
    uint32_t ranks;
    uint8_t marks[(1 << HG_BPE_MARK_BITS) / 8]; /* a bit for each rule, by its hash */
} hg_bpe;

/* One thread's. Start it zeroed. */
typedef struct {
    HG_VECTOR(struct hg_bpe_symbol) symbols;
    HG_VECTOR(uint64_t) queue;
} hg_bpe_scratch;

static inline bool hg_bpe_spells_space(hg_str token, size_t at)
{
    int32_t point = hg_utf8_char_at(token, at).point;
    return point == HG_BPE_SPACE || hg_is_white_space(point);
}

void hg_bpe_free(hg_bpe *model);
void hg_bpe_scratch_free(hg_bpe_scratch *scratch);

#endif
