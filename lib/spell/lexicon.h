/* The careful corrector's words, as a trie, and how much an unknown string looks like one. Entries
 * are made of a to z and the apostrophe. */
#ifndef HG_SPELL_LEXICON_H
#define HG_SPELL_LEXICON_H

#include "spell/ngrams.h"

constexpr int HG_LONGEST_ENTRY = 32;
constexpr int HG_APOSTROPHE = 26;
constexpr int HG_WORD_EDGE = 27;
constexpr int HG_SYMBOLS = 28;
constexpr int HG_LETTER_GRAMS = HG_SYMBOLS * HG_SYMBOLS * HG_SYMBOLS * HG_SYMBOLS;

static inline unsigned hg_symbol_of(char letter)
{
    return letter == '\'' ? HG_APOSTROPHE : (unsigned)(letter - 'a');
}

static inline char hg_letter_of(unsigned symbol)
{
    return (char)(symbol == HG_APOSTROPHE ? '\'' : 'a' + symbol);
}

typedef struct {
    uint32_t symbols;     /* a bit for each child */
    uint32_t first_child; /* the others follow it */
    int32_t word;         /* that ends here, or HG_OTHER_WORD */
    float least_cost;     /* -ln of the probability of the commonest word from here down */
} hg_trie_node;

typedef struct {
    hg_trie_node *nodes; /* the root first */
    size_t count;
    uint8_t *letter_costs; /* -10 ln P(symbol | the three before it) */
} hg_lexicon;

/* The builtin is a call, where the baseline instruction set has no such instruction. */
static inline uint32_t hg_count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
}

/* nullptr if there is none. */
static inline const hg_trie_node *hg_trie_child(const hg_lexicon *lexicon, const hg_trie_node *node,
                                                unsigned symbol)
{
    if (!(node->symbols >> symbol & 1))
        return nullptr;
    return lexicon->nodes + node->first_child + hg_count_bits(node->symbols & ((1U << symbol) - 1));
}

/* Follows `letters` down from `node`. nullptr if either gives out. */
const hg_trie_node *hg_trie_follow(const hg_lexicon *lexicon, const hg_trie_node *node,
                                   hg_str letters);
/* HG_OTHER_WORD if it is not there. */
int32_t hg_lexicon_find(const hg_lexicon *lexicon, hg_str word);
/* -ln of the chance that a new word is spelt so. */
float hg_lexicon_spelling_cost(const hg_lexicon *lexicon, hg_str word);
/* Whether every child and word lies in range. */
bool hg_lexicon_is_sound(const hg_lexicon *lexicon, size_t words);

/* The caller frees both arrays. */
hg_lexicon hg_lexicon_build(const hg_dictionary *vocabulary, const hg_ngrams *ngrams);

#endif
