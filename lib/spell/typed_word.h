/* A typed word, studied from its end: the slips that each place may hold, and what the rest of the
 * word must cost at the least. Place n is after n letters. Costs are in tenths. */
#ifndef HG_SPELL_TYPED_WORD_H
#define HG_SPELL_TYPED_WORD_H

#include "spell/bounds.h"

constexpr int HG_MOST_ERRORS = 3;
constexpr int HG_PLACES = HG_LONGEST_ENTRY + 2;

/* The slips that would have given the next `letters` typed letters, cheapest first. */
typedef struct {
    const hg_move *first, *end;
    size_t letters;
    float surcharge;
} hg_move_range;

/* What the word may stand for from some place on, with one slip in it. */
typedef struct {
    uint32_t hash, first_bit;
    int16_t floor; /* with the rarity of the words that end so */
    int16_t tenths;
    uint8_t at, range; /* where to find the slip */
    uint16_t move;
} hg_ending;

typedef HG_VECTOR(hg_ending) hg_endings;

/* The least that is still to pay: for slips, and for those and the word's rarity. */
typedef struct {
    int slips, total;
} hg_prospect;

typedef struct {
    const hg_search_bounds *bounds;
    size_t size;
    uint8_t edged[HG_PLACES];
    hg_move_range ranges[HG_PLACES][3 * (HG_PIECE_LENGTH + 1)];
    size_t range_counts[HG_PLACES];
    uint32_t tails[HG_PLACES]; /* the hash of the letters from each place on */
    hg_prospect ahead[HG_MOST_ERRORS + 1][HG_PLACES]; /* with just so many slips to come */
    size_t ending_ends[HG_PLACES]; /* those of a place start where the next one's end */
} hg_typed;

/* Sets all but the endings, and what lies ahead with slips to come. */
void hg_typed_read(hg_typed *typed, const hg_search_bounds *bounds, hg_str word);
/* Lists the endings that could follow another slip within `room`, and sets ahead[1] by them. */
void hg_typed_find_endings(hg_typed *typed, int room, hg_endings *endings);
/* Sets ahead[slips] from the row before it. */
void hg_typed_look_ahead(hg_typed *typed, size_t slips);

/* One of a range's slips, followed by the rest as it was typed. */
static inline hg_ending hg_ending_with(const hg_typed *typed, size_t at, size_t range,
                                       const hg_move *move)
{
    const hg_move_range *from = &typed->ranges[at][range];
    size_t rest = at + from->letters;
    return (hg_ending){hg_hash_after(move->stretch, typed->tails[rest]),
                       hg_first_bit(move),
                       (int16_t)(move->tenths + typed->ahead[0][rest].total),
                       (int16_t)move->tenths,
                       (uint8_t)at,
                       (uint8_t)range,
                       (uint16_t)(move - from->first)};
}

#endif
