/* What the search for a word can know in advance, worked out when a corrector is loaded: every slip
 * by what it types, and how cheap a word with a given ending or spelling can be. */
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
} hg_stretch;

static inline hg_stretch hg_stretch_of(unsigned symbol)
{
    return (hg_stretch){(symbol + 1) * 0x9e3779b1U, 0x2c9277b5U};
}

static inline uint32_t hg_hash_after(hg_stretch head, uint32_t tail)
{
    return head.hash + head.shift * tail;
}

static inline hg_stretch hg_stretch_join(hg_stretch head, hg_stretch tail)
{
    return (hg_stretch){hg_hash_after(head, tail.hash), head.shift * tail.shift};
}

/* A Bloom filter whose slots also hold the least cost of the strings in them. */
typedef struct {
    struct hg_floor {
        uint8_t tenths, marks;
    } *slots;
    unsigned spare_bits; /* of a hash, after those that choose its slot */
} hg_floors;

static inline struct hg_floor *hg_floor_slot(hg_floors floors, uint32_t hash)
{
    return floors.slots + (hash >> floors.spare_bits);
}

static inline unsigned hg_floor_marks(hg_floors floors, uint32_t hash)
{
    hash >>= floors.spare_bits - 6;
    return 1U << (hash & 7) | 1U << (hash >> 3 & 7);
}

/* At most the cost that the string was entered with. Mostly HG_NEVER or more, if it was not. */
static inline int hg_floor_of(hg_floors floors, uint32_t hash)
{
    struct hg_floor slot = *hg_floor_slot(floors, hash);
    return slot.tenths + HG_NEVER * !!(hg_floor_marks(floors, hash) & ~slot.marks);
}

/* A slip, seen from what was typed. */
typedef struct {
    hg_stretch stretch; /* of `meant` */
    float cost;
    uint16_t meant, tenths;
} hg_move;

/* For the first symbol meant, as a piece stores it. The lowest bit is for none. */
static inline uint32_t hg_first_bit(const hg_move *move)
{
    return 1U << move->meant % (1 << HG_PIECE_BITS);
}

/* Cheapest first for each typed piece, from starts[piece] to starts[piece + 1]. */
typedef struct {
    hg_move *items;
    uint32_t *starts;
} hg_moves;

typedef struct {
    hg_moves learnt, typos;
    hg_floors words, endings, jumbles; /* by weighted rarity */
} hg_search_bounds;

/* The same for all words with these ends and these letters between. */
uint32_t hg_jumble_hash(hg_str word);

/* `vocabulary` has a word a line, in the order of their numbers. Each slip types a valid piece. */
hg_search_bounds hg_search_bounds_build(const hg_error_model *slips, hg_str vocabulary,
                                        const hg_ngrams *ngrams);
void hg_search_bounds_free(hg_search_bounds *bounds);

#endif
