/* Reads a text as sentences of words, and spells the words as a lexicon would. */
#ifndef HG_SPELL_PROSE_H
#define HG_SPELL_PROSE_H

#include "spell/lexicon.h"
#include "words/editable.h"

typedef enum { HG_SMALL, HG_CAPITALISED, HG_MIXED_CASE, HG_CAPITALS } hg_casing;

typedef struct {
    hg_str text;  /* a slice of the whole */
    hg_str plain; /* in a to z and ', or empty if it cannot be spelt so */
    hg_casing casing;
    bool fixed;     /* part of a URL, path, identifier, number or foreign word: never change it */
    bool disguised; /* `plain` undoes look-alike or invisible characters */
    bool digits;    /* `plain` reads digits as the letters they resemble */
    bool opens, closes; /* a sentence */
} hg_prose_word;

/* Start it zeroed. */
typedef struct {
    HG_VECTOR(hg_prose_word) words;
    bool has_case; /* both capitals and small letters, so names should show */
    hg_words found;
    hg_word_kinds kinds;
    hg_arena arena;
} hg_prose;

/* Replaces what it held. Hyphens part words, and an ending such as 's stays with its word. */
void hg_prose_read(hg_prose *prose, hg_str text);
void hg_prose_free(hg_prose *prose);

#endif
