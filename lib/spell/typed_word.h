/* A typed word, studied from its end: the errors that each place may hold, and what the rest of the
 * word must cost at the least. Place n is after n letters. Costs are in tenths. */
#ifndef HG_SPELL_TYPED_WORD_H
#define HG_SPELL_TYPED_WORD_H

#include "spell/bounds.h"

constexpr int HG_MOST_ERRORS = 3;
constexpr int HG_PLACES = HG_LONGEST_ENTRY + 2;

/* The rules that would have given the next `letters` typed letters, cheapest first. */
typedef struct {
    const hg_indexed_rule *first, *end;
    size_t letters;
    float surcharge;
} hg_rule_range;

/* What the word may stand for from some place on, with one error in it. */
typedef struct {
    uint32_t hash, first_bit;
    int16_t lower_bound; /* with the rarity of the words that end so */
    int16_t tenths;
    uint8_t at, range; /* where to find the rule */
    uint16_t rule;
} hg_ending;

typedef HG_VECTOR(hg_ending) hg_endings;

/* Lower bounds on what is still to pay: for errors, and for those and the word's rarity. */
typedef struct {
    int errors, total;
} hg_remaining_cost;

typedef struct {
    const hg_search_bounds *bounds;
    size_t size;
    uint8_t edged[HG_PLACES];
    hg_rule_range ranges[HG_PLACES][3 * (HG_PIECE_LENGTH + 1)];
    size_t range_counts[HG_PLACES];
    uint32_t tails[HG_PLACES]; /* the hash of the letters from each place on */
    /* With just so many errors to come. */
    hg_remaining_cost remaining[HG_MOST_ERRORS + 1][HG_PLACES];
    size_t ending_ends[HG_PLACES]; /* those of a place start where the next one's end */
} hg_typed_word;

/* Sets all but the endings, and the remaining costs with errors to come. */
void hg_typed_read(hg_typed_word *typed, const hg_search_bounds *bounds, hg_str word);
/* Lists the endings that could follow another error within `room`, and so sets remaining[1]. */
void hg_typed_find_endings(hg_typed_word *typed, int room, hg_endings *endings);
/* Sets remaining[errors] from the row before it. */
void hg_typed_bound_remaining(hg_typed_word *typed, size_t errors);

/* One of a range's rules, followed by the rest as it was typed. */
static inline hg_ending hg_ending_with(const hg_typed_word *typed, size_t at, size_t range,
                                       const hg_indexed_rule *rule)
{
    const hg_rule_range *from = &typed->ranges[at][range];
    size_t rest = at + from->letters;
    return (hg_ending){hg_hash_after(rule->meant_hash, typed->tails[rest]),
                       hg_first_bit(rule),
                       (int16_t)(rule->tenths + typed->remaining[0][rest].total),
                       (int16_t)rule->tenths,
                       (uint8_t)at,
                       (uint8_t)range,
                       (uint16_t)(rule - from->first)};
}

#endif
