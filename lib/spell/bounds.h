/* What the search for a word can know in advance, worked out when a corrector is loaded: the rules
 * of the error model by what they type, and lower bounds on the cost of an ending or a word. */
#ifndef HG_SPELL_BOUNDS_H
#define HG_SPELL_BOUNDS_H

#include "spell/error_model.h"

/* The trigram model is surer of itself than it should be on others' text. */
constexpr float HG_CONTEXT_WEIGHT = 0.72F;

/* Lower bounds are whole tenths of a cost. No room is as large as HG_NEVER. */
constexpr int HG_NEVER = 1 << 12;

static inline int hg_tenths(float cost)
{
    return cost > 0 ? (int)HG_MIN(10 * cost, HG_NEVER - 1) : 0;
}

/* A polynomial hash: that of strings laid end to end follows from those of the parts. */
typedef struct {
    uint32_t hash, shift;
} hg_rolling_hash;

static inline hg_rolling_hash hg_symbol_hash(unsigned symbol)
{
    return (hg_rolling_hash){(symbol + 1) * 0x9e3779b1U, 0x2c9277b5U};
}

static inline uint32_t hg_hash_after(hg_rolling_hash head, uint32_t tail)
{
    return head.hash + head.shift * tail;
}

static inline hg_rolling_hash hg_hash_join(hg_rolling_hash head, hg_rolling_hash tail)
{
    return (hg_rolling_hash){hg_hash_after(head, tail.hash), head.shift * tail.shift};
}

/* A Bloom filter whose slots also hold the least cost of the strings in them. */
typedef struct {
    struct hg_bound_slot {
        uint8_t tenths, bloom_bits;
    } *slots;
    unsigned spare_bits; /* of a hash, after those that choose its slot */
} hg_bound_filter;

static inline struct hg_bound_slot *hg_bound_slot_of(hg_bound_filter filter, uint32_t hash)
{
    return filter.slots + (hash >> filter.spare_bits);
}

static inline unsigned hg_bloom_bits(hg_bound_filter filter, uint32_t hash)
{
    hash >>= filter.spare_bits - 6;
    return 1U << (hash & 7) | 1U << (hash >> 3 & 7);
}

/* At most the cost that the string was entered with. Mostly HG_NEVER or more, if it was not. */
static inline int hg_lower_bound(hg_bound_filter filter, uint32_t hash)
{
    struct hg_bound_slot slot = *hg_bound_slot_of(filter, hash);
    return slot.tenths + HG_NEVER * !!(hg_bloom_bits(filter, hash) & ~slot.bloom_bits);
}

/* A rule of the error model, as found by what was typed. */
typedef struct {
    hg_rolling_hash meant_hash;
    float cost;
    uint16_t meant, tenths;
} hg_indexed_rule;

/* For the first symbol meant, as a piece stores it. The lowest bit is for none. */
static inline uint32_t hg_first_bit(const hg_indexed_rule *rule)
{
    return 1U << rule->meant % (1 << HG_PIECE_BITS);
}

/* Cheapest first for each typed piece, from starts[piece] to starts[piece + 1]. */
typedef struct {
    hg_indexed_rule *items;
    uint32_t *starts;
} hg_rule_index;

typedef struct {
    hg_rule_index learnt, typos;
    hg_bound_filter words, endings, jumbles; /* by weighted rarity */
} hg_search_bounds;

/* The same for all words with these ends and these letters between. */
uint32_t hg_jumble_hash(hg_str word);

/* `vocabulary` has a word a line, in the order of their numbers. Each rule types a valid piece. */
hg_search_bounds hg_search_bounds_build(const hg_error_model *error_model, hg_str vocabulary,
                                        const hg_ngrams *ngrams);
void hg_search_bounds_free(hg_search_bounds *bounds);

#endif
