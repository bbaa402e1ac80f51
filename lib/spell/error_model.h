/* How people misspell: short strings that get typed for others, each with its chance, after Brill
 * and Moore (2000). A piece is up to three symbols, the word's edges among them. */
#ifndef HG_SPELL_ERROR_MODEL_H
#define HG_SPELL_ERROR_MODEL_H

#include "spell/lexicon.h"
#include "words/word_lists.h"

constexpr int HG_PIECE_LENGTH = 3;
constexpr int HG_PIECE_BITS = 5;
constexpr int HG_PIECES = 1 << HG_PIECE_LENGTH * HG_PIECE_BITS;

/* In a piece, each symbol is stored plus one, the first in the lowest bits. */
typedef struct {
    uint16_t typed, meant; /* `meant` leaves out the edges, which are those of `typed` */
    float cost;            /* -ln of its chance, in a word that is misspelt */
} hg_error_rule;

/* Sorted by `typed`, then cheapest first. */
typedef HG_VECTOR(hg_error_rule) hg_error_model;

uint16_t hg_piece_of(const uint8_t *symbols, size_t count);
/* Writes the word's symbols with an edge on either side. Returns their number. */
size_t hg_symbols_of(hg_str word, uint8_t symbols[HG_LONGEST_ENTRY + 2]);

/* Adds English's different spellings of one sound and what `misspellings` shows. Of two equal rules
 * the cheaper stays. */
void hg_error_model_learn(hg_error_model *model, const hg_word_lists *misspellings);
/* Typos, which need no learning: any letter dropped, added or typed for another,
 * and any two exchanged. The caller frees the items. */
hg_error_model hg_typos();

#endif
