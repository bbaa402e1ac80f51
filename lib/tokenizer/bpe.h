/* Byte-level byte-pair encoding, as in GPT-2 and RoBERTa. Its vocabulary spells each byte as a
 * printable character. */
#ifndef HG_TOKENIZER_BPE_H
#define HG_TOKENIZER_BPE_H

#include "base/buffer.h"
#include "tokenizer/token_table.h"
#include "tokenizer/word_cache.h"

constexpr int HG_BPE_SPACE = 0x120; /* the character that spells a space */
constexpr int HG_BPE_MARK_BITS = 19;

/* Start it zeroed, then call hg_bpe_init. */
typedef struct {
    const hg_token_table *table;
    bool add_prefix_space;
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
    hg_buffer prefixed;
} hg_bpe_scratch;

/* Borrows the table, which must be complete. */
void hg_bpe_init(hg_bpe *model, const hg_token_table *table);
/* merges.txt: two tokens a line, in order of rank. */
[[nodiscard]] int hg_bpe_read_lines(hg_bpe *model, hg_str text, hg_error *err);
/* A JSON array of such lines, or of pairs. */
[[nodiscard]] int hg_bpe_read_json(hg_bpe *model, hg_str text, hg_error *err);
void hg_bpe_free(hg_bpe *model);

/* Appends the pieces of `text`, each widened to whole characters. May stop once there are more than
 * `enough` in all. */
void hg_bpe_encode(const hg_bpe *model, hg_str text, size_t enough, hg_word_cache *cache,
                   hg_bpe_scratch *scratch, hg_pieces *pieces);
/* Adds the bytes that a token of the vocabulary spells. */
void hg_bpe_decode(hg_str token, hg_buffer *bytes);
void hg_bpe_scratch_free(hg_bpe_scratch *scratch);

#endif
